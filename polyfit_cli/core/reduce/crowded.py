"""The triangle of very many points that crowd into part of their range, as normal x do.

T'T is then too ill conditioned to use. But over the crowd's own range the points lie evenly
enough, so the crowd is reduced there, and only the few stragglers need reflections.
"""

from dataclasses import replace

import numpy as np
from numpy.polynomial.chebyshev import chebpts1

from polyfit_cli.core.arrays import Floats, blocks
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.gram import by_gram
from polyfit_cli.core.reduce.householder import Triangle, by_householder, stacked
from polyfit_cli.core.sample import Sample

FEWEST = 2**15  # with fewer rows, reflections alone are as fast
PIECE = 2**18  # rows that share one crowd
CROWD = 0.015, 0.985  # the quantiles of x between which the crowd lies


def by_crowds(sample: Sample, space: Space, size: int) -> Triangle:
    if sample.rows < FEWEST or len(sample.x) > 1:
        return by_householder(sample, space, size)
    pieces = blocks(sample.rows, PIECE)
    return stacked([_piece(sample.take(rows), space, size) for rows in pieces])


def _piece(sample: Sample, space: Space, size: int) -> Triangle:
    x = sample.x[0]
    low, high = np.quantile(x[::101], CROWD).tolist()
    own, inside = replace(space, low=low, high=high), (x >= low) & (x <= high)
    if low == high or not (crowd := by_gram(sample.take(inside), own, size)):
        return by_householder(sample, space, size)
    parts = [(crowd[0] @ _rewritten(space, own, size), crowd[1], crowd[2])]
    if not inside.all():
        parts.append(by_householder(sample.take(np.flatnonzero(~inside)), space, size))
    return stacked(parts)


def _rewritten(wide: Space, own: Space, size: int) -> Floats:
    """The change of basis from the whole range to the crowd's, by interpolation at nodes."""
    standard, nodes = Space(-1.0, 1.0), np.asarray(chebpts1(size), np.float64)
    mapped = ((own.centre - wide.centre) + own.half * nodes) / wide.half
    change = np.linalg.solve(standard.matrix(nodes, size).T, standard.matrix(mapped, size).T)
    return np.asarray(np.triu(change) * (own.unit / wide.unit), np.float64)
