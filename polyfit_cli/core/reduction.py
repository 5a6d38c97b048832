"""Reduce any number of points to a triangle: T = QR, factored once at the highest order.

For every curve c of any lower order p,

    |Tc - y|^2 = |R[:p, :p] c - z[:p]|^2 + tail[p],

so fitting or scoring then costs p^2, whatever the number of points.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import EPS, Floats, blocks, squares, tail_sums
from polyfit_cli.core.features import Features
from polyfit_cli.core.sample import BLOCK, Sample

Triangle = tuple[Floats, Floats, Floats]  # R, z, and the squared length of y outside the span of Q


@dataclass(frozen=True)
class Reduced:
    r: Floats  # (draws or 1, size, size); rows past the rank are zero
    z: Floats  # (draws, size)
    tail: Floats  # (draws, size + 1): the residual sum of squares left by the first j features
    rows: int
    rank: int

    @cached_property
    def r_inverse(self) -> Floats:
        """The inverse of R's leading rank x rank block. Its leading blocks serve lower orders."""
        r = self.r[:, : self.rank, : self.rank]
        # Where rounding has left an exact zero, a tiny pivot lets the error estimate say so.
        pivots = np.eye(self.rank) * (r == 0) * EPS * np.abs(r[:, :1, :1])
        return np.linalg.inv(r + pivots).astype(np.float64, copy=False)

    def coordinates(self, curves: Floats) -> Floats:
        """Rc for curves of shape (draws, ..., size): their values, in the coordinates of Q."""
        flat = curves.reshape(len(curves), -1, curves.shape[-1])
        return (flat @ self.r.mT).reshape(curves.shape)

    def rss(self, curves: Floats) -> Floats:
        """The residual sum of squares of curves of shape (draws, orders, lambdas, size)."""
        misfit = self.coordinates(curves)
        misfit -= self.z[:, None, None]
        return squares(misfit) + self.tail[:, -1, None, None]

    def first_draw(self) -> "Reduced":
        if len(self.z) == 1:
            return self
        r, z, tail = (a[:1].copy() for a in (self.r, self.z, self.tail))
        return Reduced(r, z, tail, self.rows, self.rank)


def reduce(sample: Sample, features: Features, size: int) -> Reduced:
    """Factor the sample's first `size` features. Memory does not grow with rows x size."""
    rank = sample.rank(features.through_origin, size)
    r, z, outside = _householder_by_blocks(sample, features, size)
    square, short = np.zeros((len(r), size, size)), np.zeros((len(z), size))
    square[:, :rank], short[:, :rank] = r[:, :rank], z[:, :rank]
    outside = outside + squares(z[:, rank:])
    tail = tail_sums(np.concatenate([short**2, outside[:, None]], axis=1))
    return Reduced(square, short, tail, sample.rows, rank)


def _householder(t: Floats, y: Floats) -> Triangle:
    q, r = np.linalg.qr(t.mT)
    z = np.vecmat(y, q)
    return r, z, squares(y - np.matvec(q, z)) * (q.shape[1] > q.shape[2])


def _householder_by_blocks(sample: Sample, features: Features, size: int) -> Triangle:
    """Each block leaves a triangle; two stacked triangles are reduced to one in the same way."""
    first, *others = blocks(sample.rows, BLOCK)
    r, z, outside = _householder(*sample.take(first).system(features, size))
    for rows in others:
        r_block, z_block, outside_block = _householder(*sample.take(rows).system(features, size))
        r, z, gained = _householder(np.hstack([r, r_block]).mT, np.hstack([z, z_block]))
        outside = outside + outside_block + gained
    return r, z, outside
