"""Tell a stray reading from a steep end or a peak. To drop a true point is the worse mistake."""

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints
from polyfit_cli.fitting.automatic.account import Account
from polyfit_cli.fitting.patterns import likeness

LIFTED = 2.7  # standard deviations towards the suspects, at which a neighbour follows them
PINNED = 0.9  # a leverage at which the curve bends to a point, whatever its y
STIFF_ORDER = 3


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
    true = np.zeros(len(sound), bool)
    edges = np.flatnonzero(np.diff(~sound, prepend=False, append=False))
    for first, stop in edges.reshape(-1, 2).tolist():
        beside = [k for k in (first - 1, stop) if 0 <= k < len(sound)]
        run = height[first:stop]
        lifts = [height[k] * np.sign(run[0 if k < first else -1]) for k in beside]
        if len(beside) == 2 and pull[beside].max() < PINNED:
            true[first:stop] = _is_peak(run, lifts)
        elif len(run) > 1 or max(lifts, default=np.inf) > LIFTED:
            true[first:stop] = True
        elif rest:
            at = float(x[np.searchsorted(level, first)])
            true[first] = _is_steep_end(rest, at, run[0], pull[first])
    return np.asarray(true[level[suspects]])


def _is_peak(run: Floats, lifts: list[float]) -> bool:
    """Whether it leaves the curve smoothly: its neighbours follow, or it rises from low edges."""
    if sum(lifts) > LIFTED * 1.6 or max(lifts) > LIFTED * 1.4:
        return True
    sizes = np.abs(run)
    one_sided = len(run) > 2 and (np.sign(run) == np.sign(run[0])).all()
    return bool(len(run) > 4 and likeness(run) > 0.6) or bool(
        one_sided and max(sizes[0], sizes[-1]) < 0.6 * sizes.max()
    )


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
