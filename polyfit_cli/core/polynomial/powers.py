"""Convert Chebyshev coefficients to powers of x."""

import math
from collections.abc import Sequence

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.space import Space


def exact_powers(
    space: Space, parts: Sequence[Floats], centre: float = 0.0, scale: float = 1.0
) -> Floats:
    """The series that is the sum of `parts`, in powers of u = (x - centre) / scale, rounded once.

    This is Clenshaw's recurrence on polynomials with integer coefficients, where
    t = (slope u + offset) / d. A factor x of a curve through the origin is left out.
    """
    terms, common = _whole([value for part in parts for value in part.tolist()])
    series = [sum(terms[j :: len(parts[0])]) for j in range(len(parts[0]))]
    (slope, new, old, d), _ = _whole([scale, centre, space.centre, space.half])
    offset = new - old

    last, before, power, square = [0] * len(series), [0] * len(series), 1, d * d
    for j in reversed(range(len(series))):
        across, up = (2 * offset, 2 * slope) if j else (offset, slope)
        current = [
            across * same + up * lower - square * earlier
            for same, lower, earlier in zip(last, [0, *last], before, strict=False)
        ]
        current[0] += series[j] * power
        last, before, power = current, last, power * (d if j else 1)
    unit_above, unit_below = space.unit.as_integer_ratio()
    below = power * common * unit_above
    return np.array([_rounded(value * unit_below, below) for value in last])


def coefficients_of_x(space: Space, parts: Sequence[Floats]) -> Floats:
    """`exact_powers`, with the constant of 0 that a curve through the origin has."""
    powers = exact_powers(space, parts)
    return np.append(0.0, powers) if space.through_origin else powers


def in_powers(centre: Floats | float, half: Floats | float, size: int) -> Floats:
    """Row j holds T_j((x - centre) / half) in powers of x, rounded. Any axis of sets comes last."""
    slope, shift = 2 / half, -2 * centre / half
    zero = 0 * slope
    rows = [[zero + 1], [shift / 2, slope / 2]][:size]
    while len(rows) < size:
        before, last = rows[-2:]
        terms = zip([*last, zero], [*before, zero, zero], [zero, *last], strict=True)
        rows.append([shift * same - earlier + slope * lower for same, earlier, lower in terms])
    return np.array([row + [zero] * (size - len(row)) for row in rows])


def _whole(values: list[float]) -> tuple[list[int], int]:
    """As whole numbers over a common denominator, which like each one's own is a power of two."""
    ratios = [value.as_integer_ratio() for value in values]
    common = max(below for _, below in ratios)
    return [above * (common // below) for above, below in ratios], common


def _rounded(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator
    except OverflowError:
        return math.nan
