"""Minimax curves against a linear programme, known best approximations and true functions."""

import numpy as np
import pytest
from numpy.polynomial.chebyshev import chebvander
from scipy.interpolate import BSpline
from scipy.optimize import linprog

from polyfit_cli.core.minimax.pieces import cheapest, single, with_count, with_knots

ORDERS = range(16)


def programme(features, y, scale):
    a, b, one = features / scale[:, None], y / scale, np.ones((len(y), 1))
    cost = np.append(np.zeros(a.shape[1]), 1)
    found = linprog(cost, np.block([[a, -one], [-a, -one]]), np.append(b, -b), bounds=(None, None))
    return found.fun


def drawn(seed):
    random = np.random.default_rng(seed)
    x = np.sort(random.uniform(-1, 1, random.choice([30, 60, 200, 1500])))
    if random.random() < 0.5:
        x = np.linspace(-1, 1, len(x)).round(1)
    y = np.sin(4 * x) + abs(x) + random.choice([0, 0.01, 1]) * random.normal(size=len(x))
    if random.random() < 0.3:
        y = y.round(1)
    scale = random.uniform(0.1, 3, len(x)) if random.random() < 0.5 else np.ones(len(x))
    return random, x, y, scale


def assert_least(found, features, x, y, scale):
    assert found.optimal is True
    assert found.error == pytest.approx(np.max(abs(found.curve(x) - y) / scale), abs=1e-11)
    # The programme's own feasibility tolerance is 1e-7.
    assert found.error == pytest.approx(programme(features, y, scale), abs=2e-7)


@pytest.mark.parametrize("seed", range(120))
def test_one_polynomial_agrees_with_a_linear_programme(seed):
    random, x, y, scale = drawn(seed)
    origin = seed % 3 == 0
    order = int(random.integers(origin, 11))
    features = x[:, None] * chebvander(x, order - 1) if origin else chebvander(x, order)
    assert_least(single(x, y, scale, order, origin), features, x, y, scale)


@pytest.mark.parametrize("seed", range(80))
def test_pieces_meet_and_agree_with_a_linear_programme(seed):
    random, x, y, scale = drawn(seed)
    order, sites = int(random.integers(1, 5)), np.unique(x)
    knots = np.quantile(sites, [0.27, 0.5, 0.74])
    splines = np.repeat([x[0], *knots, x[-1]], [order + 1, order, order, order, order + 1])
    found = with_knots(x, y, scale, order, knots)
    assert_least(found, BSpline.design_matrix(x, splines, order).toarray(), x, y, scale)
    left = [piece(knots)[i] for i, piece in enumerate(found.curve.pieces[:-1])]
    assert found.curve(knots) == pytest.approx(left, abs=1e-10)


@pytest.mark.parametrize("order", [1, 4, 9, 14])
def test_the_next_power_is_missed_by_a_chebyshev_polynomial(order):
    x = -np.cos(np.linspace(0, np.pi, 300 * (order + 1) + 1))
    assert single(x, x ** (order + 1), None, order).error == pytest.approx(2.0**-order, rel=1e-9)


@pytest.mark.parametrize("order", [3, 4, 9, 12])
def test_exact_data_are_met(order):
    x = np.arange(10.0)
    found = single(x, x**3 - 7 * x, None, order)
    assert found.optimal
    assert found.error < 1e-11


def test_a_piece_is_not_left_as_bad_as_the_worst():
    x = np.linspace(0, 3, 301)
    y = np.where(x < 1, np.sin(40 * x), 0.0)
    found = with_knots(x, y, None, 2, [1, 2])
    assert abs(found.curve(x[x > 2.5])).max() < found.error / 2


def test_a_corner_is_found():
    x = np.linspace(0, 1, 101)
    assert with_count(x, abs(x - x[30]), None, 1, 2).curve.knots == [x[30]]
    found = cheapest(x, abs(x - x[30]), None, 1e-9, ORDERS)[0]
    assert (found.order, found.pieces) == (1, 2)


