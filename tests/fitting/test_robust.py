"""The MM-estimate: published answers, its defining equations, its intervals and its order."""

from unittest.mock import Mock

import numpy as np
import pytest
from scipy.optimize import brentq, minimize_scalar
from scipy.special import ndtr

import polyfit_cli as pf
from polyfit_cli.fitting.objectives import robust as objective


def robust(x, y, **keys):
    return pf.fit(x, y, objective="robust", **keys)


def noise(random, rows, rate):
    values = random.normal(size=rows)
    values[random.permutation(rows)[: round(rate * rows)]] *= 20
    return values


def published(reference, name):
    return np.loadtxt(reference / "calibration" / f"{name}.csv", delimiter=",", skiprows=1).T


def unweighted(model):
    return np.flatnonzero(model.residuals.outlier).tolist()


def test_the_stars_of_cyg_ob1(reference):
    model = robust(*published(reference, "stars-cyg"), order=1)
    assert model.coefficients == pytest.approx([-4.969387732, 2.253161292], abs=5e-10)
    assert unweighted(model) == [10, 19, 29, 33]
    assert "no weight to 4 points" in model.warnings[0]


@pytest.mark.parametrize("keys", [{"order": 1}, {}])
def test_the_belgian_phone_calls(reference, keys):
    constant, slope = robust(*published(reference, "phones"), **keys).coefficients
    assert (round(constant, 8), round(slope, 9)) == (-52.42350133, 1.100957095)


@pytest.mark.parametrize("rows", [30, 3000])
def test_a_weighted_slope_through_the_origin_meets_the_definition(rows):
    random = np.random.default_rng(1)
    x, y_err = random.uniform(1, 5, (2, rows))
    y = 30 * x + y_err * noise(random, rows, 0.2)

    def rho(slope, reach):
        return np.sum(1 - (1 - np.minimum(((y - slope * x) / y_err / reach) ** 2, 1)) ** 3)

    def least(function):
        grid = np.linspace(27, 33, 121)
        near = grid[np.argmin([function(slope) for slope in grid])]
        return minimize_scalar(function, (near - 0.05, near, near + 0.05), tol=1e-12)

    scale = least(lambda b: brentq(lambda s: rho(b, 1.54764 * s) - (rows - 1) / 2, 0.01, 99)).fun
    expected = least(lambda slope: rho(slope, 4.685061 * scale)).x
    model = robust(x, y, y_err=y_err, order=1, intercept="none")
    assert model.coefficients == pytest.approx([0, expected], abs=1e-6)


@pytest.mark.parametrize("keys", [{"order": 2}, {}])
@pytest.mark.parametrize("wild", [[], [0, 7, 8, 19]])
@pytest.mark.parametrize("truth", [[1, -2, 0.3], [0, 0, 0], [7, 0, 0]])
def test_points_that_lie_exactly_on_a_curve(truth, wild, keys):
    x = np.arange(20.0)
    y = np.polyval(truth[::-1], x)
    y[wild] += 50
    model = robust(x, y, **keys)
    assert model.order == keys.get("order", 2 if truth[2] else 0)
    assert model.coefficients == pytest.approx(truth[: model.order + 1], abs=1e-12)
    assert (model.residual_sd, model.status, unweighted(model)) == (0, "optimal", wild)
    assert len(model.warnings) == bool(wild)


@pytest.mark.parametrize("size", [1e2, 1e9, 1e30])
def test_two_fifths_of_the_points_cannot_pull_it_away(size):
    x = np.linspace(0, 1, 50)
    y = 1 + x + x**2 + 0.01 * np.random.default_rng(2).normal(size=50)
    y[30:] = size
    model = robust(x, y, order=2)
    assert model.coefficients == pytest.approx([1, 1, 1], abs=0.2)
    assert unweighted(model) == list(range(30, 50))


@pytest.mark.parametrize("rows", [40, 30_000])
def test_the_order_of_the_rows_changes_nothing(rows):
    random = np.random.default_rng(3)
    x = random.integers(15, size=rows) + 0.0
    y, shuffle = x**2 + noise(random, rows, 0.3), random.permutation(rows)
    first, second = robust(x, y, order=3), robust(x[shuffle], y[shuffle], order=3)
    assert second.coefficients == pytest.approx(first.coefficients, abs=1e-10)
    assert shuffle[unweighted(second)].sum() == sum(unweighted(first))


