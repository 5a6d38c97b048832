"""Fitting measurements: the choice of order, the equation and the diagnostics."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import flat, latest
from oracle import Exact

import polyfit_cli as pf

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
YEARS = np.arange(2000.0, 2021)


def printed_equation(output):
    text = re.search(r"^y = (.*(?:\n    .*)*)", output, re.MULTILINE)[1]
    names = {f"T{k}": np.polynomial.Chebyshev.basis(k) for k in range(201)}
    mapped = re.search(r"where u = (.*) and", output)

    def at(x):
        u = eval(mapped[1], {"x": x}) if mapped else None
        return eval(flat(text).replace("^", "**"), {"x": x, "u": u, **names})

    return at


@pytest.mark.parametrize(
    ("x", "y"), [(YEARS, (YEARS - 2010) ** 3), (1.7e9 + 60 * np.arange(10.0), np.arange(10.0) ** 3)]
)
def test_far_from_the_origin(cli, points, x, y):
    output = cli("fit", points(x, y), "--order", 3, "--no-plots").stdout
    assert pd.read_csv(latest("metrics.csv")).train_rmse[0] < 1e-10
    assert "(x - " in output
    assert printed_equation(output)(x) == pytest.approx(y, abs=1e-9)


@pytest.mark.parametrize(
    ("x", "order", "flags"),
    [
        (YEARS, 4, []),
        (YEARS, 8, []),
        (-YEARS, 6, ["--through-origin"]),
        (np.linspace(0, 1e-6, 40), 7, []),
        (np.linspace(-3, 8, 400), 60, []),
    ],
)
def test_the_equation_works_as_printed(cli, points, x, order, flags):
    y = np.sin(5 * (x - x[0]) / (x[-1] - x[0])) + (order > 8) * 1e-6 * (-1.0) ** np.arange(len(x))
    output = cli("fit", points(x, y), "--order", order, "--no-plots", *flags).stdout
    model = pf.load(latest())
    assert np.abs(printed_equation(output)(x) - model(x)).max() < 0.01 * model.residual_sd


def test_an_exact_line(cli, points):
    result = cli("fit", points(range(5), [1, 3, 5, 7, 9]), "--no-plots")
    assert "y = 1 + 2*x\n" in result.stdout
    assert "monotonic: it rises" in flat(result.stdout)
    assert result.stderr == ""
    table = pd.read_csv(latest("coefficients.csv")).query("order == 1")
    assert table[["power", "coefficient"]].to_numpy().tolist() == [[0, 1], [1, 2]]


def test_all_zero(points):
    results = pf.run(data=points(range(5), [0] * 5), order=2)
    assert list(results.model.coefficients) == [0, 0, 0]
    assert results.metrics.r2.isna().all()
    assert pf.fit(range(5), [7] * 5).order == 0


def test_too_few_distinct_x(cli, points):
    file = points([1, 1, 2, 2, 3, 3], range(6))
    assert "3 distinct x support order 2 at most" in cli("fit", file, "--order", 4, status=2).stderr
    assert not Path("results").exists()
    metrics = pf.run(data=file, order=4, lambda_=0.1).metrics
    assert metrics.train_rmse[0] ** 2 * 6 == pytest.approx(
        float(Exact([1, 1, 2, 2, 3, 3], range(6), 4, 0.1, "scaled", "free").rss)
    )


def test_weights_and_intercepts():
    assert pf.fit([0, 1], [0, 10], y_err=[1, 0.5], order=0).coefficients == pytest.approx([8])
    line = {"x": [-1, 0, 1], "y": [98, 100, 102], "order": 1, "lambda_": 1}
    assert pf.fit(**line).coefficients == pytest.approx([100, 4 / 3])
    assert pf.fit(**line, intercept="penalized").coefficients == pytest.approx([75, 4 / 3])


@pytest.mark.parametrize("lambdas", [0, [1e-4, 1e-2, 1, 100]])
def test_units_and_offsets_change_nothing(lambdas):
    x = np.linspace(0, 3, 25)
    y = np.sin(2 * x) + 0.1 * np.random.default_rng(0).normal(size=25)
    first, second = pf.fit(x, y, lambda_=lambdas), pf.fit(1000 * x + 273, y + 1000, lambda_=lambdas)
    assert (first.order, first.lambda_) == (second.order, second.lambda_)
    assert second(1000 * x + 273) - 1000 == pytest.approx(first(x), abs=1e-10)


def test_folds_are_shuffled():
    x = np.linspace(0, 1, 30)
    y = np.sin(3 * np.pi * x) + 0.1 * (-1.0) ** np.arange(30)
    assert pf.fit(x, y, order="0..8", select="kfold").order >= 4


@pytest.mark.parametrize(
    ("coefficients", "sizes"),
    [
        ([1, 2], [6, 7, 8, 9, 10]),
        ([1, 2], [20, 100]),
        ([1, -2, 3], [8, 12, 50]),
        ([0, -3, 1, 4], [10, 20, 200]),
    ],
)
def test_the_true_order_is_found(coefficients, sizes):
    rng, found = np.random.default_rng(0), []
    for size in np.resize(sizes, 500):
        x = np.linspace(-1, 1, size)
        y = np.polynomial.polynomial.polyval(x, coefficients) + 0.05 * rng.normal(size=size)
        found.append(pf.fit(x, y).order == len(coefficients) - 1)
    assert np.mean(found) >= 0.95


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("intercept", ["free", "none"])
@pytest.mark.parametrize(
    ("low", "high", "order", "noise"),
    [(0, 20, 5, 2e5), (0, 100, 6, 0.01), (-9, -3, 10, 1e-3), (1e5, 3e6, 2, 1e-4)],
)
def test_every_digit_of_coefficients_and_errors(low, high, order, noise, intercept, weighted):
    rng = np.random.default_rng(order)
    x = rng.uniform(low, high, 60)
    y = np.polynomial.polynomial.polyval(x, np.ones(order + 1)) + noise * rng.normal(size=60)
    y_err = rng.uniform(1, 3, 60) if weighted else None
    model = pf.fit(x, y, order=order, intercept=intercept, y_err=y_err, scale_errors=weighted)
    exact, start = Exact(x, y, order, intercept=intercept, y_err=y_err), int(intercept == "none")
    assert model.coefficients[start:] == pytest.approx(exact.weights, rel=1e-13, abs=0)
    assert model.std_errors[start:] == pytest.approx(exact.std_errors(), rel=1e-12, abs=0)


def test_studentized_residuals_agree_with_refitting(points):
    rng = np.random.default_rng(1)
    x, y = rng.uniform(size=15), rng.normal(size=15)
    table = pf.run(data=points(x, y), order=2).residuals
    design = np.vander(x, 3)
    assert list(table.leverage) == pytest.approx(np.diag(design @ np.linalg.pinv(design)))
    for i in range(15):
        others = Exact(np.delete(x, i), np.delete(y, i), 2)
        spread = np.sqrt(float(others.rss) / 11 / (1 - table.leverage[i]))
        assert table.studentized[i] == pytest.approx((y[i] - others(x[i : i + 1])[0]) / spread)


def test_an_outlier_is_named_and_kept(cli, points):
    x = np.arange(30.0)
    y = x + 0.1 * np.random.default_rng(2).normal(size=30)
    y[11] += 2
    result = cli("fit", points(x, y), "--no-plots", "--max-residual", 1, status=1)
    assert "1 outlier" in result.stderr
    assert result.stderr.count("line 13") == 2
    assert list(pd.read_csv(latest("residuals.csv")).query("outlier").line) == [13]
    record = json.loads(latest("run.json").read_text())
    assert (record["rows"], record["status"]) == (30, "complete")
    cli("fit", points(x, y), "--no-plots", "--max-residual", 3)


def test_clean_files_seldom_raise_an_alarm(points):
    rng, x = np.random.default_rng(3), np.linspace(0, 1, 40)
    alarms = [
        bool(pf.run(data=points(x, x + rng.normal(size=40)), order=1).warnings) for _ in range(150)
    ]
    assert np.mean(alarms) < 0.04


@pytest.mark.parametrize("size", [8, 300])
def test_structure_and_turns_are_noted(cli, points, size):
    x = np.linspace(-1, 2, size)
    file = points(x, x**2 + 0.01 * np.random.default_rng(4).normal(size=size))
    assert "structure" in cli("fit", file, "--order", 1, "--no-plots").stderr
    result = cli("fit", file, "--order", 2, "--no-plots")
    assert "structure" not in result.stderr
    assert "not monotonic" in flat(result.stdout)


@pytest.mark.parametrize(
    ("stated", "warning"), [(0.02, "too small"), (0.1, None), (1, "too large")]
)
def test_chi2_against_the_stated_errors(points, stated, warning):
    x = np.arange(40.0)
    file = points(x, x + 0.1 * np.random.default_rng(5).normal(size=40), s=[stated] * 40)
    warnings = pf.run(data=file, y_err="s", order=1).warnings
    assert warning in warnings[0] if warning else not warnings
    assert not pf.run(data=file, y_err="s", order=1, scale_errors=True).warnings


def test_a_long_file_keeps_its_largest_residuals(points):
    x, y = np.random.default_rng(6).normal(size=(2, 30_000))
    table = pf.run(data=points(x, y), order=1).residuals
    sizes = np.abs(y - np.polyval(np.polyfit(x, y, 1), x))
    assert list(table.line) == sorted(np.argsort(sizes)[-10_000:] + 2)


@pytest.mark.parametrize(
    "arguments",
    [
        {"x": [1, 2], "y": [1]},
        {"x": [], "y": []},
        {"x": [1, np.nan], "y": [1, 2]},
        {"x": ["a", "b"], "y": [1, 2]},
        {"x": [1j, 2], "y": [1, 2]},
        {"x": None, "y": None},
        {"x": np.ones((2, 2)), "y": np.ones(4)},
        {"x": [1, 2], "y": [1, 2], "y_err": [1, 0]},
        {"x": [1, 2], "y": [1, 2], "repeats": 3},
        {"x": [1, 2, 3], "y": np.ma.masked_array([1, 2, 9], [0, 0, 1])},
    ],
)
def test_bad_arrays(arguments):
    with pytest.raises(pf.PolyfitError):
        pf.fit(**arguments)
