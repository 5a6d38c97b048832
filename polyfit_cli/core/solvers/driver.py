"""Run any iterative method: stop each fit, judge it and keep its history.

A method only yields iterates. They are collected into runs of up to a thousand, and each run is
judged in one array operation, so that the stopping rule adds almost nothing to a step.
"""

from collections.abc import Sequence
from dataclasses import field, replace
from itertools import islice
from time import perf_counter
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints
from polyfit_cli.core.fits import History
from polyfit_cli.core.record import record
from polyfit_cli.core.solvers.method import Bound, Method, Settings
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.core.status import Status

FLOOR_GAP = 1e-30  # the square of the rounding error: no method gets nearer
BLOWN_UP_GAP = 1e12
# The iterations that a history keeps: the first 50, and then 20 in each decade.
MARKS = np.unique(np.concatenate([np.arange(50), np.logspace(0, 9, 181).round()])).astype(np.int64)


@record
class Ending:
    """Where the fits of one order ended. Arrays are (draws, lambdas)."""

    weights: Floats
    status: Ints  # why each ended, before its gap is taken into account
    iterations: Floats
    seconds: Floats
    stable_step: Floats
    histories: list[History] = field(default_factory=list)


class Run(NamedTuple):
    """Iterates in order. The first is the last of the run before."""

    iteration: Ints
    weights: Floats
    excess: Floats
    seconds: Floats  # in steps of the whole batch, until the pace is known


