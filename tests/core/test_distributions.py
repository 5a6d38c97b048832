"""Tails and quantiles with many degrees of freedom, against mpmath."""

import mpmath as mp
import numpy as np
import pytest

from polyfit_cli.core.distributions import MANY, VERY_MANY, chi2_above, f_above, two_sided

DEVIATIONS = (-4, -0.01, 0.5, 3, 8, 25)


def tail(log_density, start, width):
    """The probability above `start`, for a log density that peaks at 0."""
    side = 1 if start > 0 else -1
    width = side / (abs(mp.diff(log_density, start)) + 1 / width)
    height = log_density(start)
    area = mp.quad(lambda t: mp.exp(log_density(start + t * width) - height), [0, 2, 8, 32, 256])
    beyond = area * abs(width) * mp.exp(height)
    return float(beyond if side > 0 else 1 - beyond)


@mp.workdps(30)
def exact_f_above(value, extra, freedom):
    a, b = mp.mpf(extra) / 2, mp.mpf(freedom) / 2
    constant = a * mp.log(a / b) + mp.loggamma(a + b) - mp.loggamma(a) - mp.loggamma(b)

    def of_log(u):
        return constant + a * u - (a + b) * mp.log1p(a / b * mp.exp(u))

    return tail(of_log, mp.log(value), mp.sqrt(1 / a + 1 / b))


@pytest.mark.parametrize(
    ("extra", "freedom"),
    [(1, MANY), (3, 5e7), (20.5, 3e6), (MANY, MANY), (2e6, 3e6), (5e7, MANY), (5e6, 40), (5e6, 1)],
)
def test_the_tail_of_f(extra, freedom):
    values = np.exp(np.array(DEVIATIONS) * min(0.2, np.sqrt(2 / extra + 2 / freedom)))
    expected = [exact_f_above(value, extra, freedom) for value in values]
    np.testing.assert_allclose(f_above(values, extra, freedom), expected, rtol=1e-11)
    assert f_above(float(values[3]), extra, freedom) == pytest.approx(expected[3], rel=1e-11)


@pytest.mark.parametrize(("extra", "freedom"), [(3, 1e6), (1e6, 3), (1e6, 1e6)])
def test_the_ends_of_f(extra, freedom):
    found = f_above(np.array([0, np.inf, np.nan]), extra, freedom)
    np.testing.assert_array_equal(found, [1, 0, np.nan])


def test_each_f_may_have_freedoms_of_its_own():
    extra, freedom = np.array([[2.0], [4e5]]), np.array([2e5, 7e5])
    expected = [[exact_f_above(1.01, m, n) for n in freedom] for m in extra[:, 0]]
    np.testing.assert_allclose(f_above(1.01, extra, freedom), expected, rtol=1e-11)


@pytest.mark.parametrize("freedom", [MANY, 5_000_000])
@pytest.mark.parametrize("deviations", DEVIATIONS)
@mp.workdps(30)
def test_the_tail_of_chi2(freedom, deviations):
    value, a = freedom + deviations * (2 * freedom) ** 0.5, mp.mpf(freedom) / 2

    def of_log(u):
        return a * (mp.log(a) + u - mp.exp(u)) - mp.loggamma(a)

    expected = tail(of_log, mp.log(mp.mpf(value) / freedom), 1 / mp.sqrt(a))
    assert chi2_above(value, freedom) == pytest.approx(expected, rel=1e-11, abs=0)


@pytest.mark.parametrize("freedom", [VERY_MANY - 1, VERY_MANY, 5e7])
@pytest.mark.parametrize("outside", [0.5, 0.05, 2e-9, 1e-20])
def test_the_quantiles_of_t(freedom, outside):
    t = two_sided(outside, freedom)  # its square is an F
    assert exact_f_above(t * t, 1, freedom) == pytest.approx(outside, rel=1e-12, abs=0)
