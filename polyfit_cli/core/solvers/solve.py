"""Run a named solver over every order, and judge its answers against the optimum."""

from collections.abc import Callable, Sequence
from time import perf_counter

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, squares
from polyfit_cli.core.fits import Solved
from polyfit_cli.core.solvers.driver import Ending, descend
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.core.solvers.solver import Solver
from polyfit_cli.core.solvers.user import by_function
from polyfit_cli.core.status import OPTIMAL_GAP, Status


def solve(solver: Solver, budgets: Sequence[int], problems: Sequence[Problem]) -> list[Solved]:
    """The fits at each of the increasing values of max_iter, all from the same descent."""
    if solver.function:
        by_order = [[by_function(p, solver.function)] for p in problems]
    elif solver.method.formula:
        by_order = [[_by_formula(p, solver.method.formula)] for p in problems]
    else:
        by_order = [descend(p, solver.method, solver.settings, budgets) for p in problems]
    return [_collect(problems, endings) for endings in zip(*by_order, strict=True)]


def _by_formula(p: Problem, formula: Callable[[Problem], Floats]) -> Ending:
    started = perf_counter()
    weights = formula(p)
    ones = np.ones(weights.shape[:2])
    seconds = (perf_counter() - started) / ones.size * ones
    status = np.full(ones.shape, Status.inaccurate)
    return Ending(weights, status, np.nan * ones, seconds, np.inf * ones)


def _collect(problems: Sequence[Problem], endings: Sequence[Ending]) -> Solved:
    optimum = problems[0].optimum
    weights, chebyshev = np.zeros((2, *optimum.shape, optimum.basis.size))
    gap, status = np.empty(optimum.shape), np.empty(optimum.shape, np.int64)
    for p, ending in zip(problems, endings, strict=True):
        w = np.where((ending.status == Status.diverged)[..., None], np.nan, ending.weights)
        weights[:, p.row, :, : p.size], chebyshev[:, p.row, :, : p.size] = w, w @ p.k.T
        gap[:, p.row] = p.gap(p.excess(w[None])[0])
        status[:, p.row] = np.where(gap[:, p.row] <= OPTIMAL_GAP, _earned(p, w), ending.status)
    return Solved(
        weights=weights,
        chebyshev=chebyshev,
        rss=optimum.reduced.rss(chebyshev),
        penalty=optimum.lambdas * squares(weights * optimum.basis.penalized),
        gap=gap,
        status=status,
        iterations=np.stack([ending.iterations for ending in endings], axis=1),
        seconds=np.stack([ending.seconds for ending in endings], axis=1),
        stable_step=np.stack([ending.stable_step for ending in endings], axis=1),
        paths={(i, j): path for i, end in enumerate(endings) for j, path in enumerate(end.paths)},
    )


def _earned(p: Problem, w: Floats) -> Ints:
    """Of the many optima of an undetermined fit, only the shortest is `min_norm`."""
    penalized = p.optimum.basis.penalized[: p.size]
    shortest = squares(w * penalized) <= 1.001 * squares(p.best * penalized)
    return np.where(p.optimum.undetermined[p.row] & shortest, Status.min_norm, Status.optimal)
