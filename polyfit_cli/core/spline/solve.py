"""The least-squares spline with known knots, by QR of all the rows, and its covariance."""

from itertools import pairwise

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dtrtri

from polyfit_cli.core.arrays import BLOCK, Floats, blocks
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.piecewise import Piecewise
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.spline.basis import b_splines, knot_slopes


class Solution:
    def __init__(
        self, x: Floats, y: Floats, y_err: Floats | None, order: int, knots: Floats
    ) -> None:
        self._edges = np.concatenate([x[:1], knots, x[-1:]]).astype(float)
        self._spaces = [Space(float(low), float(high)) for low, high in pairwise(self._edges)]
        self._basis = b_splines(self._edges, order)
        level = float(y[len(y) // 2])
        shares = pairwise([0, *np.searchsorted(x, knots), len(x)])
        triangles = np.array(
            [
                _triangle(
                    space, order, x[a:b], y[a:b] - level, None if y_err is None else y_err[a:b]
                )
                for space, (a, b) in zip(self._spaces, shares, strict=True)
            ]
        )
        self._triangles = triangles[:, :, :-1]
        self._r, z, self.rss = _banded(triangles, self._basis)
        self._series: Floats = self._basis @ solve_triangular(self._r, z)
        self._series[:, 0] += level

    def curve(self, noise: float, placed: bool) -> Piecewise:
        """With `placed`, the knots are parameters too, each known beforehand to its reach.

        That bound keeps the errors finite where the points say nothing about a knot.
        """
        functions, triangle = self._basis, self._r
        if placed:
            slopes = knot_slopes(self._edges, self._basis, self._series)
            functions = np.concatenate([functions, slopes], axis=2)
            design = (self._triangles @ functions).reshape(-1, functions.shape[2])
            bounds = (noise or 1.0) * np.eye(functions.shape[2])[len(triangle) :]
            triangle = _upper(np.vstack([design, bounds]))
        inverse = noise * dtrtri(triangle)[0]
        present = np.abs(functions).sum(axis=1) > 0  # most are 0 in any one piece
        factors = [own[:, at] @ inverse[at] for own, at in zip(functions, present, strict=True)]
        parts = zip(self._spaces, self._series, factors, strict=True)
        return Piecewise(tuple(Curve(space, c, factor.T.copy()) for space, c, factor in parts))


def _banded(triangles: Floats, basis: Floats) -> tuple[Floats, Floats, float]:
    """R, z and the rss of all the pieces, from each one's triangle.

    Piece i meets only the B-splines i to i + order, so once it is in, row i of R is final.
    """
    _, width, size = basis.shape
    r, z, rss = np.zeros((size, size)), np.zeros(size), 0.0
    for i, triangle in enumerate(triangles):
        own = slice(i, i + width)
        so_far = np.column_stack([r[own, own], z[own]])
        added = np.column_stack([triangle[:, :-1] @ basis[i, :, own], triangle[:, -1]])
        both = _upper(np.vstack([so_far, added]))
        r[own, own], z[own] = both[:-1, :-1], both[:-1, -1]
        rss += float(both[-1, -1] ** 2)
    return r, z, rss


def _triangle(space: Space, order: int, x: Floats, y: Floats, y_err: Floats | None) -> Floats:
    """R of one piece's weighted features, with y as a last column."""
    triangle: Floats = np.zeros((order + 2, order + 2))
    for rows in blocks(len(x), BLOCK):
        block = np.vstack([space.matrix(x[rows], order + 1), y[rows]])
        if y_err is not None:
            block /= y_err[rows]
        triangle = _upper(np.hstack([triangle.T, block]).T)
    return triangle


def _upper(matrix: Floats) -> Floats:
    return np.linalg.qr(matrix, mode="r")
