"""Extended precision, against exact fractions and the textbook formulas."""

from fractions import Fraction

import numpy as np
import pytest
from oracle import Exact

import polyfit_cli as pf
from polyfit_cli.core.double_double import Pair, over
from polyfit_cli.core.fixed_point import dot, fixed

exactly = np.vectorize(Fraction)


@pytest.mark.parametrize("length", [1, 4, 15, 16, 201, 8192])
@pytest.mark.parametrize("scale", [1e-200, 1.0, 1e200])
@pytest.mark.parametrize("least", [-1, 0.999], ids=["cancelling", "all near the largest"])
def test_a_product_in_whole_numbers_keeps_25_digits(length, scale, least):
    random = np.random.default_rng(length)
    vector, matrix = scale * random.uniform(least, 1, length), random.uniform(least, 1, (length, 3))
    vector = Pair(vector, vector * random.uniform(-1e-16, 1e-16, length))
    found = dot(vector, fixed(matrix))
    misses = exactly(found).sum(axis=0) - exactly(vector).sum(axis=0) @ exactly(matrix)
    assert abs(misses).max() < 1e-25 * length * scale


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("intercept", ["free", "none"])
def test_coefficients_under_weights_of_many_decades(seed, intercept):
    random = np.random.default_rng(seed)
    x = 10 ** random.uniform(-12 if intercept == "none" else -4, 0, 30)
    y = x * (1 + x + random.normal(0, 0.01, 30))
    expected = Exact(x, y, 3, intercept=intercept, y_err=x / 100).weights
    found = pf.fit(x, y, 3, y_err=x / 100, intercept=intercept).coefficients
    assert found[-len(expected) :] == pytest.approx(expected, rel=4e-16, abs=0)


def test_coefficients_from_several_blocks_of_sorted_points():
    x = np.arange(4999.0)
    y = 1 + x + x**2 + x**3 + x**4  # whole numbers below 2^53
    # The constant is what is left of terms as large as y, each of about 30 digits.
    assert pf.fit(x, y, 4).coefficients == pytest.approx(np.ones(5), rel=0, abs=1e-29 * y.max())


@pytest.mark.parametrize(("x_sigma", "order"), [(0.03, 9), (0.1, 35), (1, 9), (1e6, 2)])
def test_coefficients_where_noise_carries_x_out_of_the_domain(x_sigma, order):
    results = pf.run(sample_size=60, order=order, lambda_=0, x_sigma=x_sigma)
    exact = Exact(results.data.x, results.data.y, order)
    assert results.model.coefficients == pytest.approx(exact.weights, rel=4e-16, abs=0)


@pytest.mark.parametrize(
    ("x_sigma", "order", "seed"), [(0.1, 40, 1), (0.1, 40, 3), (0.03, 50, 3), (1e18, 2, 0)]
)
def test_the_curve_inside_the_domain_where_it_swings_far_outside(x_sigma, order, seed):
    results = pf.run(sample_size=100, order=order, lambda_=0, x_sigma=x_sigma, seed=seed)
    x, exact = np.linspace(0.2, 0.8, 7), Exact(results.data.x, results.data.y, order)
    assert results.model(x) == pytest.approx(exact(x), rel=0, abs=1e-11)


def test_steps_that_grow_are_not_taken():
    results = pf.run(sample_size=100, order=60, lambda_=0, x_sigma=0.1, seed=2)
    assert abs(results.model(0.5)) < 2  # the function is within 1 of 0
    assert results.model.residual_sd > 0.05  # which the noise in y alone would give


@pytest.mark.parametrize("seed", range(4))
def test_leave_one_out_of_isolated_points_out_of_the_domain(seed):
    results = pf.run(sample_size=14, order=12, lambda_=0, x_sigma=0.2, seed=seed)
    x, y = results.data.x.to_numpy(), results.data.y.to_numpy()
    misses = [Exact(x[k], y[k], 12)(x[~k])[0] - y[~k][0] for k in ~np.eye(14, dtype=bool)]
    expected = np.sqrt(np.mean(np.square(misses)))
    assert results.metrics.loo_rmse[0] == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(("x_sigma", "order"), [(0.03, 30), (0.1, 30), (0.1, 50), (0.3, 30)])
@pytest.mark.parametrize("seed", range(3))
def test_right_or_marked_inaccurate_beyond_the_domain(x_sigma, order, seed):
    results = pf.run(sample_size=100, order=order, lambda_=0, x_sigma=x_sigma, seed=seed)
    if results.metrics.status[0] == "inaccurate":
        assert x_sigma > 0.03
    else:
        x, exact = np.linspace(0, 1, 21), Exact(results.data.x, results.data.y, order)
        assert results.model(x) == pytest.approx(exact(x), rel=0, abs=1e-8)


@pytest.mark.parametrize("least", [-1e6, 1 - 1e-7])
def test_a_quotient_keeps_30_digits(least):
    a, b = np.random.default_rng(0).uniform(least, 1, (2, 2000))
    found = exactly(over(Pair(a, 0 * a), b)).sum(axis=0)
    assert abs(found * exactly(b) / exactly(a) - 1).max() < 1e-31
