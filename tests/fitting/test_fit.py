"""Fitting measurements: the choice of order, the equation and the diagnostics."""

from pathlib import Path

import numpy as np
import pytest
from oracle import Exact

import polyfit_cli as pf

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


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
