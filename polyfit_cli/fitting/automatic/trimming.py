"""Least trimmed squares, whose fit to the best 80% of the points no outlier can pull away.

This is FAST-LTS (Rousseeuw and Van Driessen, 2006): from many starts, fit a subset, take the
points nearest to that fit as the next subset, and repeat.
"""

import math

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, squares

KEPT = 0.8
STARTS = 24
STEPS = 3


def kept_count(rows: int) -> int:
    return math.ceil(KEPT * rows)


def starts(rows: int, size: int, random: np.random.Generator) -> Bools:
    """Subsets of just enough points, one from each slice of x; and of all points but a stretch."""
    picks = (np.arange(size) + random.random((STARTS, size))) * (rows / size)
    few = np.zeros((STARTS, rows), bool)
    np.put_along_axis(few, picks.astype(np.int64), True, axis=1)
    return np.vstack([few, stretches(rows)])


def stretches(rows: int) -> Bools:
    """Subsets that each leave out a run of points, as long as may be trimmed."""
    gap = rows - kept_count(rows)
    offsets = np.arange(rows) - np.linspace(0, rows - gap, 7).round()[:, None]
    return np.asarray((offsets < 0) | (offsets >= gap))


def trimmed(t: Floats, y: Floats, subsets: Bools) -> Bools:
    """The best subset that the starts lead to, for T' of shape (size, points).

    The normal equations are accurate enough to rank the points, and solve all starts at once.
    """
    size, count = len(t), kept_count(len(y))
    products = np.vstack([(t[:, None] * t).reshape(size * size, -1), t * y]).T
    for _ in range(STEPS):
        sums = subsets @ products
        sums[:, : size * size : size + 1] *= 1 + 1e-13  # so that no subset is singular
        sums[:, : size * size : size + 1] += 1e-300
        series = np.linalg.solve(sums[:, :-size].reshape(-1, size, size), sums[:, -size:, None])
        misses = np.nan_to_num(np.square(series[..., 0] @ t - y), nan=np.inf)
        nearest = np.argpartition(misses, count - 1)[:, :count]
        subsets = np.zeros(misses.shape, bool)
        np.put_along_axis(subsets, nearest, True, axis=1)
    return np.asarray(subsets[np.where(subsets, misses, 0).sum(axis=1).argmin()])


def against(t: Floats, y: Floats, subset: Bools) -> tuple[Floats, Floats, float]:
    """Each point's miss of a fit to the subset, its leverage there, and the subset's scatter."""
    size = len(t)
    r = np.asarray(np.linalg.qr(np.vstack([t, y]).T[subset], mode="r"))
    q = np.linalg.solve(r[:size, :size].T + 1e-300 * np.eye(size), t)
    scatter = abs(r[size, size]) / math.sqrt(np.count_nonzero(subset) - size)
    return y - r[:size, size] @ q, squares(np.asarray(q.T, np.float64)), scatter
