"""Products to about 30 digits, by way of whole numbers.

Integers of 64 bits wrap round, so a sum of their products has its last 64 bits right, however
large it is. The same sum in floats has its first bits right. Together they give every bit.
"""

import math
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.double_double import Pair

BITS = 53  # a float holds any whole number of so many
SMALLEST = 1e-270  # below this size, a product of units could underflow


class Fixed(NamedTuple):
    """The values (whole + rest) times a unit, which is a power of two."""

    whole: Floats
    integers: Ints  # the same
    rest: Floats
    unit: float

    @property
    def transposed(self) -> Fixed:
        return Fixed(self.whole.T, self.integers.T, self.rest.T, self.unit)


def fixed(values: Floats, bits: int = BITS) -> Fixed:
    """The largest gets so many bits."""
    sizes = np.abs(values)
    unit = math.ldexp(1.0, math.frexp(max(sizes.item(sizes.argmax()), SMALLEST))[1] - bits)
    scaled = values / unit
    whole = np.rint(scaled)
    return Fixed(whole, whole.astype(np.int64), scaled - whole, unit)


def dot(vector: Pair, matrix: Fixed) -> Pair:
    """Its error is a share of the largest entries, and not of each."""
    # With no more bits than these, the sum in floats is wrong only within the last 62.
    v = fixed(vector.high, min(BITS, 62 - 2 * len(vector.high).bit_length()))
    first = np.rint(v.whole.dot(matrix.whole) * 2.0**-BITS)
    last = v.integers.dot(matrix.integers) - (first.astype(np.int64) << BITS)
    rest = v.rest + vector.low / v.unit
    low = rest.dot(matrix.whole) + (v.whole + rest).dot(matrix.rest) + last.astype(np.float64)
    unit = v.unit * matrix.unit
    return Pair(first * (unit * 2.0**BITS), low * unit)
