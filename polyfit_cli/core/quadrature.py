"""Sums over very many points in order of x, from a few nodes in each bin.

Across a narrow bin, a smooth function is a short polynomial, which its values at the nodes fix.
So its sum against 1, e or e^2, where e is each point's miss of a reference curve, is a weighted
sum of those values. One pass over the points finds the weights, for any number of functions.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebpts1

from polyfit_cli.core.arrays import Bools, Floats, blocks
from polyfit_cli.core.bins import binned
from polyfit_cli.core.memo import memo
from polyfit_cli.core.passes import in_threads
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.sample import Sample

NODES = 6
BINS = 32  # at a time

_STANDARD, _PLACES = Space(-1.0, 1.0), np.asarray(chebpts1(NODES), np.float64)
TO_SERIES = np.linalg.inv(_STANDARD.matrix(_PLACES, NODES))  # from values at a bin's nodes
_TO_POWERS = np.linalg.inv(np.vander(_PLACES, increasing=True).T)


class Rule(NamedTuple):
    reference: Floats  # its Chebyshev coefficients
    nodes: (
        Floats  # (bins, NODES), from the centre of the range: beside a timestamp they would round
    )
    heights: Floats  # of the reference at the nodes
    weights: Floats  # (3, bins, NODES): against 1, e and e^2


def known_rule(sample: Sample, space: Space) -> Rule | None:
    found: Rule | None = memo(sample).get(("rule", space))
    return found


def new_rule(sample: Sample, space: Space, reference: Floats) -> Rule:
    """For one draw of points of equal weight."""
    x, y = binned(sample.x[0]), binned(sample.y[0])
    first, half = x[:, :1], (x[:, -1:] - x[:, :1]) / 2
    nodes, unit = (first - space.centre) + half * (1 + _PLACES), np.where(half, half, 1.0)
    heights = np.vecmat(reference, features(space, nodes, len(reference)))

    def moments(some: slice) -> Floats:
        """Powers take half the work of Chebyshev polynomials, and so few lose nothing."""
        rows = np.empty((2 + NODES, *x[some].shape))  # e^2, e, and the powers of t
        square, e, ones, t = rows[:4]
        np.subtract(x[some], first[some], out=t)
        t /= unit[some]
        t -= 1
        ones[:] = 1.0
        for j in range(4, len(rows)):
            np.multiply(rows[j - 1], t, out=rows[j])
        # Apart from the rest, a large offset of y costs e no digits.
        powers, base = rows[2:].swapaxes(0, 1), heights[some, :1]
        np.subtract(y[some], base, out=e)
        e -= np.vecmat((heights[some] - base) @ _TO_POWERS, powers)
        np.square(e, out=square)
        # All at once, as NumPy lets go of the interpreter only for more than 500 sums.
        return np.vecdot(powers, rows[2::-1, :, None])

    found = np.hstack(list(in_threads(moments, blocks(len(x), BINS), at_a_time=4)))
    rule = memo(sample)["rule", space] = Rule(reference, nodes, heights, found @ _TO_POWERS.T)
    return rule


def features(space: Space, nodes: Floats, size: int) -> Floats:
    """T transposed."""
    factor = (space.centre + nodes) / space.unit if space.through_origin else None
    return Space(-space.half, space.half).matrix(nodes, size, factor)


def outside(sample: Sample, bins: Bools) -> Sample:
    """The points that are in none of these bins."""
    size = binned(sample.x[0]).shape[1]
    left = np.add.outer(size * np.flatnonzero(~bins), np.arange(size))
    return sample.take(np.append(left, np.arange(size * len(bins), sample.rows)))
