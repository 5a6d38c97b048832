"""Monotone curves, against published sums of squares and a general optimiser."""

import numpy as np
import pytest
from numpy.polynomial import polynomial
from scipy.optimize import LinearConstraint, minimize

import polyfit_cli as pf
from polyfit_cli.errors import KeyFault
from polyfit_cli.model.prediction import backward, forward

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
X = np.linspace(-1, 1, 40)


def step(seed):
    return np.random.default_rng(seed).normal(np.tanh(5 * X), 0.1)


def rss(model, x, y, y_err=1.0):
    return float(np.sum(((y - model(x)) / y_err) ** 2))


def twin(y, y_err, powers):
    """The least sum of squares with the slope held to one sign on a fine grid."""
    q, r = np.linalg.qr(X[:, None] ** powers / y_err[:, None])
    grid, b = np.linspace(-1, 1, 4001)[:, None], y / y_err
    slopes = powers * grid ** np.maximum(powers - 1, 0) @ np.linalg.inv(r)
    return min(
        minimize(
            lambda w: (np.sum((q @ w - b) ** 2), 2 * (w - b @ q)),
            np.zeros(len(powers)),
            jac=True,
            method="SLSQP",
            constraints=LinearConstraint(sign * slopes, 0),
            options={"ftol": 1e-11},
        ).fun
        for sign in (1, -1)
    )


@pytest.mark.parametrize(("order", "answer"), [(5, 18.448475), (9, 10.860576)])
def test_published_sums_of_squares(reference, order, answer):
    x, y = np.loadtxt(reference / "calibration" / "monopoly-w2.csv", delimiter=",", skiprows=1).T
    model = pf.fit(x, y, order, monotone=True)
    assert model.status == "optimal"
    assert round(rss(model, x, y), 6) == answer


@pytest.mark.parametrize("intercept", ["free", "none"])
@pytest.mark.parametrize(("order", "sign"), [(3, 1), (4, -1), (7, -1)])
def test_it_agrees_with_a_general_optimiser(order, sign, intercept):
    y, y_err = sign * step(order), np.linspace(0.5, 2, len(X))
    model = pf.fit(X, y, order, y_err=y_err, monotone=True, intercept=intercept)
    least = twin(y, y_err, np.arange(intercept == "none", order + 1))
    assert rss(model, X, y, y_err) == pytest.approx(least, rel=1e-5)
    slopes = polynomial.polyval(np.linspace(-1, 1, 100_001), polynomial.polyder(model.coefficients))
    assert (sign * slopes).min() > -1e-12


@pytest.mark.parametrize("order", range(2, 16))
def test_it_is_called_monotonic_and_has_one_inverse(order):
    model = pf.fit(2000 + 20 * X, 1e4 + step(order), order, monotone=True)
    assert model.status == "optimal"
    assert "monotonic: it rises" in " ".join(str(model.summary()).split())
    y = model(2000 + 20 * X)
    found = backward(model._solution.model, y, 0.95, extrapolate=False).complete()
    assert model(found["x"]) == pytest.approx(y, abs=1e-9)


def test_a_curve_that_is_monotone_already_is_unchanged():
    y = 5 * X + step(0)
    model, free = pf.fit(X, y, 3, monotone=True), pf.fit(X, y, 3)
    assert np.array_equal(model.coefficients, free.coefficients)
    assert np.array_equal(model.std_errors, free.std_errors)


def test_the_chosen_order_follows_a_step_as_well_as_a_free_curve_does():
    errors = np.array(
        [
            [rss(pf.fit(X, step(seed), monotone=m), X, np.tanh(5 * X)) for m in (True, False)]
            for seed in range(8)
        ]
    )
    assert errors[:, 0].mean() < 1.2 * errors[:, 1].mean()


def test_intervals_cover_a_curve_that_is_level_in_the_middle():
    held = []
    for seed in range(200):
        y = np.random.default_rng(seed).normal(X**3, 0.1)
        band = forward(pf.fit(X, y, 3, monotone=True)._solution.model, X, 0.95, False).table
        held.append((band["ci_low"] <= X**3) & (band["ci_high"] >= X**3))
    assert 0.94 <= np.mean(held) <= 0.99


@pytest.mark.parametrize(
    "keys",
    [
        {"order": 5, "noise": "serial"},
        {"order": 5, "noise": "proportional"},
        {"order": 5, "outliers": "drop"},
        {"order": range(8), "select": "kfold"},
        {"order": range(8), "select": "kfold", "noise": "serial"},
        {"order": range(8), "select": "bic"},
    ],
)
def test_what_it_can_be_joined_with(keys):
    model = pf.fit(X, 3 + step(0), monotone=True, **keys)
    assert np.diff(model(np.linspace(-1, 1, 1001))).min() >= 0


@pytest.mark.parametrize(
    "keys", [{"lambda_": 0.1}, {"objective": "lasso"}, {"solver": "cg"}, {"select": "loo"}]
)
def test_what_it_cannot_be_joined_with(keys):
    with pytest.raises(KeyFault, match="monotone"):
        pf.fit(X, step(0), 5, monotone=True, **keys)


def test_the_constraint_makes_no_outliers_and_hides_none():
    flagged = [pf.fit(X, step(seed), 9, monotone=True).residuals["outlier"] for seed in range(10)]
    assert np.sum(flagged) <= 1
    spoiled = pf.fit(X, step(0) + 2 * (np.arange(len(X)) == 10), 9, monotone=True)
    assert np.flatnonzero(spoiled.residuals["outlier"]).tolist() == [10]
