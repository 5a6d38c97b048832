"""Errors in x, against published answers, Deming's formula and a general optimiser."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.polynomial import polynomial
from scipy.optimize import least_squares

import polyfit_cli as pf
from polyfit_cli.core import joint_newton, orthogonal
from polyfit_cli.core.feet import feet_on
from polyfit_cli.errors import KeyFault
from polyfit_cli.model.prediction import forward

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TRUE = np.array([1.0, 2.0, 1.5])


def points(seed, rows=30, x_err=0.05, y_err=0.1):
    random, u = np.random.default_rng(seed), np.linspace(0, 3, rows)
    return random.normal(u, x_err), random.normal(polynomial.polyval(u, TRUE), y_err)


def twin(x, y, x_err, y_err, powers):
    """Every true x is an unknown. Returns the coefficients, their errors and chi2."""
    size = len(powers)

    def misses(p):
        u = x + x_err * p[size:]
        return np.concatenate([(y - u[:, None] ** powers @ p[:size]) / y_err, p[size:]])

    start = np.append(np.linalg.lstsq(x[:, None] ** powers, y)[0], 0 * x)
    found = least_squares(misses, start, "cs", xtol=1e-15, ftol=1e-15, gtol=1e-15)
    errors = np.sqrt(np.diag(np.linalg.inv(found.jac.T @ found.jac)))
    return found.x[:size], errors[:size], 2 * found.cost


def chi2(model):
    return model._solution.diagnostics.chi2


@pytest.mark.parametrize(
    ("name", "answer", "places"),
    [
        (
            "pearson-york",
            [5.479910224, -0.480533407, 0.294970735, 0.057985009, 11.8663531941],
            [9, 9, 9, 9, 10],
        ),
        ("iso28037-xy", [0.5788, 2.1597, 0.4764, 0.1355, 2.743], [4, 4, 4, 4, 3]),
    ],
)
def test_published_lines(reference, name, answer, places):
    table = np.genfromtxt(reference / "calibration" / f"{name}.csv", delimiter=",", names=True)
    model = pf.fit(table["x"], table["y"], 1, y_err=table["y_err"], x_err=table["x_err"])
    found = [*model.coefficients, *model.std_errors, chi2(model)]
    assert [round(float(v), k) for v, k in zip(found, places, strict=True)] == answer


@pytest.mark.parametrize("offset", [0.0, 2.0**30])
def test_a_line_with_constant_errors_is_demings(offset):
    x, y = points(0, x_err=0.3)
    x = x + offset - offset
    (xx, xy), (_, yy) = np.cov(x, y)
    spread = yy - xx / 9
    slope = (spread + np.sqrt(spread**2 + 4 * xy**2 / 9)) / (2 * xy)
    model = pf.fit(x + offset, y, 1, sigma=0.1, x_err=0.3)
    assert model.status == "optimal"
    assert model.coefficients[1] == pytest.approx(slope, rel=1e-7 if offset else 1e-10)


@pytest.mark.parametrize("intercept", ["free", "none"])
@pytest.mark.parametrize("order", [2, 3])
def test_it_agrees_with_a_general_optimiser(order, intercept):
    x, y = points(order)
    x_err, y_err = np.where(np.arange(30) % 4, 0.05, 0.0), np.linspace(0.1, 0.3, 30)
    lowest = int(intercept == "none")
    values, errors, least = twin(x, y, x_err, y_err, np.arange(lowest, order + 1))
    model = pf.fit(x, y, order, y_err=y_err, x_err=x_err, intercept=intercept)
    assert model.coefficients[lowest:] == pytest.approx(values, rel=1e-6)
    assert model.std_errors[lowest:] == pytest.approx(errors, rel=1e-6)
    assert chi2(model) == pytest.approx(least, rel=1e-11)
    scaled = pf.fit(x, y, order, y_err=y_err, x_err=x_err, intercept=intercept, scale_errors=True)
    factor = np.sqrt(least / (30 - len(values)))
    assert scaled.std_errors[lowest:] == pytest.approx(factor * errors, rel=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_each_point_takes_the_nearer_side_of_a_sharp_bend(seed):
    random, u = np.random.default_rng(seed), np.linspace(-1, 1, 40)
    x, y = random.normal(u, 0.2), random.normal(5 * u**2, 0.05)
    model, grid = pf.fit(x, y, 2, y_err=0.05, x_err=0.2), np.linspace(-2, 2, 200_001)[:, None]
    costs = ((y - polynomial.polyval(grid, model.coefficients)) / 0.05) ** 2 + 25 * (x - grid) ** 2
    assert model.status == "optimal"
    assert chi2(model) == pytest.approx(costs.min(axis=0).sum(), rel=1e-5)


def test_an_x_err_of_zero_is_the_weighted_fit():
    x, y = points(1)
    model, plain = pf.fit(x, y, 2, y_err=0.1, x_err=0.0), pf.fit(x, y, 2, y_err=0.1)
    assert model.coefficients == pytest.approx(plain.coefficients, rel=1e-12)
    assert model.std_errors == pytest.approx(plain.std_errors, rel=1e-12)


def test_a_fit_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(orthogonal, "ROUNDS", 1)
    monkeypatch.setattr(joint_newton, "ROUNDS", 1)
    with pytest.warns(UserWarning, match="`x_err` did not converge"):
        assert pf.fit(*points(0), 2, y_err=0.1, x_err=0.05).status == "inaccurate"


def test_intervals_cover_the_truth_and_a_new_row():
    held, rows = [], []
    for seed in range(800):
        model = pf.fit(*points(seed), 2, y_err=0.1, x_err=0.05)
        held.append(np.abs(model.coefficients - TRUE) <= 1.96 * model.std_errors)
        x, y = points(seed + 1000)
        band = forward(model._solution.model, x, 0.95, extrapolate=True).table
        rows.append((band["pi_low"] <= y) & (y <= band["pi_high"]))
    shares = np.append(np.mean(held, axis=0), np.mean(rows, axis=0).reshape(3, -1).mean(axis=1))
    assert ((shares >= 0.93) & (shares <= 0.97)).all(), shares


def test_the_order_is_found_and_clean_points_seldom_warn():
    models = [pf.fit(*points(seed), y_err=0.1, x_err=0.05) for seed in range(40)]
    assert sum(model.order == 2 for model in models) >= 36
    assert sum(bool(model.warnings) for model in models) <= 4


def test_chi2_rejects_an_x_err_that_is_too_small():
    assert "too small" in " ".join(pf.fit(*points(0), 2, y_err=0.1, x_err=0.01).warnings)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"y_err": None}, "Give `y_err`"),
        ({"y_err": None, "sigma": 0}, "above 0"),
        ({"lambda_": 0.1}, "`lambda` must be 0"),
        ({"objective": "lasso"}, "`lasso`"),
        ({"solver": "cg"}, "`direct`"),
        ({"noise": "serial"}, "states the noise"),
        ({"outliers": "drop"}, "`x_err`"),
        ({"select": "kfold"}, "`x_err`"),
        ({"select": "loo"}, "`x_err`"),
        ({"monotone": True}, "`x_err`"),
    ],
)
def test_what_it_cannot_be_joined_with(keys, words):
    with pytest.raises(KeyFault, match=words):
        pf.fit(*points(0), 2, **{"y_err": 0.1, "x_err": 0.05, **keys})


def test_the_feet_are_the_same_from_any_start():
    x, y = points(2, rows=20_000)
    found = pf.fit(x, y, 2, y_err=0.1, x_err=0.05)._solution.feet
    sample = replace(found.sample)  # which remembers no fit
    afresh = feet_on(sample, found.space, found.chebyshev)
    np.testing.assert_allclose(afresh.state, found.state, atol=1e-10)
    shift, slope = found.shift * found.space.half, found.slope / found.space.half  # in units of x
    np.testing.assert_allclose(shift / 0.05**2, found.miss * slope / 0.1**2, atol=1e-8)


def test_a_long_fit_keeps_only_its_points_and_their_feet():
    x, y = points(2, rows=50_000)
    pf.fit(x, y, 2, y_err=0.1, x_err=0.05)  # so that imports are not counted
    tracemalloc.start()
    model = pf.fit(x, y, 2, y_err=0.1, x_err=0.05)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert model.status == "optimal"
    assert kept < 11 * x.nbytes  # four columns, five of the feet, and a copy of the shifts


def test_a_chosen_order_has_the_fit_of_that_order():
    chosen, given = (pf.fit(*points(3), order, y_err=0.1, x_err=0.05) for order in (None, 2))
    assert chosen.coefficients == pytest.approx(given.coefficients, rel=1e-9)
    assert chi2(chosen) == pytest.approx(chi2(given), rel=1e-12)


@pytest.mark.parametrize("intercept", ["free", "none"])
@pytest.mark.parametrize("x_err", [0.003, 0.03, 0.1])
def test_full_steps_end_where_careful_ones_do(x_err, intercept, monkeypatch):
    random = np.random.default_rng(1)
    true = random.uniform(-1, 1, 200)
    x, y = random.normal(true, x_err), random.normal(true + true**2 - 2 * true**3, 0.1)
    keys = {"order": 3, "x_err": x_err, "y_err": 0.1, "intercept": intercept}
    found, rushed = [], orthogonal.rushed
    monkeypatch.setattr(orthogonal, "rushed", lambda *a: found.append(rushed(*a)) or found[-1])
    quick = pf.fit(x, y, **keys)
    assert found[0] or x_err == 0.1
    monkeypatch.setattr(orthogonal, "rushed", lambda *_: None)
    careful = pf.fit(x, y, **keys)
    assert quick.coefficients == pytest.approx(careful.coefficients, abs=1e-9)
    assert quick.std_errors == pytest.approx(careful.std_errors, rel=1e-8)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("intercept", ["free", "none"])
def test_a_steep_line_is_found_on_either_side_of_the_vertical(intercept):
    """A line's chi2 has a closed form, which is scanned over every angle."""
    slopes = np.tan(np.linspace(-np.pi / 2, np.pi / 2, 20_001)[1:-1, None]) * 30
    for seed in (*range(40), 110, 190, 247, 512, 776, 859):  # rounding turns some of them over
        random = np.random.default_rng(seed)
        x, y, x_err = random.uniform([[-0.1], [1], [0.03]], [[0.1], [5], [0.12]], (3, 10))
        model = pf.fit(x, y, 1, intercept=intercept, x_err=x_err, y_err=0.1)
        weights, misses = 1 / (0.01 + (slopes * x_err) ** 2), y - slopes * x
        if intercept == "free":
            misses -= np.average(misses, 1, weights, keepdims=True)
        c0, c1 = model.coefficients
        chi2 = np.sum((y - c0 - c1 * x) ** 2 / (0.01 + (c1 * x_err) ** 2))
        assert model.status == "optimal"
        assert chi2 <= np.vecdot(weights, misses**2).min() * (1 + 1e-9)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_line_that_runs_away_to_the_vertical_is_not_called_optimal(monkeypatch):
    monkeypatch.setattr(orthogonal, "STEEP", np.inf)
    ran_away = 0
    for seed in range(60):
        random = np.random.default_rng(seed)
        x, y = random.uniform(-1, 1, 10), random.normal(3.2, 0.1, 10)
        errors = {"x_err": random.uniform(0.03, 0.12, 10), "y_err": 0.1}
        model = pf.fit(x, y, 1, intercept="none", **errors)
        if abs(model.coefficients[1]) > 1e6:
            ran_away += 1
            assert model.status == "inaccurate"
    assert ran_away


@pytest.mark.parametrize("order", [1, 2, None])
@pytest.mark.parametrize(("per_x", "per_y"), [(2.0**-300, 2.0**300), (2.0**300, 2.0**-300)])
def test_units_change_nothing_however_far_apart(order, per_x, per_y):
    x, y = points(4)
    plain = pf.fit(x, y, order, x_err=0.05, y_err=0.1)
    scaled = pf.fit(x * per_x, y * per_y, order, x_err=0.05 * per_x, y_err=0.1 * per_y)
    assert (scaled.order, scaled.status) == (plain.order, "optimal")
    columns = ["y", "std_error", "pi_high"]
    found = scaled.predict(x * per_x)[columns] / per_y
    np.testing.assert_allclose(found, plain.predict(x)[columns], rtol=1e-9)
