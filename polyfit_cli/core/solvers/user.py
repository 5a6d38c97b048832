"""Run a solver that someone else wrote, as a function (X, y, lam) -> weights."""

from collections.abc import Callable
from time import perf_counter

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.core.status import Status
lazy from polyfit_cli.core.solvers.driver import Ending

Function = Callable[[Floats, Floats, float], Floats | None]  # None if it gave no answer


def by_function(p: Problem, function: Function) -> Ending:
    x, y = p.points(slice(None))
    weights, seconds = p.full(np.nan), np.zeros(p.best_loss.shape)
    status = np.full(seconds.shape, Status.inaccurate)
    for draw, j in np.ndindex(seconds.shape):
        design, values, lam = x[draw % len(x)].copy(), y[draw].copy(), float(p.design.lambdas[j])
        # The function penalises every weight, so a free intercept is projected out beforehand.
        free = p.design.basis.free_intercept and lam > 0
        if free:
            ones = design[:, 0]
            means, mean = ones @ design[:, 1:] / (ones @ ones), ones @ values / (ones @ ones)
            design, values = design[:, 1:] - np.outer(ones, means), values - mean * ones
        started = perf_counter()
        w = function(design, values, lam) if design.size else np.empty(0)
        seconds[draw, j] = perf_counter() - started
        if w is not None:
            weights[draw, j] = np.append(mean - means @ w, w) if free else w
            status[draw, j] = Status.inaccurate if np.isfinite(w).all() else Status.diverged
    return Ending(weights, status, np.nan * seconds, seconds, np.full(seconds.shape, np.inf))
