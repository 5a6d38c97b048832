"""`direct` is right to 1e-8 of the curve's size, or says that it is not."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import Exact, mp

import polyfit_cli as pf

BASES = ["monomial", "scaled", "legendre", "chebyshev"]
INTERCEPTS = ["penalized", "free", "none"]


def drawn(points, order, lam, domain, **keys):
    function = f"sin(2*pi*(x - {domain[0]})/{domain[1] - domain[0]})"
    keys = {"spacing": "half-open", "basis": "monomial", "intercept": "penalized", **keys}
    results = pf.run(
        sample_size=points, order=order, lambda_=lam, domain=domain, function=function, **keys
    )
    data = results.data
    return results, Exact(data.x, data.y, order, lam, keys["basis"], keys["intercept"], domain)


def relative_error(results, exact):
    x = np.linspace(*results.spec.domain, 41)
    truth = exact(x)
    return np.abs(results.model(x) - truth).max() / max(np.abs(truth).max(), 1e-300)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    "case",
    [
        (10, 9, 0, (0, 1)),
        (100, 40, 0, (0, 1)),
        (100, 40, 1e-30, (0, 1)),
        (20, 40, 1e-12, (0, 1)),
        (60, 6, 1e-3, (1960, 2020)),
    ],
)
def test_hard_cases(case, seed):
    results, exact = drawn(*case, seed=seed)
    assert results.model.status == "optimal"
    assert relative_error(results, exact) < 1e-8


@given(
    points=st.integers(2, 40),
    order=st.integers(1, 18),
    lam=st.one_of(st.just(0), st.integers(-40, 4).map(lambda k: 10.0**k)),
    domain=st.sampled_from([(0, 1), (-1, 1), (1960, 2020), (0, 100), (-5, 3), (0.001, 0.002)]),
    basis=st.sampled_from(BASES),
    intercept=st.sampled_from(INTERCEPTS),
    spacing=st.sampled_from(["even", "random", "chebyshev"]),
)
def test_right_or_marked_inaccurate(points, order, lam, domain, basis, intercept, spacing):
    results, exact = drawn(
        points, order, lam, domain, basis=basis, intercept=intercept, spacing=spacing
    )
    if results.metrics.status[0] == "inaccurate":
        assert order > points / 2, "a well-determined fit must be accurate"
    else:
        assert relative_error(results, exact) < 1e-8


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("intercept", INTERCEPTS)
@pytest.mark.parametrize("lam", [0, 0.3])
def test_metrics_follow_their_definitions(basis, intercept, lam):
    domain = (1, 3)
    results, exact = drawn(12, 4, lam, domain, basis=basis, intercept=intercept, test_size=50)
    row, design = results.metrics.iloc[0], np.array(exact.design.tolist(), dtype=float)
    test_x = 1 + 2 * (np.arange(50) + 0.5) / 50
    eigenvalues = sorted(mp.eigsy(exact.design.T * exact.design, eigvals_only=True))
    expected = {
        "train_rmse": np.sqrt(float(exact.rss) / 12),
        "true_rmse": np.sqrt(np.mean((exact(test_x) - np.sin(np.pi * (test_x - 1))) ** 2)),
        "weight_norm": np.linalg.norm(exact.weights),
        "loss": (float(exact.rss) + lam * np.sum(exact.weights[intercept == "free" :] ** 2)) / 2,
        "dof": float(
            sum(
                (exact.design * exact.hessian**-1 * exact.design.T)[i, i]
                for i in range(len(design))
            )
        ),
        "condition": float((eigenvalues[-1] + lam) / (eigenvalues[0] + lam)),
    }
    assert dict(row[list(expected)]) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("intercept", INTERCEPTS)
def test_ridge_coefficients_and_errors_on_years(intercept):
    results, exact = drawn(30, 4, 1e-3, (1960, 2020), intercept=intercept)
    assert list(results.coefficients.coefficient) == pytest.approx(exact.weights, rel=1e-7, abs=0)
    assert list(results.coefficients.std_error) == pytest.approx(
        exact.std_errors(0.05), rel=1e-7, abs=0
    )


def test_every_cell_has_its_coefficients():
    results = pf.run(order=[3, 1], lambda_=[0.1, 0], sample_size=8)
    for (order, lam), rows in results.coefficients.groupby(["order", "lambda"]):
        exact = Exact(results.data.x, results.data.y, order, lam)
        assert list(rows.power) == list(range(order + 1))
        assert list(rows.coefficient) == pytest.approx(exact.weights, rel=1e-10)
        assert list(rows.std_error) == pytest.approx(exact.std_errors(0.05), rel=1e-10)


@pytest.mark.parametrize("intercept", INTERCEPTS)
@pytest.mark.parametrize(
    ("points", "order", "lam"), [(12, 3, 0), (12, 10, 0), (8, 7, 1e-40), (6, 9, 1e-6)]
)
def test_leave_one_out_agrees_with_refitting(points, order, lam, intercept):
    results, _ = drawn(points, order, lam, (1, 2), intercept=intercept, spacing="random")
    x, y = results.data.x.to_numpy(), results.data.y.to_numpy()
    misses = [
        Exact(np.delete(x, i), np.delete(y, i), order, lam, intercept=intercept)(x[i : i + 1])[0]
        - y[i]
        for i in range(points)
    ]
    assert results.metrics.loo_rmse[0] == pytest.approx(
        np.sqrt(np.mean(np.square(misses))), rel=1e-8
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("weighted", [False, True])
def test_leave_one_out_of_isolated_points(write, seed, weighted):
    random = np.random.default_rng(seed)
    x, y, y_err = random.uniform(1, 2, 14), random.normal(size=14), random.uniform(1, 3, 14)
    y_err = y_err if weighted else np.ones(14)
    file = write("x,y,e\n" + "".join(f"{a},{b},{e}\n" for a, b, e in zip(x, y, y_err, strict=True)))
    orders, keys = [2, 11, 12], {"y_err": "e"} if weighted else {}
    found = pf.run(data=file, order=[*orders, 13], select="loo", **keys).metrics.loo_rmse
    for order, loo in zip(orders, found, strict=False):
        misses = [
            Exact(x[kept], y[kept], order, y_err=y_err[kept])(x[~kept])[0] - y[~kept][0]
            for kept in ~np.eye(14, dtype=bool)
        ]
        expected = np.sqrt(np.average(np.square(misses), weights=y_err**-2))
        assert loo == pytest.approx(expected, rel=1e-11)


def test_leave_one_out_in_blocks_agrees_with_the_hat_matrix():
    results = pf.run(
        sample_size=9000, order=[2, 5], lambda_=[0, 3], basis="chebyshev", spacing="random"
    )
    x, y = results.data.x.to_numpy(), results.data.y.to_numpy()
    for order, lam, loo in results.metrics[["order", "lambda", "loo_rmse"]].to_numpy():
        design = np.polynomial.chebyshev.chebvander(2 * x - 1, int(order))
        solved = np.linalg.solve(design.T @ design + lam * np.eye(int(order) + 1), design.T)
        misses = (y - design @ (solved @ y)) / (1 - np.sum(design.T * solved, axis=0))
        assert loo == pytest.approx(np.sqrt(np.mean(misses**2)), rel=1e-11)


def test_leave_one_out_at_tiny_lambdas(points):
    x = np.linspace(0, 1, 10)
    file = points(x, np.sin(2 * np.pi * x) + 0.3 * (-1.0) ** np.arange(10))
    loo = pf.run(
        data=file, order=9, basis="monomial", intercept="penalized", lambda_=[1e-15, 1e-12, 1e-9, 0]
    ).metrics.loo_rmse
    assert list(loo[:3]) == pytest.approx([73.24476476, 63.47809336, 5.580186955], rel=1e-8)
    assert np.isnan(loo[3])


@pytest.mark.parametrize("solver", ["direct", "cg"])
def test_as_many_folds_as_points_is_leave_one_out(solver):
    metrics = pf.run(
        order="0..3", lambda_=[0, 0.1], select="kfold", folds=10, solver=solver
    ).metrics
    assert list(metrics.kfold_rmse) == pytest.approx(
        list(metrics.loo_rmse), rel=1e-4 if solver == "cg" else 1e-10
    )


@pytest.mark.parametrize("rule", ["mdl", "aicc", "bic"])
def test_criteria_follow_their_formulas(rule):
    results = pf.run(order=[3, 5], sample_size=20, select=rule)
    x, y, n = results.data.x, results.data.y, 20
    for m, score in zip([3, 5], results.metrics[rule], strict=True):
        rss, k = float(Exact(x, y, m).rss), m + 2
        s = rss / (n - m - 1)
        f = (n * np.var(y) - rss) / (m * s)
        expected = {
            "mdl": (n - 1) / 2 * np.log(s) + m / 2 * np.log(f) + np.log(n) / 2,
            "aicc": n * np.log(rss / n) + 2 * k + 2 * k * (k + 1) / (n - k - 1),
            "bic": n * np.log(rss / n) + k * np.log(n),
        }
        assert score == pytest.approx(expected[rule], rel=1e-11)


def test_powers_that_overflow_are_marked():
    results = pf.run(order=60, lambda_=1, domain=[1e9, 2e9], function="x/1e9", sample_size=80)
    assert list(results.metrics.status) == ["inaccurate"]
    assert results.model is None
