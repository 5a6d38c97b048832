"""The triangle of very many points that crowd into part of their range, as normal x do.

T'T is then too ill conditioned to use. But over the crowd's own range the points lie evenly
enough, so the crowd is reduced there, and only the few stragglers need reflections.
"""

from dataclasses import replace

import numpy as np
from numpy.polynomial.chebyshev import chebpts1

from polyfit_cli.core.arrays import Floats, blocks
from polyfit_cli.core.features import Features
from polyfit_cli.core.gram import by_gram
from polyfit_cli.core.householder import Triangle, by_householder, stacked
from polyfit_cli.core.sample import Sample

FEWEST, PIECE = 2**15, 2**18  # rows
CROWD = 0.015, 0.985  # quantiles of x


def by_crowds(sample: Sample, features: Features, size: int) -> Triangle:
    if sample.rows < FEWEST or len(sample.x) > 1:
        return by_householder(sample, features, size)
    pieces = blocks(sample.rows, PIECE)
    return stacked([_piece(sample.take(rows), features, size) for rows in pieces])


def _piece(sample: Sample, features: Features, size: int) -> Triangle:
    x = sample.x[0]
    low, high = np.quantile(x[::101], CROWD).tolist()
    own, inside = replace(features, low=low, high=high), (x >= low) & (x <= high)
    if low == high or not (crowd := by_gram(sample.take(inside), own, size)):
        return by_householder(sample, features, size)
    parts = [(crowd[0] @ _rewritten(features, own, size), crowd[1], crowd[2])]
    if not inside.all():
        parts.append(by_householder(sample.take(np.flatnonzero(~inside)), features, size))
    return stacked(parts)


def _rewritten(wide: Features, own: Features, size: int) -> Floats:
    """Column j is wide feature j in the crowd's features, found by matching them at nodes."""
    standard, nodes = Features(-1.0, 1.0), np.asarray(chebpts1(size), np.float64)
    mapped = ((own.centre - wide.centre) + own.half * nodes) / wide.half
    change = np.linalg.solve(standard.matrix(nodes, size).T, standard.matrix(mapped, size).T)
    return np.asarray(np.triu(change) * (own.unit / wide.unit), np.float64)
