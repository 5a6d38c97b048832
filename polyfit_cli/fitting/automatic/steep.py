"""Tell a stray reading from a steep end or a peak. To drop a true point is the worse mistake."""

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints
from polyfit_cli.fitting.automatic.account import Account
from polyfit_cli.fitting.patterns import likeness, typical

LIFTED = 2.7  # standard deviations towards the suspects, at which a neighbour follows them
PINNED = 0.9  # a leverage at which the curve bends to a point, whatever its y
STIFF_ORDER = 3
NEIGHBOURS = 6


def belongs_to_curve(
    x: Floats, suspects: Ints, distances: Floats, leverage: Floats, rest: Account | None = None
) -> Bools:
    """For each suspect among points in order of x, whether it may be a true feature of the curve.

    Without the `rest`, only the rules that need no account of the other points apply.
    """
    level = np.concatenate([[0], np.cumsum(x[1:] != x[:-1])])
    innocent = np.ones(len(x), bool)
    innocent[suspects] = False
    # A suspect with a sound reading at the same x is contradicted by it.
    sound = np.bincount(level, innocent) > 0
    counted = innocent | ~sound[level]
    height, pull = (
        np.bincount(level[counted], values[counted]) / np.bincount(level[counted])
        for values in (distances, leverage)
    )
    true = sound & (pull > PINNED)  # a reading that the curve bends to contradicts nothing
    runs = np.flatnonzero(np.diff(~sound, prepend=False, append=False)).reshape(-1, 2)
    # A long file may have thousands of lone suspects, and nearly all have calm neighbours.
    calm = np.pad((np.abs(height) < 0.8 * LIFTED) & (pull < PINNED), 1)
    is_lone = (runs[:, 1] - runs[:, 0] == 1) & calm[runs[:, 0]] & calm[runs[:, 1] + 1]
    for first, stop in runs[~is_lone].tolist():
        beside = [k for k in (first - 1, stop) if 0 <= k < len(sound)]
        run = height[first:stop]
        lifts = [float(height[k] * np.sign(run[0 if k < first else -1])) for k in beside]
        if len(beside) == 2 and pull[beside].max() < PINNED:
            true[first:stop] = _is_peak(run, lifts)
        elif max(lifts, default=np.inf) > LIFTED:
            true[first:stop] = True
        elif len(run) > 1:
            true[first:stop] = not _is_stuck(run)
        elif rest:
            at = float(x[np.searchsorted(level, first)])
            true[first] = _is_steep_end(rest, at, run[0], pull[first])
    return np.asarray(true[level[suspects]] | _is_wide_noise(suspects, distances, rest))


def _is_peak(run: Floats, lifts: list[float]) -> bool:
    """Whether it leaves the curve smoothly: its neighbours follow, or it rises from low edges."""
    if sum(lifts) > LIFTED * 1.6 or max(lifts) > LIFTED * 1.4:
        return True
    sizes = np.abs(run)
    low_edges = len(run) > 2 and max(sizes[0], sizes[-1]) < 0.6 * sizes.max()
    return bool(low_edges and (abs(np.sign(run).sum()) == len(run) or likeness(run) > 0.6))


def _is_stuck(run: Floats) -> bool:
    """A few readings that are far off by the same amount, as a logger's mark for an error is."""
    return len(run) <= 3 and bool(np.ptp(run) < 0.1 * np.abs(run).min() > 10)


def _is_wide_noise(suspects: Ints, distances: Floats, rest: Account | None) -> Bools:
    """Whether the noise is just larger there, as the points around it scatter too."""
    width = min(NEIGHBOURS + 1, len(distances))
    first = (suspects - width // 2).clip(0, len(distances) - width)
    around, own = distances[first[:, None] + np.arange(width)], distances[suspects, None]
    # Others that are as far off as it is, or much further, are no sign of noise.
    apart = (np.abs(np.abs(around / own) - 1) < 0.15) | (np.abs(around) > 8 * np.abs(own))
    local = np.sort(np.where(apart, 0.0, np.abs(around)))[:, -3]
    loud = 2.2
    if rest:  # those points also inflate sigma, so they are held against the typical point too
        some = rest.sample.take(slice(None, None, 1 + rest.sample.rows // 2000))
        misses = (some.y[0] - rest.curve(some.x[0])) / (1.0 if some.y_err is None else some.y_err)
        loud = min(loud, 3.5 * typical(misses) / rest.sigma) or loud
    return np.asarray((local > loud) & (np.abs(own[:, 0]) < 25 * local))


def _is_steep_end(rest: Account, x: float, distance: float, leverage: float) -> bool:
    """For one suspect at an end."""
    size = rest.size
    order = size if rest.points.through_origin else size - 1
    if leverage < 0.3:  # the points are so close that its neighbour would have followed it
        return False
    if order > STIFF_ORDER:
        return True
    # A curve that is about to turn steep bends that way already, with a highest term that is weak.
    # A polynomial's highest term is either far above the noise, or tiny beside a gross error.
    z, straight = rest.reduced.z[0, :size] / rest.sigma, size - order + 1
    features = rest.points.space.matrix(np.array([x]), size)[:, 0]
    q = features @ rest.reduced.r_inverse[0, :size, :size]
    bend = z[straight:] @ q[straight:] / np.sqrt(q @ q / leverage * (1 + leverage))
    return bool(order > 1 and abs(z[-1]) < 40 and 0 < distance / bend < 50)
