"""A curve made of polynomials that meet, with the interface of a single one."""

from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.record import record

MOST_PIECES = 2**15 - 1  # a piece's number is a 16-bit integer, as those sort in linear time


@record
class Piecewise:
    """Each piece is a Curve over its own stretch of x, and the outer two go on beyond it.

    The rows of the pieces' covariance factors stand for the same sources of error in each.
    """

    pieces: tuple[Curve, ...]

    @cached_property
    def space(self) -> Space:
        return Space(self.pieces[0].space.low, self.pieces[-1].space.high)

    @cached_property
    def knots(self) -> Floats:
        """The joins, each of which belongs to the piece on its right."""
        return np.array([piece.space.low for piece in self.pieces[1:]])

    def __call__(self, x: Floats) -> Floats:
        values = np.empty(len(x))
        for piece, rows in self._shares(x):
            values[rows] = piece(x[rows])
        return values

    def std_error(self, x: Floats) -> Floats:
        return self.with_error(x)[1]

    def with_error(self, x: Floats) -> tuple[Floats, Floats]:
        values, errors = np.empty((2, len(x)))
        for piece, rows in self._shares(x):
            values[rows], errors[rows] = piece.with_error(x[rows])
        return values, errors

    def error_parts(self, x: Floats) -> Floats:
        """What each source of error, a row, adds to the value at each x."""
        sources = max(len(piece.covariance_factor) for piece in self.pieces)
        parts = np.zeros((sources, len(x)))
        for piece, rows in self._shares(x):
            parts[: len(piece.covariance_factor), rows] = piece.error_parts(x[rows])
        return parts

    def raised(self, by: float) -> Piecewise:
        return Piecewise(tuple(piece.raised(by) for piece in self.pieces))

    def area(self, a: Floats, b: Floats) -> Floats:
        total = np.zeros(len(a))
        for piece, low, high in self.stretches:
            total += piece.area(a.clip(low, high), b.clip(low, high))
        return total

    @property
    def stretches(self) -> list[tuple[Curve, float, float]]:
        """Each piece, with the least and the greatest x for which it is used."""
        knots = self.knots.tolist()
        return list(zip(self.pieces, [-np.inf, *knots], [*knots, np.inf], strict=True))

    @cached_property
    def derivative(self) -> Piecewise:
        return Piecewise(tuple(piece.derivative for piece in self.pieces))

    def _shares(self, x: Floats) -> list[tuple[Curve, Ints]]:
        places = np.searchsorted(self.knots, x, side="right").astype(np.int16)
        order, counts = np.argsort(places, kind="stable"), np.bincount(places)
        return list(zip(self.pieces, np.split(order, np.cumsum(counts)[:-1]), strict=False))


def in_pieces(curve: Curve | Piecewise) -> Piecewise:
    """A polynomial is one piece."""
    return curve if isinstance(curve, Piecewise) else Piecewise((curve,))
