"""compare-solvers --mine."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from conftest import CONFIGS, flat, latest

import polyfit_cli as pf

SOLVE = "return np.linalg.solve({}, {})"
GRAM, MOMENT, EYE = "X.T @ X", "X.T @ y", "np.eye(X.shape[1])"
RIGHT = SOLVE.format(f"{GRAM} + lam * {EYE}", MOMENT)
DESCENT = """w = np.zeros(X.shape[1])
    for _ in range(300):
        w -= {} * (X.T @ (X @ w - y) + lam * w)
    return w"""


@pytest.fixture
def check(cli, write):
    def call(body, *words, status):
        write(f"import numpy as np\n\ndef ridge(X, y, lam):\n    {body}\n", "mine.py")
        mine = ["--mine", "mine.py:ridge", "--no-plots"]
        return cli("compare-solvers", *words, "solver=direct,cg", *mine, status=status)

    return call


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["intercept=free"],
        ["intercept=none", "basis=legendre"],
        ["repeats=3", "order=0,2"],
        [CONFIGS / "calibration.yaml", "lambda=0.1", "order=3"],
    ],
)
def test_a_right_solver_is_one_more_optimal_row(check, words):
    assert "Your solver is optimal" in check(RIGHT, *words, status=0).stdout
    row = pd.read_csv(latest("metrics.csv")).iloc[-1]
    assert (row.solver, row.status) == ("mine", "optimal")
    assert pd.read_csv(latest("timings.csv")).seconds.iloc[-1] > 0


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (SOLVE.format(f"{GRAM} - lam * {EYE}", MOMENT), "wrong sign on the penalty"),
        (
            SOLVE.format(f"{GRAM} / len(y) + lam * {EYE}", f"{MOMENT} / len(y)"),
            "a mean where a sum",
        ),
        (SOLVE.format(f"{GRAM} + 2 * lam * {EYE}", MOMENT), "factor of 2"),
        (SOLVE.format(f"{GRAM} + lam", MOMENT), "every entry"),
        (SOLVE.format(f"{GRAM} + 0.1 * {EYE}", MOMENT), "solves for lambda 0.1, not 0.01"),
        ("return np.linalg.lstsq(X, y)[0]", "penalty is missing"),
        (RIGHT + "[::-1]", "reverse order"),
        (DESCENT.format(0.01), "stopped too soon"),
        (DESCENT.format(0.1), "blew up"),
        ("w = X @ X\n    return w", "mine.py, line 4, `w = X @ X`: ValueError"),
        ("raise SystemExit(0)", "line 4"),
        ("return y", "returned shape (20,); it must return shape (10,)"),
        ("print('hello')", "returned None"),
    ],
)
def test_a_wrong_solver_fails_with_its_cause(check, body, cause):
    result = check(body, "--json", status=1)
    assert cause in result.stderr
    assert cause in latest("report.md").read_text(encoding="utf-8")
    assert cause in json.loads(result.stdout)["mine"]
    assert list(pd.read_csv(latest("metrics.csv")).status == "optimal") == [True, True, False]


def test_an_untested_penalty_is_declared(check):
    assert "penalty was not tested" in check(RIGHT, "lambda=0", "order=3", status=0).stderr


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (RIGHT.replace("lam", "0.01"), "solves for lambda 0.01, not 0.06"),
        (RIGHT.replace(EYE, "np.eye(10)"), "mine.py, line 4"),
        (f"{RIGHT} * (len(y) == 20)", "its gap is 1,"),
    ],
)
def test_a_solver_that_suits_only_the_spec_fails(check, body, cause):
    result = check(body, status=1)
    assert cause in result.stderr
    assert "optimal on this spec, but fails on another problem" in flat(result.stdout)
    assert list(pd.read_csv(latest("metrics.csv")).status) == ["optimal"] * 3


def test_python_callers_get_the_other_problems_too():
    def fixed(x, y, lam):
        return np.linalg.solve(x.T @ x + 0.1 * np.eye(x.shape[1]), x.T @ y)

    assert "fails on another problem" in pf.run(order=3, lambda_=0.1, mine=fixed).summary()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (DESCENT.format(0.05).replace("300", "40_000"), []),
        # With one weight the Hessian is n + lambda, and a step of its inverse is exact.
        (DESCENT.format(1 / 3), ["order=0", "sample_size=2", "lambda=1"]),
        (DESCENT.format(1 / 1001), ["order=0", "sample_size=1000", "lambda=1"]),
    ],
)
def test_a_descent_that_suits_the_spec_is_not_failed_for_its_pace(check, body, words):
    check(body, *words, status=0)


def test_least_squares_needs_no_penalty(check):
    result = check("return np.linalg.lstsq(X, y)[0]", "lambda=0", "order=3", status=0)
    assert "penalty was not tested" in result.stderr


def test_the_table_shows_where_it_went_wrong(check):
    shown = check(f"{RIGHT} * (X.shape[1] != 9)", "order=0..9", status=1).stdout
    assert re.search(r"8 +mine +inaccurate", shown)


def test_a_solver_cannot_spoil_the_data(check):
    check(
        f"w = {RIGHT.removeprefix('return ')}\n    X[:] = y[:] = 0\n    return w",
        "lambda=0.1,1",
        status=0,
    )


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("def ridge(X, y, lam): ...", "mine.py:rigde", "Did you mean `ridge`?"),
        ("def ridge(X, y, lam): ...", "mine.py", "FILE.py:FUNCTION"),
        ("def ridge(X, y, lam): ...", "other.py:ridge", "cannot read other.py"),
        ("def ridge(X, y): ...", "mine.py:ridge", "three arguments"),
        ("\ndef ridge(X, y, lam)\n  pass", "mine.py:ridge", "line 2"),
        ("import no_such_module", "mine.py:ridge", "line 1"),
    ],
)
def test_a_function_that_cannot_load(cli, write, tmp_path, source, target, message):
    write(source, "mine.py")
    assert message in cli("compare-solvers", "--mine", target, status=2).stderr
    assert not (tmp_path / "results").exists()


def test_a_spec_cannot_name_code(cli):
    assert "not known" in cli("compare-solvers", "solver=mine", status=2).stderr


def descent(steps):
    def ridge(x, y, lam):
        w = np.zeros(x.shape[1])
        for _ in range(steps):
            w -= (x.T @ (x @ w - y) + lam * w) / (np.linalg.norm(x, 2) ** 2 + lam)
        return w

    return ridge


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("steps", [5, 20, 40, 60, 73, 79, 80, 81, 87, 93, 100, 130])
def test_an_unfinished_descent_is_not_blamed_on_its_formula(order, steps):
    # Each step of 1/L leaves 1 - 1/18 or more of the error along the flattest direction.
    keys = {"order": order, "solver": "direct", "mine": descent(steps)}
    assert "stopped too soon" in pf.run(CONFIGS / "solvers.yaml", **keys)._study.mine_fault


def test_a_fixed_lambda_is_still_named_with_two_weights(check):
    assert "lambda 0.5, not 0.01" in check(RIGHT.replace("lam", "0.5"), "order=1", status=1).stderr


@pytest.mark.parametrize(("step", "excused"), [(0.13, True), (0.04, False)])
def test_an_excused_problem_is_declared_and_fails_grade(cli, check, step, excused):
    # A step must be under 2/L. L is about 12 on this spec, and between 16 and 25 on some others.
    body = DESCENT.format(step).replace("300", "1000")
    result = check(body, "order=1", "sample_size=10", status=0)
    assert ("`polyfit grade` would fail it" in result.stderr) == excused
    assert ("not on every harder problem" in flat(result.stdout)) == excused
    assert f"{0 if excused else 1} of 1 file passed" in cli("grade", "mine.py").stdout


@pytest.mark.parametrize("annotation", ["NDArray", "np.ndarry"])
def test_annotations_need_not_name_anything(cli, write, annotation):
    write(f"import numpy as np\n\ndef ridge(X: {annotation}, y, lam):\n    {RIGHT}\n", "mine.py")
    cli("compare-solvers", "solver=direct", "--mine", "mine.py:ridge", "--no-plots")
    assert "mine" in " ".join(pd.read_csv(latest() / "metrics.csv").solver)
    cli("grade", "mine.py")
    [grades] = latest().parent.glob("*/grades.csv")
    assert pd.read_csv(grades).passed.tolist() == [True]
