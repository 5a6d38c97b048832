"""Reduce any number of points to a triangle: T = QR, factored once at the highest order.

For every curve c of any lower order p,

    |Tc - y|^2 = |R[:p, :p] c - z[:p]|^2 + tail[p],

so fitting or scoring then costs p^2, whatever the number of points.
"""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import BLOCK, EPS, Floats, combine, gram, squares, tail_sums
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.record import record
from polyfit_cli.core.reduce.crowded import by_crowds
from polyfit_cli.core.reduce.gram import by_gram
from polyfit_cli.core.reduce.householder import Triangle, by_householder
from polyfit_cli.core.sample import Sample

GRAM = 100.0  # a condition number of T at which its Gram matrix keeps twelve digits


@record
class Reduced:
    r: Floats  # (draws or 1, size, size); rows past the rank are zero
    z: Floats  # (draws, size)
    tail: Floats  # (draws, size + 1): the residual sum of squares left by the first j features
    rows: int
    rank: int

    @cached_property
    def r_inverse(self) -> Floats:
        """The inverse of R's leading rank x rank block. Its leading blocks serve lower orders."""
        return inverse_of(self.r[:, : self.rank, : self.rank])

    @cached_property
    def longer_columns(self) -> Floats | None:
        """The length of each column of T over the first's, or 1 if that is more.

        None if no column is twice as long, which takes x beyond the range or a correlation.
        """
        ratios = np.sqrt(squares(self.r.mT)) / np.abs(self.r[:, :1, 0])
        return np.maximum(ratios, 1.0) if (ratios > 2).any() else None

    def condition(self, size: int) -> float:
        """About the condition number of the first draw's T, whose first column is its longest."""
        entries = self.r_inverse[0, :size, :size].ravel().tolist()
        return math.hypot(*entries) * abs(self.r.item(0))

    def coordinates(self, curves: Floats) -> Floats:
        """Rc for curves of shape (draws, fits, p): their values, in the coordinates of Q."""
        size = curves.shape[-1]
        return combine(curves, self.r[:, :size, :size].mT)

    def rss(self, curves: Floats) -> Floats:
        """The residual sum of squares of curves of shape (draws, ..., p)."""
        size = curves.shape[-1]
        misfit = self.coordinates(curves.reshape(len(curves), -1, size))
        misfit -= self.z[:, None, :size]
        return (squares(misfit) + self.tail[:, size, None]).reshape(curves.shape[:-1])

    def leading(self, size: int) -> Reduced:
        """What reducing only the first `size` features would have given."""
        if size == self.z.shape[1]:
            return self
        r, z, tail = self.r[:, :size, :size], self.z[:, :size], self.tail[:, : size + 1]
        return Reduced(r, z, tail, self.rows, min(self.rank, size))

    def first_draw(self) -> Reduced:
        if len(self.z) == 1:
            return self
        r, z, tail = (a[:1].copy() for a in (self.r, self.z, self.tail))
        return Reduced(r, z, tail, self.rows, self.rank)


def inverse_of(r: Floats) -> Floats:
    """Of each upper triangle."""
    try:
        return np.linalg.inv(r)
    except np.linalg.LinAlgError:
        # Rounding can leave a pivot of exactly 0. A tiny one in its place gives a huge
        # inverse, so the fit is marked inaccurate.
        return np.linalg.inv(r + np.eye(r.shape[-1]) * (r == 0) * EPS * np.abs(r[:, :1, :1]))


def reduce(sample: Sample, space: Space, size: int) -> Reduced:
    """Factor the sample's first `size` features. Memory does not grow with rows x size."""
    rank = sample.rank(space.through_origin, size)
    if sample.correlation:  # whitened features are no longer Chebyshev polynomials
        triangle = by_householder(sample, space, size)
    else:
        triangle = by_gram(sample, space, size) or by_crowds(sample, space, size)
    return from_triangle(triangle, sample.rows, rank)


def reduce_residuals(sample: Sample, space: Space, size: int) -> Reduced:
    """For one y, of which the features explain little, so that y'y - z'z keeps its digits.

    Where T is well conditioned, Cholesky's factor of [T y]'[T y] is then as good, and much faster.
    """
    if sample.rows <= BLOCK:
        t, y = sample.system(space, size)
        both = np.concatenate([t[0], y])
        with suppress(np.linalg.LinAlgError):
            r = np.linalg.cholesky(gram(both), upper=True)[None]
            triangle = r[:, :-1, :-1], r[:, :-1, -1], np.square(r[:, -1, -1])
            if (found := from_triangle(triangle, sample.rows, size)).condition(size) <= GRAM:
                return found
    return reduce(sample, space, size)


def from_triangle(triangle: Triangle, rows: int, rank: int) -> Reduced:
    r, z, outside = triangle
    size = r.shape[-1]
    if rank < size:
        square, short = np.zeros((len(r), size, size)), np.zeros((len(z), size))
        square[:, :rank], short[:, :rank] = r[:, :rank], z[:, :rank]
        r, z, outside = square, short, outside + squares(z[:, rank:])
    return Reduced(r, z, tail_sums(np.concatenate([z * z, outside[:, None]], axis=1)), rows, rank)