def descend(p: Problem, method: Method, settings: Settings, budgets: Sequence[int]) -> list[Ending]:
    """One descent, and where it stood at each of the increasing values of max_iter."""
    shape = p.best_loss.shape
    limit = method.stable_step(p, settings)[..., 0] if method.stable_step else np.inf
    unstable = np.full(shape, (settings.step or 0.0) >= limit)
    going = np.full(shape, Status.max_iter)
    now = Ending(
        p.start(settings.start), going, np.zeros(shape), np.zeros(shape), np.full(shape, limit)
    )
    run = Run(np.zeros(1, np.int64), now.weights[None], p.excess(now.weights[None]), np.zeros(1))
    runs, endings = [_first_draw(run, 0)], []
    pace, first_gap = np.inf, p.gap(run.excess[0])
    assert method.iterates
    steps = method.iterates(p, settings)
    longest = min(1024, max(4, 2**16 // now.weights.size))

    for budget in budgets:
        while (done := int(run.iteration[-1])) < budget and (active := now.status == going).any():
            count = min(budget - done, max(4, done // 4), longest)
            iterates = [run.weights[-1]]
            # The time is that of the fastest steps, which no start-up or other load has slowed.
            for timed in [count] if done else [1] * count:
                started = perf_counter()
                iterates.extend(islice(steps, timed))
                pace = min(pace, (perf_counter() - started) / timed)
            w, share = np.array(iterates), 1 / active.sum()
            iteration = np.arange(done, done + count + 1)
            if method.descends and settings.stop == "gap" and not unstable.any():
                iteration, w = _shortened(p, settings, iteration, w, run.excess[-1], active)
            run = Run(iteration, w, p.excess(w), run.seconds[-1] + share * (iteration - done))
            now = _advance(now, run, active, *_stops(p, method, settings, run, unstable))
            runs.append(_first_draw(run, 1))
        excess = p.excess(now.weights[None])[0]
        status = np.where(
            unstable & (p.gap(excess) > np.maximum(first_gap, 1)), Status.diverged, now.status
        )
        histories = _histories(p, now, excess, runs, pace)
        if method.bound:
            histories = _with_bounds(p, method.bound, settings, histories)
        endings.append(replace(now, status=status, seconds=pace * now.seconds, histories=histories))
    return endings


def _shortened(
    p: Problem, settings: Settings, iteration: Ints, w: Floats, start: Floats, active: Bools
) -> tuple[Ints, Floats]:
    """Drop the iterates that need no check, and keep those of the history.

    If E only falls and the last iterate has not reached `tol`, no earlier one has either.
    """
    end = p.excess(w[-1:])[0]
    if ((p.gap(end) > max(settings.tol, FLOOR_GAP)) & (end < start))[active].all():
        kept = MARKS[np.searchsorted(MARKS, iteration)] == iteration
        kept[[0, -1]] = True
        return iteration[kept], w[kept]
    return iteration, w


def _stops(
    p: Problem, method: Method, settings: Settings, run: Run, unstable: Bools
) -> tuple[Bools, Bools]:
    """At which iterates each fit should stop, and at which it has blown up."""
    gap = p.gap(run.excess)
    stop = gap <= (max(settings.tol, FLOOR_GAP) if settings.stop == "gap" else FLOOR_GAP)
    if settings.stop == "loss":
        stop[1:] |= abs(np.diff(run.excess, axis=0)) < settings.tol
    elif settings.stop == "gradient":
        stop |= p.steepness(run.weights) < settings.tol
    stop[-1] |= (run.weights[-1] == run.weights[0]).all(axis=-1)  # the steps round to nothing

    # A method that cannot diverge has reached its rounding floor when it gets worse, or
    # divides 0 by 0. It stops at the iterate before.
    if method.descends:
        stop[:-1] |= ~(gap[1:] <= 2 * np.fmin.accumulate(gap[:-1])) & ~unstable
    else:
        stop[:-1] |= ~np.isfinite(gap[1:]) & (gap[:-1] < 1) & ~unstable
    return stop, ~(gap <= np.where(unstable, BLOWN_UP_GAP, 1e300))


def _advance(now: Ending, run: Run, active: Bools, stop: Bools, blown_up: Bools) -> Ending:
    """Move each active fit to the iterate where it ends, or else to the last of the run."""
    ends = stop | blown_up
    ended = ends.any(axis=0)
    index = np.where(ended, ends.argmax(axis=0), len(ends) - 1)
    at = (index, *np.indices(index.shape, sparse=True))
    reason = np.where(blown_up[at], Status.diverged, Status.stopped_early)
    return replace(
        now,
        weights=np.where(active[..., None], run.weights[at], now.weights),
        status=np.where(active & ended, reason, now.status),
        iterations=np.where(active, run.iteration[index], now.iterations),
        seconds=np.where(active, run.seconds[index], now.seconds),
    )


def _first_draw(run: Run, skip: int) -> Run:
    first, last = np.searchsorted(MARKS, [run.iteration[0] + skip, run.iteration[-1] + 1])
    keep = np.searchsorted(run.iteration, MARKS[first:last])
    return Run(
        run.iteration[keep], run.weights[keep, 0, :, :2], run.excess[keep, 0], run.seconds[keep]
    )


def _histories(
    p: Problem, now: Ending, excess: Floats, runs: list[Run], pace: float
) -> list[History]:
    marks = Run(*(np.concatenate(column) for column in zip(*runs, strict=True)))
    histories = []
    for j, last in enumerate(now.iterations[0]):
        before = marks.iteration < last
        above = np.append(marks.excess[before, j], excess[0, j])
        histories.append(
            History(
                iteration=np.append(marks.iteration[before], int(last)),
                seconds=pace * np.append(marks.seconds[before], now.seconds[0, j]),
                loss=p.best_loss[0, j] + above,
                least_loss=float(p.best_loss[0, j]),
                gap=above / p.unit[0, j],
                bound=np.nan * above,
                weights=np.vstack([marks.weights[before, j], now.weights[0, j, :2]]),
            )
        )
    return histories


def _with_bounds(
    p: Problem, bound: Bound, settings: Settings, histories: list[History]
) -> list[History]:
    k = np.unique(np.concatenate([history.iteration for history in histories]))
    shares = bound(p, settings, k[:, None, None, None].astype(np.float64))[:, 0, :, 0]
    return [
        one._replace(bound=one.gap[0] * shares[np.searchsorted(k, one.iteration), j])
        for j, one in enumerate(histories)
    ]
