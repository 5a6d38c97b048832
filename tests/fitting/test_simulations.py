"""What a fit with no options gets right, over many seeded files."""

from typing import NamedTuple

import numpy as np
import pytest
from scipy.signal import lfilter

import polyfit_cli as pf
from polyfit_cli.model import prediction

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
STANDARDS = np.array([1, 2, 5, 10, 20, 50, 100, 200, 500, 1000.0])


def line(x):
    return 1 + 2 * x


def white(sd):
    return lambda random, x, curve: sd * random.normal(size=len(x))


def proportional(random, x, curve):
    return 0.02 * curve * random.normal(size=len(x))


def shared(random, x, curve):
    levels, level = np.unique(x, return_inverse=True)
    return 0.02 * (random.normal(size=len(x)) + 5 * random.normal(size=len(levels))[level])


def diluted(random, x, curve):
    return curve * shared(random, x, curve) / 4


def drift(random, x, curve, phi=0.9):
    steps = random.normal(size=len(x)) * np.sqrt(1 - phi**2)
    steps[0] = random.normal()
    return 0.1 * lfilter([1], [1, -phi], steps)


class Shares(NamedTuple):
    order: float  # of files given the true order
    curve: float  # the coverage of the confidence interval
    top: float  # that of the prediction interval, on the highest fifth of x
    inverse: float
    plain: float  # of files with constant noise and nothing dropped
    rows: float  # of files in which just the spoilt rows are dropped
    width: float  # of the confidence interval, over the textbook one


def simulate(x, truth, noise, order=None, spoil=None, files=300):
    random, found = np.random.default_rng(0), []
    for _ in range(files):
        at = x(random) if callable(x) else x.copy()
        y = truth(at) + noise(random, at, truth(at))
        good, bad = at.copy(), sorted(spoil(random, at, y)) if spoil else []
        model = pf.fit(at, y)
        good = np.sort(np.delete(good, bad))
        table = prediction.forward(model._fitted, good, 0.95, True).table
        new, top = truth(good) + noise(random, good, truth(good)), good >= np.quantile(good, 0.8)
        inverse = np.nan
        if truth is line and model.order == 1:
            back = prediction.backward(model._fitted, new, 0.95, True).table
            inverse = np.mean((back["low"] <= good) & (good <= back["high"]))
        found.append(
            [
                model.order == order,
                np.mean((table["ci_low"] <= truth(good)) & (truth(good) <= table["ci_high"])),
                np.mean(((table["pi_low"] <= new) & (new <= table["pi_high"]))[top]),
                inverse,
                model.noise == "constant" and not model.dropped,
                model.dropped == bad,
                np.mean(table["std_error"] / model._fitted.curve.std_error(good)),
            ]
        )
    return Shares(*(np.ma.masked_invalid(found).mean(axis=0).filled(np.nan)))


@pytest.mark.parametrize(
    ("x", "truth", "order"),
    [
        (np.linspace(0, 10, 6), line, 1),
        (np.linspace(0, 10, 10), line, 1),
        (lambda random: random.uniform(-1, 1, 25), lambda x: 1 - 3 * x + x**2 + 4 * x**3, 3),
        (np.linspace(0, 10, 30), lambda x: 5 + 0 * x, 0),
    ],
)
def test_clean_data_pays_little(x, truth, order):
    shares = simulate(x, truth, white(0.05), order, files=600)
    assert shares.order >= 0.96
    assert shares.plain >= 0.97
    assert shares.curve >= 0.93
    assert shares.width <= 1.3


@pytest.mark.parametrize(("errors", "least"), [(1, 0), (2, 0), (3, 0), (4, 0.78), (5, 0.93)])
def test_a_weak_quadratic_term(errors, least):
    x = np.linspace(0, 1, 41)
    error = 0.05 * np.sqrt(np.linalg.inv(np.vander(x, 3).T @ np.vander(x, 3))[0, 0])
    shares = simulate(x, lambda x: line(x) + errors * error * x**2, white(0.05), 2)
    assert shares.order >= least
    assert shares.curve >= 0.90


