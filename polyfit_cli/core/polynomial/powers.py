"""Convert Chebyshev coefficients to powers of x with no rounding until the last step."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.space import Space


def exact_powers(
    space: Space, parts: Sequence[Floats], centre: float = 0.0, scale: float = 1.0
) -> Floats:
    """The series that is the sum of `parts`, in powers of u = (x - centre) / scale.

    This is Clenshaw's recurrence on polynomials with integer coefficients, where
    t = (slope u + offset) / d. A factor x of a curve through the origin is left out.
    """
    ratios = [[value.as_integer_ratio() for value in part.tolist()] for part in parts]
    common = max(below for part in ratios for _, below in part)  # all are powers of two
    series = [
        sum(above * (common // below) for above, below in term)
        for term in zip(*ratios, strict=True)
    ]
    line = [Fraction(scale), Fraction(centre) - Fraction(space.centre), Fraction(space.half)]
    whole = math.lcm(*(value.denominator for value in line))
    slope, offset, d = (value.numerator * (whole // value.denominator) for value in line)

    last, before, power = [0] * len(series), [0] * len(series), 1
    for j in reversed(range(len(series))):
        twice = 2 if j else 1
        current = [
            twice * (offset * same + slope * lower) - d * d * earlier
            for same, lower, earlier in zip(last, [0, *last], before, strict=False)
        ]
        current[0] += series[j] * power
        last, before, power = current, last, power * (d if j else 1)
    unit_above, unit_below = space.unit.as_integer_ratio()
    return np.array([_rounded(value * unit_below, power * common * unit_above) for value in last])


def _rounded(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator
    except OverflowError:
        return math.nan
