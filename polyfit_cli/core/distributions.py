"""The few quantiles that intervals and tests need. SciPy loads only when one is asked for."""

import math
from statistics import NormalDist
from typing import Any


def two_sided(outside: float, freedom: float = math.inf) -> float:
    """The t that is exceeded in size with probability `outside`; normal at infinite freedom."""
    if freedom == math.inf:
        return -NormalDist().inv_cdf(outside / 2)
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, outside / 2))


def chi2_above(value: float, freedom: float) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(freedom, value))


def f_above(value: Any, extra: Any, freedom: Any) -> Any:
    """Of numbers or of arrays."""
    from scipy.special import fdtrc

    return fdtrc(extra, freedom, value)
