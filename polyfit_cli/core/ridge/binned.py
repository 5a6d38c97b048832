"""The leave-one-out error of very many points, from one pass for all orders and lambdas.

    PRESS = RSS + the sum of g r^2,  where g = 1 / (1 - h)^2 - 1 is tiny, and smooth in x.

Let e be a point's miss of the closest fit, and d how far another fit is below that one, so that
r = e + d. Across a bin, g, g d and g d^2 are short polynomials. So their sums against e^2, e and 1
follow from their values at a few nodes, by a quadrature rule whose weights all the fits share.
A bin across which g is not that smooth is summed point by point.
"""

import numpy as np
from numpy.polynomial.chebyshev import chebpts1

from polyfit_cli.core.arrays import Floats, blocks
from polyfit_cli.core.bins import binned
from polyfit_cli.core.passes import each_block, in_threads
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.ridge.leverage import QRows, where_determined
from polyfit_cli.core.ridge.optimum import Optimum
from polyfit_cli.core.sample import Sample

NODES = 5
SMOOTH = 1e-14  # the most that the last term of g's Chebyshev series in a bin may be
BINS = 64  # at a time

_STANDARD, _PLACES = Space(-1.0, 1.0), np.asarray(chebpts1(NODES), np.float64)
_TO_SERIES = np.linalg.inv(_STANDARD.matrix(_PLACES, NODES))  # from values at the nodes


def press(sample: Sample, optimum: Optimum) -> Floats:
    """Of one draw of points that have equal weight, and are in order of x."""
    nodes, heights, weights = _rule(binned(sample.x[0]), binned(sample.y[0]), optimum)
    total, smooth = optimum.rss.copy(), np.empty(len(nodes), bool)
    block = max(64, 2**16 // total.size)
    for some in blocks(len(nodes), block // NODES):
        t = _features(optimum.basis.space, nodes[some].reshape(1, -1), optimum.reduced.rank)
        both = _d_and_g(QRows.of(t, heights[some].reshape(1, -1), optimum), optimum)
        d, g = (values.reshape(*total.shape, -1, NODES) for values in both)
        smooth[some] = (np.abs(g @ _TO_SERIES[:, -1]) <= SMOOTH).all(axis=(0, 1, 2))
        ones, firsts, seconds = weights[:, some]
        total += (g * (seconds + d * (2 * firsts + d * ones)))[..., smooth[some], :].sum((-2, -1))
    left = np.ones(sample.rows, bool)
    binned(left)[smooth] = False
    rest = sample.take(left)

    def of_block(rows: slice) -> Floats:
        t, y = rest.take(rows).system(optimum.basis.space, optimum.reduced.rank)
        r, g = _d_and_g(QRows.of(t, y, optimum), optimum)
        return np.asarray(np.vecdot(g * r, r))

    total += sum(each_block(of_block, rest.rows, block, total.size + optimum.basis.size))
    return where_determined(total, optimum)


def _rule(x: Floats, y: Floats, optimum: Optimum) -> tuple[Floats, Floats, Floats]:
    """Each bin's nodes, the closest fit there, and their weights in sums against 1, e and e^2.

    Nodes are measured from the centre of the range: beside a timestamp they would be rounded.
    """
    space, curves = optimum.basis.space, optimum.leading(1)[1].reshape(optimum.rss.size, -1)
    first, half = x[:, :1], (x[:, -1:] - x[:, :1]) / 2
    nodes = (first - space.centre) + half * (1 + _PLACES)
    closest = curves[np.nan_to_num(optimum.rss, nan=np.inf).argmin()]
    heights = np.vecmat(closest, _features(space, nodes, len(closest)))

    def moments(some: slice) -> Floats:
        t = _STANDARD.matrix((x[some] - first[some]) / np.where(half, half, 1.0)[some] - 1, NODES)
        e = y[some] - np.vecmat(heights[some] @ _TO_SERIES, t)
        return np.array([t.sum(axis=-1), np.matvec(t, e), np.matvec(t, e * e)])

    found = np.hstack(list(in_threads(moments, blocks(len(x), BINS), at_a_time=2)))
    return nodes, heights, found @ _TO_SERIES.T


def _features(space: Space, nodes: Floats, size: int) -> Floats:
    factor = (space.centre + nodes) / space.unit if space.through_origin else None
    return Space(-space.half, space.half).matrix(nodes, size, factor)


def _d_and_g(rows: QRows, optimum: Optimum) -> tuple[Floats, Floats]:
    """How far each fit is below each of these points, and its g there."""
    below, slack = np.empty((2, *optimum.shape, rows.y.shape[1]))
    for place, fits in optimum.groups:
        below[place], slack[place] = rows.residuals(fits)
    return below, 1 / np.square(slack) - 1
