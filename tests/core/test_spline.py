"""Least-squares splines against SciPy's, against known curves, and in simulation."""

import numpy as np
import pytest
from scipy import stats
from scipy.interpolate import BSpline, make_lsq_spline

import polyfit_cli as pf
from polyfit_cli.core.spline.fit import automatic, leverage, with_count, with_knots
from polyfit_cli.errors import KeyFault

KNOTS = np.array([0.3, 0.7])
GRID = np.linspace(0, 1, 41)


def two_joins(x):
    return 40 * np.maximum(x - 0.3, 0) ** 3 - 160 * np.maximum(x - 0.7, 0) ** 3 - 5 * x**2


def clamped(x, knots, order):
    return np.r_[[x[0]] * (order + 1), knots, [x[-1]] * (order + 1)]


@pytest.mark.parametrize("order", [1, 2, 3, 5, 8])
@pytest.mark.parametrize("knots", [[], [0.2, 0.45, 0.8]])
def test_given_knots_agree_with_scipy_and_the_hat_matrix(order, knots):
    rng = np.random.default_rng(order)
    x = np.sort(rng.random(150).round(2))
    y_err = rng.uniform(0.05, 0.3, 150)
    y = np.sin(7 * x) + y_err * rng.normal(size=150)
    t = clamped(x, knots, order)
    twin = make_lsq_spline(x, y, t, order, w=1 / y_err)
    rss = (((y - twin(x)) / y_err) ** 2).sum()
    design = BSpline.design_matrix(x, t, order).toarray() / y_err[:, None]
    hat = (np.linalg.qr(design)[0] ** 2).sum(axis=1)
    noise = np.sqrt(rss / (150 - design.shape[1]))

    spline = with_knots(x, y, y_err, None, order, knots)
    assert spline.curve(GRID) == pytest.approx(twin(GRID), abs=1e-10)
    assert (spline.rss, spline.noise, spline.dof) == pytest.approx((rss, noise, design.shape[1]))
    assert spline.curve.std_error(x) == pytest.approx(noise * y_err * np.sqrt(hat))
    assert leverage(spline, x, y_err) == pytest.approx(hat)
    assert leverage(with_knots(x, 0 * y, y_err, None, order, knots), x, y_err) == pytest.approx(hat)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_errors_with_placed_knots_are_those_of_nonlinear_least_squares(order):
    x = np.linspace(0, 1, 100)
    y = np.maximum(x - 0.3, 0) ** order - 3 * np.maximum(x - 0.7, 0) ** order
    spline = with_count(x, y, None, 1e-9, order, 3)
    columns = [x**j for j in range(order + 1)]
    columns += [(x > t) * (x - t) ** j for t in KNOTS for j in (order - 1, order)]
    hat = (np.linalg.qr(np.array(columns).T)[0] ** 2).sum(axis=1)
    assert spline.curve.knots == pytest.approx(KNOTS)
    assert spline.dof == len(columns)
    assert leverage(spline, x, None) == pytest.approx(hat, rel=1e-5)


def test_titanium_is_within_five_percent_of_the_best(reference):
    x, y = np.loadtxt(reference / "calibration/titanium.csv", delimiter=",", skiprows=1).T
    assert 0.08747 < np.sqrt(with_count(x, y, None, None, 3, 6).rss) < 1.05 * 0.08748


@pytest.mark.parametrize(("fit", "joins"), [(with_knots, KNOTS), (with_count, 3)])
def test_intervals_cover(fit, joins):
    rng, x, covered = np.random.default_rng(1), np.linspace(0, 1, 120), []
    for _ in range(200):
        spline = fit(x, two_joins(x) + 0.02 * rng.normal(size=120), None, None, 3, joins)
        values, errors = spline.curve.with_error(GRID)
        covered.append(
            abs(values - two_joins(GRID)) < stats.t.isf(0.025, 120 - spline.dof) * errors
        )
    assert 0.93 < np.mean(covered) < 0.97


@pytest.mark.parametrize(("origin", "step"), [(1900.0, 1.0), (1.7e9, 1.0), (1.7e18, 1024.0)])
def test_years_and_timestamps_lose_nothing(origin, step):
    i = np.arange(100.0)
    y, knots, x = np.sin(i / 9), np.array([21.0, 50.0, 77.0]), origin + step * i
    twin = make_lsq_spline(i, y, clamped(i, knots, 3))
    spline = with_knots(x, y, None, None, 3, origin + step * knots)
    assert spline.curve(x) == pytest.approx(twin(i), abs=1e-13)


@pytest.mark.parametrize("noise", [0.0, 0.01])
@pytest.mark.parametrize("rows", [200, 20_000])
@pytest.mark.parametrize(("truth", "pieces"), [(two_joins, 3), (np.square, 1), (np.ones_like, 1)])
def test_automatic_finds_the_true_count(truth, pieces, rows, noise):
    x = np.linspace(0, 1, rows)
    y = truth(x) + noise * np.random.default_rng(2).normal(size=rows)
    best, tried = automatic(x, y, None, None, 3)
    assert best.pieces == pieces
    assert best.score == min(spline.score for spline in tried)


def test_many_waves_are_followed_to_within_the_noise():
    rng = np.random.default_rng(3)
    x = np.sort(rng.random(2000))
    best, _ = automatic(x, np.sin(90 * x) + 0.05 * rng.normal(size=2000), None, None, 3)
    assert np.std(best.curve(x) - np.sin(90 * x)) < 0.05


@pytest.mark.parametrize("seed", range(10))
def test_spare_pieces_do_not_swing_between_uneven_points(seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.random(60))
    spline = with_count(x, np.sin(5 * x) + 0.05 * rng.normal(size=60), None, None, 3, 12)
    between = np.linspace(x[0], x[-1], 2000)
    assert abs(spline.curve(between) - np.sin(5 * between)).max() < 6 * 0.05


@pytest.mark.parametrize(
    ("fit", "joins", "message"),
    [
        (with_knots, [0.0], "`knots`: 0 is not inside"),
        (with_knots, [np.nan], "`knots`: nan is not inside"),
        (with_knots, [0.5, 0.5], "`knots`: 0.5 is repeated"),
        (with_knots, [0.51, 0.53], "`knots`: too few points between 0.51 and 0.53"),
        (with_count, 20, "`pieces`: 41 distinct x support at most 19"),
    ],
)
def test_impossible_joins_are_refused(fit, joins, message):
    with pytest.raises(KeyFault, match=message):
        fit(GRID, GRID**4, None, None, 3, joins)


@pytest.mark.parametrize("order", [1, 2, 3, 6])
@pytest.mark.parametrize("spare", [2, 3, 4, 5, 12, 13])
def test_as_many_pieces_as_the_points_support(order, spare):
    x = np.linspace(0, 1, order + spare)
    y = np.random.default_rng(spare).normal(size=len(x))
    spline = with_count(x, y, None, None, order, spare // 2)
    assert spline.pieces == spare // 2
    assert np.isfinite(spline.curve.std_error(GRID)).all()
    assert automatic(x, y, None, None, order)[0].dof < len(x)


def test_intervals_allow_for_the_choice_of_the_count():
    rng, x = np.random.default_rng(0), np.linspace(0, 10, 120)
    covered = []
    for truth in [np.sin(x), 1 / (1 + (x - 5) ** 2)] * 30:
        found = pf.fit(x, truth + rng.normal(0, 0.05, 120), pieces="auto").predict(x)
        covered.append(((found.ci_low <= truth) & (truth <= found.ci_high)).mean())
    assert 0.92 <= np.mean(covered) <= 0.98
