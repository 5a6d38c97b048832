"""A curve made of polynomials that meet, with the interface of a single one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.space import Space


@dataclass(frozen=True)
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

    @cached_property
    def derivative(self) -> "Piecewise":
        return Piecewise(tuple(piece.derivative for piece in self.pieces))

    def _shares(self, x: Floats) -> list[tuple[Curve, Ints]]:
        places = np.searchsorted(self.knots, x, side="right").astype(np.int16)
        order, counts = np.argsort(places, kind="stable"), np.bincount(places)
        return list(zip(self.pieces, np.split(order, np.cumsum(counts)[:-1]), strict=False))
