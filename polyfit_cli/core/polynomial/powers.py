"""Convert Chebyshev coefficients to powers of x."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.space import Space


def exact_powers(
    space: Space, parts: Sequence[Floats], centre: float = 0.0, scale: float = 1.0
) -> Floats:
    """The series that is the sum of `parts`, in powers of u = (x - centre) / scale, rounded once.

    The work is in whole numbers. The series becomes powers of t = (slope u + offset) / d, and
    Horner's rule shifts those by the offset. A factor x of a curve through the origin is left out.
    """
    top = len(parts[0]) - 1
    terms, common = _whole([value for part in parts for value in part.tolist()])
    (slope, new, old, d), _ = _whole([scale, centre, space.centre, space.half])
    series = [sum(terms[j :: top + 1]) for j in range(top + 1)]
    powers = [
        math.sumprod(amounts, series[k::2]) * d ** (top - k)
        for k, amounts in enumerate(_powers_of_t(top + 1))
    ]
    offset = new - old
    for done in range(top):
        for k in reversed(range(done, top)):
            powers[k] += offset * powers[k + 1]
    unit_above, unit_below = space.unit.as_integer_ratio()
    below = d**top * common * unit_above
    return np.array([_rounded(p * slope**k * unit_below, below) for k, p in enumerate(powers)])


def coefficients_of_x(space: Space, parts: Sequence[Floats]) -> Floats:
    """`exact_powers`, with the constant of 0 that a curve through the origin has."""
    powers = exact_powers(space, parts)
    return np.append(0.0, powers) if space.through_origin else powers


def in_powers(centre: Floats | float, half: Floats | float, size: int) -> Floats:
    """Row j holds T_j((x - centre) / half) in powers of x, rounded. Any axis of sets comes last."""
    return np.array(_in_powers(1 / half, -centre / half, size))


def _in_powers(slope: Any, shift: Any, size: int) -> list[list[Any]]:
    """The same for T_j(slope x + shift), in the arithmetic of whatever those two are."""
    zero, up, across = 0 * slope, 2 * slope, 2 * shift
    rows = [[zero + 1], [shift, slope]][:size]
    for _ in range(2, size):
        before, last = rows[-2:]
        terms = zip([*last, zero], [*before, zero, zero], [zero, *last], strict=True)
        rows.append([across * same - earlier + up * lower for same, earlier, lower in terms])
    return [row + [zero] * (size - len(row)) for row in rows]


@lru_cache(maxsize=16)
def _powers_of_t(size: int) -> list[tuple[int, ...]]:
    """Entry k holds the amount of t^k in T_k, T_(k+2), ... The others have none."""
    return [amounts[k::2] for k, amounts in enumerate(zip(*_in_powers(1, 0, size), strict=True))]


def _whole(values: list[float]) -> tuple[list[int], int]:
    """As whole numbers over a common denominator, which like each one's own is a power of two."""
    ratios = [value.as_integer_ratio() for value in values]
    common = max([below for _, below in ratios])
    bits = common.bit_length()
    return [above << (bits - below.bit_length()) for above, below in ratios], common


def _rounded(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator
    except OverflowError:
        return math.nan
