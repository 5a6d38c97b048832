"""The triangle by Householder reflections, which are stable however the points lie.

Blocks of rows are factored apart, and then their triangles together. This is tall-skinny QR
(Demmel, Grigori, Hoemmen and Langou, 2012).
"""

from functools import lru_cache

import numpy as np

from polyfit_cli.core.arrays import BLOCK, Floats, squares
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.sample import Sample

Triangle = tuple[Floats, Floats, Floats]  # R, z, and the squared length of y outside the span of Q


def by_householder(sample: Sample, space: Space, size: int) -> Triangle:
    parts: list[Triangle] = []
    # Half a block, as LAPACK's copy must be in cache too.
    for t, y in sample.systems(space, size, BLOCK // 2):
        parts.append(factor(t, y))
        if len(parts) * size > BLOCK // 2:
            parts = [stacked(parts)]
    return stacked(parts)


def stacked(parts: list[Triangle]) -> Triangle:
    """The triangle of all the points, from the triangles of some."""
    if len(parts) == 1:
        return parts[0]
    rs, zs, outsides = zip(*parts, strict=True)
    r, z, gained = factor(np.hstack(rs).mT, np.hstack(zs))
    return r, z, gained + np.sum(outsides, axis=0)


def factor(t: Floats, y: Floats) -> Triangle:
    size = t.shape[1]
    if len(t) == len(y):  # with y as one more column, Q is never needed
        reflections = np.linalg.qr(np.concatenate([t, y[:, None]], axis=1).mT, mode="raw")[0]
        top = reflections[..., : size + 1].mT
        both = top * _upper(*top.shape[1:])
        outside = both[:, size, size] if t.shape[2] > size else np.zeros(len(y))
        return both[:, :size, :size], both[:, :size, size], outside * outside
    q, r = np.linalg.qr(t.mT)
    z = np.vecmat(y, q)
    return r, z, squares(y - np.matvec(q, z)) * (q.shape[1] > size)


@lru_cache(maxsize=16)
def _upper(height: int, width: int) -> Floats:
    """The mask of np.triu, which takes longer to make than a small matrix does to factor."""
    return np.triu(np.ones((height, width)))
