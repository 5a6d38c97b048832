"""The Chebyshev polynomials in which every fit is computed, stored and evaluated."""

import math
from dataclasses import dataclass

import numpy as np

from polyfit_cli.core.arrays import Floats


@dataclass(frozen=True)
class Space:
    """The features T_0(t), T_1(t), ..., with t the range [low, high] of x mapped to [-1, 1].

    For a curve through the origin each feature is multiplied by x / unit.
    """

    low: float
    high: float
    through_origin: bool = False

    @property
    def centre(self) -> float:
        return self.low / 2 + self.high / 2

    @property
    def half(self) -> float:
        return (self.high / 2 - self.low / 2) or 1.0

    @property
    def unit(self) -> float:
        """A power of two near the largest |x|, so that dividing by it rounds nothing."""
        if not self.through_origin:
            return 1.0
        return math.ldexp(1.0, math.frexp(max(abs(self.low), abs(self.high)))[1])

    def size(self, order: int) -> int:
        """The number of weights of a polynomial of this order."""
        return order + 1 - self.through_origin

    def covering(self, x: Floats) -> Space:
        """Widened to hold these x. Beyond the range, the T_j grow without bound."""
        low, high = map(float, np.minmax(x))
        return Space(min(self.low, low), max(self.high, high), self.through_origin)

    def mapped(self, x: Floats) -> Floats:
        # Subtracting first keeps the digits of x such as timestamps, which differ only at the end.
        return (x - self.centre) / self.half

    def matrix(self, x: Floats, size: int, weight: Floats | None = None) -> Floats:
        """T transposed, of shape (..., size, points), with each point times its weight."""
        first: Floats | float = 1.0 if weight is None else weight
        if self.through_origin:
            first = x / self.unit * first
        return chebyshev_rows(self.mapped(x), size, first).swapaxes(0, -2)


def chebyshev_rows(t: Floats, size: int, first: Floats | float = 1.0) -> Floats:
    """Row j is `first` times T_j(t). It overwrites t."""
    rows = np.empty((size, *t.shape))
    rows[0] = first
    if size > 1:
        np.multiply(t, first, out=rows[1])
    t += t
    for j in range(2, size):
        row = np.multiply(t, rows[j - 1], out=rows[j])
        row -= rows[j - 2]
    return rows
