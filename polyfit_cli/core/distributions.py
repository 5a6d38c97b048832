"""The few quantiles and tails that intervals and tests need.

SciPy loads only when one is asked for. That would be a tenth of the time of a long file, so with
many degrees of freedom, short formulas give the same digits without it.
"""

import math
from statistics import NormalDist
from typing import Any

import numpy as np
lazy from scipy.special import chdtrc, fdtrc, stdtrit

from polyfit_cli.core.arrays import Floats

MANY = 2_000  # degrees of freedom, from which tails are integrated
VERY_MANY = 100_000  # and from which three terms give a quantile to rounding
TAILS = 1_000  # at once; for more, SciPy is worth loading

# The double-exponential rule for a function that decays from 0 to infinity (Ooura and Mori, 1991).
_T = np.arange(-4, 6, 1 / 16)
_NODES = np.exp(_T - np.exp(-_T))
_WEIGHTS = _NODES * (1 + np.exp(-_T)) / 16


def two_sided(outside: float, freedom: float = math.inf) -> float:
    """The t that is exceeded in size with probability `outside`; normal at infinite freedom."""
    if freedom >= VERY_MANY:  # Fisher's series: Abramowitz and Stegun, 26.7.5
        z = -NormalDist().inv_cdf(outside / 2)
        first = (z**3 + z) / 4
        second = (5 * z**5 + 16 * z**3 + 3 * z) / 96
        third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
        return z + (first + (second + third / freedom) / freedom) / freedom
    return -float(stdtrit(freedom, outside / 2))


def chi2_above(value: float, freedom: float) -> float:
    if freedom >= MANY:  # chi2 / freedom is an F whose denominator has no error
        return float(_f_by_quadrature(value / freedom, freedom, 1e40))
    return float(chdtrc(freedom, value))


def f_above(value: Any, extra: Any, freedom: Any) -> Any:
    """Of numbers or of arrays."""
    has_many = (np.maximum(extra, freedom) >= MANY).all()
    if has_many and np.minimum(extra, freedom).min(initial=1) >= 1 and np.size(value) <= TAILS:
        return _f_by_quadrature(value, extra, freedom)
    return fdtrc(extra, freedom, value)


@np.errstate(all="ignore")
def _f_by_quadrature(value: Any, extra: Any, freedom: Any) -> Any:
    """The density of u = ln F has one peak, at 0. Integrate it outwards, from there and from u."""
    # 1 / F has the freedoms exchanged. With the smaller one first, the exponent cancels least.
    sign = np.where(extra > freedom, -1, 1)
    u = (sign * np.clip(np.log(value), -700, 700))[..., None]
    a, b = np.minimum(extra, freedom)[..., None] / 2, np.maximum(extra, freedom)[..., None] / 2
    share = a / (a + b)

    def tail(start: Floats, direction: Any) -> Floats:
        slope = b * share * np.abs(np.expm1(start) / (1 + share * np.expm1(start)))
        width = 1 / (slope + np.sqrt(b * share))
        at = start + direction * width * _NODES
        density = np.exp(a * at - (a + b) * np.log1p(share * np.expm1(at)))
        return np.asarray((width * density) @ _WEIGHTS)

    peak, outwards = np.zeros(1), np.where(u < 0, -1, 1)
    beyond = tail(u, outwards) / (tail(peak, -1) + tail(peak, 1))
    return np.where(outwards[..., 0] == sign, beyond, 1 - beyond)[()]