@pytest.mark.parametrize("knots", [[-1], [0], [2], [0.5, 0.51]])
def test_knots_need_points_between_them(knots):
    x = np.linspace(0, 1, 21)
    with pytest.raises(ValueError, match="distinct x"):
        with_knots(x, x, None, 3, knots)


def runge(x):
    return 1 / (1 + 25 * x * x)


@pytest.mark.parametrize(
    ("truth", "rows", "tolerance"),
    [
        (runge, 31, 0.03),
        (runge, 201, 1e-3),
        (np.abs, 21, 0.01),
        (np.exp, 11, 1e-4),
        (lambda x: np.log(x + 1.1), 2000, 1e-6),
    ],
)
def test_the_curve_holds_between_the_rows(truth, rows, tolerance):
    x, between = np.linspace(-1, 1, rows), np.linspace(-1, 1, 20 * rows)
    found = cheapest(x, truth(x), None, tolerance, ORDERS)[0]
    assert found.error <= tolerance
    # Only the rows are constrained, so a peak of the error between two may be a little higher.
    assert abs(found.curve(between) - truth(between)).max() < 1.5 * tolerance


def test_an_order_that_swings_does_not_meet_the_tolerance():
    x, between = np.linspace(-1, 1, 21), np.linspace(-1, 1, 400)
    swinging = single(x, runge(x), None, 14)
    assert swinging.error < 0.03 < 0.3 < abs(swinging.curve(between) - runge(between)).max()
    assert cheapest(x, runge(x), None, 0.03, [14])[0].error > 0.03


@pytest.mark.parametrize("deviations", [0.1, 1, 2])
def test_noise_is_not_followed(deviations):
    x = np.linspace(0, 1, 2000)
    noise = 0.01 * np.random.default_rng(0).normal(size=len(x))
    y, tolerance = np.sin(6 * x) + noise, 0.01 * deviations
    found = cheapest(x, y, None, tolerance, ORDERS)[0]
    assert tolerance < found.error <= abs(noise).max()
    assert found.pieces <= 16
    assert cheapest(x, y, None, tolerance, [3])[0].error > tolerance


def test_a_rounded_table_is_met_to_little_more_than_its_rounding():
    x = np.linspace(0, 1, 2000)
    assert cheapest(x, np.sin(20 * x).round(3), None, 0.0006, [3])[0].error <= 0.0006


@pytest.fixture
def type_k(reference):
    return np.loadtxt(reference / "calibration/its90-type-k.csv", delimiter=",", skiprows=1).T


@pytest.mark.parametrize(
    ("low", "high", "order", "error", "enough"),
    [(-200, 0, 8, 0.014491, 7), (0, 500, 9, 0.027833, 9), (500, 1372, 6, 0.031368, 5)],
)
def test_type_k_ranges(type_k, low, high, order, error, enough):
    x, y = type_k[:, (low <= type_k[1]) & (type_k[1] <= high)]
    assert single(x, y, None, order).error == pytest.approx(error, abs=5e-7)
    found = cheapest(x, y, None, 0.05, ORDERS)[0]
    assert (found.order, found.pieces) == (enough, 1)


@pytest.mark.parametrize(("order", "count"), [(3, 7), (5, 4)])
def test_type_k_in_pieces(type_k, order, count):
    x, y = type_k
    for found in cheapest(x, y, None, 0.05, [order])[0], with_count(x, y, None, order, count):
        assert found.pieces == count
        assert abs(found.curve(x) - y).max() <= 0.05


@pytest.mark.parametrize("seed", [1, 14, 55])
def test_many_pieces_on_noise_pass_through_nearly_singular_references(seed):
    x, y = np.linspace(0, 2, 5000), np.random.default_rng(seed).normal(size=5000)
    assert with_knots(x, y, None, 5, np.linspace(0, 2, 16)[1:-1]).optimal