@pytest.mark.parametrize(
    ("x", "noise", "least"),
    [
        (STANDARDS, proportional, (0.93, 0.90, 0.87)),
        (np.repeat(STANDARDS, 3), proportional, (0.95, 0.92, 0.92)),
        (np.geomspace(1, 1e9, 28), proportional, (0.93, 0.92, 0.92)),
        (np.repeat(np.linspace(0, 10, 8), 3), shared, (0.92, 0.90, 0.89)),
        (np.repeat(STANDARDS, 3), diluted, (0.90, 0.90, 0.87)),
        (np.linspace(0, 10, 150), drift, (0.92, 0.89, 0.89)),
    ],
)
def test_other_kinds_of_noise(x, noise, least):
    shares = simulate(x, line, noise, 1)
    assert (np.array(shares[:3]) >= least).all(), shares
    assert 0.92 <= shares.inverse <= 0.98
    assert max(shares.curve, shares.top) <= 0.98


@pytest.mark.parametrize(
    ("rows", "truth"), [(100, lambda x: np.sin(2 * np.pi * x)), (30, lambda x: np.exp(3 * x))]
)
def test_a_curve_that_is_no_polynomial(rows, truth):
    assert simulate(np.linspace(0, 1, rows), truth, white(0.1), files=150).curve >= 0.91


def shifted(count, size):
    def spoil(random, x, y):
        rows = random.choice(len(x), count, replace=False)
        y[rows] += size * random.choice([-1, 1], count)
        return rows

    return spoil


def mistyped(random, x, y):
    x[row := random.integers(1, len(x))] *= 10
    return [row]


def last_tenfold(random, x, y):
    y[-1] *= 10
    return [len(y) - 1]


def doubled(random, x, y):
    y[row := random.integers(len(y))] *= 2
    return [row]


@pytest.mark.parametrize(
    ("x", "noise", "spoil"),
    [
        (np.linspace(0, 10, 21), white(0.03), shifted(3, 400 * 0.03)),
        (np.linspace(0, 10, 11), white(0.03), mistyped),
        (np.linspace(0, 10, 11), white(0.03), last_tenfold),
        (np.linspace(0, 10, 8), white(0.03), shifted(1, 200 * 0.03)),
        (np.repeat(STANDARDS, 3), proportional, doubled),
        (np.linspace(0, 10, 150), drift, shifted(2, 4)),
    ],
)
def test_gross_outliers(x, noise, spoil):
    shares = simulate(x, line, noise, 1, spoil, files=200)
    assert shares.rows >= 0.92
    assert shares.order >= 0.92


@pytest.mark.parametrize("sd", [0, 0.001, 0.01])
@pytest.mark.parametrize(
    ("rows", "truth"),
    [
        (30, lambda x: 0.03 / (x + 0.03)),
        (25, np.sqrt),
        (40, lambda x: np.exp(17 * (x - 1))),
        (120, lambda x: 0.1 * x + np.exp(-(((x - 0.43) / 0.02) ** 2) / 2)),
    ],
)
def test_a_steep_end_or_a_peak_is_kept(rows, truth, sd):
    shares = simulate(np.linspace(0, 1, rows), truth, white(sd), files=40 if sd else 1)
    assert shares.rows >= 0.95


def test_noise_that_no_model_describes_seldom_loses_a_point():
    def fanning(random, x, curve):
        return 0.02 * x * random.normal(size=len(x))

    assert simulate(np.repeat(STANDARDS, 3), lambda x: 2000 - x, fanning, files=60).rows >= 0.9


def test_intervals_of_a_weighted_fit():
    random, x, covered = np.random.default_rng(1), np.linspace(1, 50, 15), []
    for _ in range(500):
        y, new = line(x) + 0.03 * x * random.normal(size=(2, 15))
        model = pf.fit(x, y, order=1, y_err=0.03 * x)._fitted
        ahead = prediction.forward(model, x, 0.95, False).table
        back = prediction.backward(model, new, 0.95, True).table
        covered.append(
            [
                (ahead["pi_low"] < new) & (new < ahead["pi_high"]),
                (back["low"] < x) & (x < back["high"]),
            ]
        )
    assert np.mean(covered, axis=(0, 2)) == pytest.approx([0.95, 0.95], abs=0.01)


def test_an_understated_sigma_does_not_narrow_the_prediction_band():
    random, x, covered = np.random.default_rng(2), np.linspace(0, 1, 20), []
    for _ in range(400):
        y, new = line(x) + 0.3 * random.normal(size=(2, 20))
        table = prediction.forward(pf.fit(x, y, 1, sigma=0.05)._fitted, x, 0.95, False).table
        covered.append((table["pi_low"] < new) & (new < table["pi_high"]))
    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)
