"""SciPy's B-splines, and a spline's slopes in its knots, as a Chebyshev series in each piece.

`edges` is the lowest x, the knots and the highest x. Series have the shape
(pieces, order + 1, functions).
"""

import math
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev
from scipy.interpolate import BSpline

from polyfit_cli.core.arrays import Floats


def scaled(edges: Floats) -> Floats:
    """In a unit near their range, which is a power of two so that nothing is rounded."""
    return np.ldexp(edges, -math.frexp(edges[-1] - edges[0])[1])


def b_splines(edges: Floats, order: int) -> Floats:
    # Taylor series about each centre use only differences of x, so timestamps keep their digits.
    edges = scaled(edges)
    centre, half = edges[:-1] / 2 + edges[1:] / 2, np.diff(edges)[:, None] / 2
    basis = BSpline.construct_fast(_clamped(edges, order), np.eye(len(half) + order), order)
    taylor = [basis(centre, j) * (half**j / math.factorial(j)) for j in range(order + 1)]
    return _from_powers(order) @ np.stack(taylor, axis=1)


def knot_slopes(edges: Floats, basis: Floats, series: Floats) -> Floats:
    """How the spline `series` changes as each knot moves by its `reach`, up to a spline.

    The slope of a (x - t)+^k in t is -a k (x - t)+^(k-1). Marsden's identity writes that in
    B-splines, and dropping those wholly right of t leaves k terms near the knot.
    """
    edges, order = scaled(edges), basis.shape[1] - 1
    knots = np.arange(len(edges) - 2)
    jumps = np.diff(series[:, -1] * 2.0 ** (order - 1) / (np.diff(edges) / 2) ** order)
    distance = _clamped(edges, order)[knots[:, None] + np.arange(2, 2 * order + 1)]
    distance -= edges[1:-1, None]
    distance[:, order - 1] = 1.0
    marsden = np.zeros((basis.shape[2], len(knots)))
    for j in range(order):
        marsden[knots + 1 + j, knots] = distance[:, j : j + order].prod(axis=1)
    right = np.arange(len(basis))[:, None, None] > knots
    return basis @ (marsden * (-jumps * reach(edges))) * right


def reach(edges: Floats) -> Floats:
    """The scale on which each knot can move: the mean width of its two pieces."""
    return (edges[2:] - edges[:-2]) / 2


def _clamped(edges: Floats, order: int) -> Floats:
    return np.concatenate([np.full(order, edges[0]), edges, np.full(order, edges[-1])])


@cache
def _from_powers(order: int) -> Floats:
    matrix = np.zeros((order + 1, order + 1))
    for j in range(order + 1):
        matrix[: j + 1, j] = chebyshev.poly2cheb(np.eye(j + 1)[j])
    return matrix