@pytest.mark.parametrize("spacing", ["even", "random"])
def test_each_draw_of_a_stack_gets_the_fit_that_it_would_alone(spacing):
    keys = {"objective": "robust", "order": 3, "sample_size": 30, "spacing": spacing}
    results = pf.run(keys, outlier_rate=0.1, repeats=20)
    stack = results.spec.population.training(30, results.spec.sigma[0], range(20))
    errors = []
    for x, y in zip(np.broadcast_to(stack.x, stack.y.shape), stack.y, strict=True):
        errors.append(np.sqrt(np.mean(robust(x, y, order=3).residuals.residual ** 2)))
    assert results.metrics.train_rmse_q25[0] == pytest.approx(np.quantile(errors, 0.25))
    assert results.metrics.train_rmse_q75[0] == pytest.approx(np.quantile(errors, 0.75))


@pytest.mark.parametrize("rate", [0, 0.1])
@pytest.mark.parametrize("rows", [20, 100])
def test_intervals_cover_and_checks_stay_quiet(rows, rate):
    random, x, at = np.random.default_rng(4), np.linspace(0, 1, rows), np.linspace(0.05, 0.95, 7)
    curve, reading, alarms = [], [], 0
    for repeat in range(600):
        model = robust(x, 20 * x**2 + noise(random, rows, rate), order=2)
        band, truth = model.predict(at), 20 * at**2
        curve.append((band.ci_low < truth) & (truth < band.ci_high))
        reading.append(ndtr(band.pi_high - truth) - ndtr(band.pi_low - truth))
        if repeat < 100:
            alarms += any("no weight" not in warning for warning in model.warnings)
    assert 0.93 <= np.mean(curve) <= 0.97
    assert 0.93 <= np.mean(reading) <= 0.97
    assert alarms <= 2


@pytest.mark.parametrize("select", ["auto", "bic"])
def test_the_order_is_found_despite_outliers(select):
    random, x = np.random.default_rng(5), np.linspace(-1, 1, 40)
    ys = [4 * x**3 - 3 * x + 0.1 * noise(random, 40, 0.15) for _ in range(20)]
    orders = [robust(x, y, select=select, order="0..8").order for y in ys]
    assert min(orders) == 3 == np.median(orders)


def test_too_low_an_order_is_still_noticed():
    x = np.linspace(-1, 1, 60)
    y = x + x**2 + 0.05 * noise(np.random.default_rng(6), 60, 0.1)
    assert any("`order=2`" in warning for warning in robust(x, y, order=1).warnings)


@pytest.mark.parametrize("rows", [2, 3, 4, 5])
@pytest.mark.parametrize("keys", [{"order": 1}, {}])
def test_very_few_points(rows, keys):
    x = np.arange(rows) + 1.0
    assert robust(x, 1 + 2 * x, order=1).coefficients == pytest.approx([1, 2])
    model = robust(x, 2 * x + np.sin(9 * x), **keys)
    assert np.isfinite(model.coefficients).all()
    assert "y =" in model.summary()


def test_outlier_rate_makes_that_share_of_the_noise_20_times_larger():
    clean, wild = (pf.run(function="0*x", sample_size=50, outlier_rate=r) for r in (0, 0.1))
    assert sorted(wild.data.y / clean.data.y) == pytest.approx([1] * 45 + [20] * 5)
    held = (r.spec.population.holdout("test", 50, 1.0, range(1)).y for r in (clean, wild))
    assert np.array_equal(*held)


@pytest.mark.parametrize("keys", [{}, {"y_err": "e"}])
def test_the_model_and_the_table_give_the_noise_and_not_the_outliers(points, keys):
    x = np.linspace(0, 1, 400)
    y = 50 * x + 2 * noise(np.random.default_rng(7), 400, 0.1)
    results = pf.run(data=points(x, y, e=[2] * 400), objective="robust", order=1, **keys)
    model, row = results.model, results.metrics.iloc[0]
    assert model.residual_sd == pytest.approx(2, rel=0.15)  # four standard errors
    assert model.r2 == pytest.approx(1 - np.mean(results.residuals.residual**2) / np.var(y))
    assert (row.residual_sd, row.r2) == pytest.approx((model.residual_sd, model.r2))


def test_the_estimate_and_the_residuals_do_not_search_again(monkeypatch):
    monkeypatch.setattr(objective, "mm_estimate", search := Mock(wraps=objective.mm_estimate))
    x = np.random.default_rng(8).uniform(size=50)
    assert unweighted(robust(x, np.where(np.arange(50) == 7, 9.0, x), order=1)) == [7]
    assert search.call_count == 1
