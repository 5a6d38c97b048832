"""The least-squares spline with known knots, by QR of all the rows, and its covariance."""

from itertools import pairwise

import numpy as np
from scipy.linalg import solve_triangular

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
        whole = _upper(np.column_stack([self._design(self._basis), triangles[:, :, -1].ravel()]))
        self.rss = float(whole[-1, -1] ** 2)
        self._series: Floats = self._basis @ solve_triangular(whole[:-1, :-1], whole[:-1, -1])
        self._series[:, 0] += level

    def curve(self, noise: float, placed: bool) -> Piecewise:
        """With `placed`, the knots are parameters too, each known beforehand to its reach.

        That bound keeps the errors finite where the points say nothing about a knot.
        """
        functions, size = self._basis, self._basis.shape[2]
        if placed:
            slopes = knot_slopes(self._edges, self._basis, self._series)
            functions = np.concatenate([functions, slopes], axis=2)
        bounds = (noise or 1.0) * np.eye(functions.shape[2])[size:]
        triangle = _upper(np.vstack([self._design(functions), bounds]))
        factors = functions @ solve_triangular(triangle, noise * np.eye(len(triangle)))
        parts = zip(self._spaces, self._series, factors, strict=True)
        return Piecewise(tuple(Curve(space, c, factor.T.copy()) for space, c, factor in parts))

    def _design(self, functions: Floats) -> Floats:
        return (self._triangles @ functions).reshape(-1, functions.shape[2])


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
    return np.asarray(np.linalg.qr(matrix, mode="r"))
