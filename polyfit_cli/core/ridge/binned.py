"""The leave-one-out error of very many points, from one pass for all orders and lambdas.

    PRESS = RSS + the sum of g r^2,  where g = 1 / (1 - h)^2 - 1 is tiny, and smooth in x.

Let e be a point's miss of a close fit, and d how far another fit is below that one, so that
r = e + d. Then g, g d and g d^2 are summed against e^2, e and 1 by quadrature. A bin across which
g is not smooth enough for that is summed point by point.
"""

import numpy as np

from polyfit_cli.core.arrays import Floats, blocks
from polyfit_cli.core.passes import each_block
from polyfit_cli.core.quadrature import NODES, TO_SERIES, features, known_rule, new_rule, outside
from polyfit_cli.core.ridge.leverage import QRows, where_determined
from polyfit_cli.core.ridge.optimum import Optimum
from polyfit_cli.core.sample import Sample

SMOOTH = 1e-14  # the most that the last term of g's Chebyshev series in a bin may be


def press(sample: Sample, optimum: Optimum) -> Floats:
    """Of one draw of points that have equal weight, and are in order of x."""
    space, size, rank = optimum.basis.space, optimum.basis.size, optimum.reduced.rank
    total, rule = optimum.rss.copy(), known_rule(sample, space)
    if rule is None or len(rule.reference) < size:
        curves = optimum.leading(1)[1].reshape(-1, size)
        rule = new_rule(sample, space, curves[np.nan_to_num(total, nan=np.inf).argmin()])
    block, smooth = max(64, 2**16 // total.size), np.empty(len(rule.nodes), bool)
    for some in blocks(len(smooth), block // NODES):
        t = features(space, rule.nodes[some].reshape(1, -1), rank)
        both = _d_and_g(QRows.of(t, rule.heights[some].reshape(1, -1), optimum), optimum)
        d, g = (values.reshape(*total.shape, -1, NODES) for values in both)
        smooth[some] = (np.abs(g @ TO_SERIES[:, -1]) <= SMOOTH).all(axis=(0, 1, 2))
        ones, firsts, seconds = rule.weights[:, some]
        total += (g * (seconds + d * (2 * firsts + d * ones)))[..., smooth[some], :].sum((-2, -1))
    rest = outside(sample, smooth)

    def of_block(rows: slice) -> Floats:
        r, g = _d_and_g(QRows.of(*rest.take(rows).system(space, rank), optimum), optimum)
        return np.vecdot(g * r, r)

    total += sum(each_block(of_block, rest.rows, block, total.size + size))
    return where_determined(total, optimum)


def _d_and_g(rows: QRows, optimum: Optimum) -> tuple[Floats, Floats]:
    """How far each fit is below each of these points, and its g there."""
    below, slack = np.empty((2, *optimum.shape, rows.y.shape[1]))
    for place, fits in optimum.groups:
        below[place], slack[place] = rows.residuals(fits)
    return below, 1 / np.square(slack) - 1
