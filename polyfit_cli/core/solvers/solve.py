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
    design = problems[0].design
    weights, chebyshev = np.zeros((2, *design.shape, design.basis.size))
    (gap, penalty), status = np.empty((2, *design.shape)), np.empty(design.shape, np.int64)
    for p, ending in zip(problems, endings, strict=True):
        w = np.where((ending.status == Status.diverged)[..., None], np.nan, ending.weights)
        weights[:, p.row, :, : p.size], chebyshev[:, p.row, :, : p.size] = w, w @ p.k.T
        gap[:, p.row], penalty[:, p.row] = p.gap(p.excess(w[None])[0]), p.penalty(w)
        status[:, p.row] = np.where(gap[:, p.row] <= OPTIMAL_GAP, _earned(p, w), ending.status)
    rss = design.reduced.rss(chebyshev)
    return Solved(
        weights=weights,
        chebyshev=chebyshev,
        status=status,
        loss=rss / 2 + penalty,
        rss=rss,
        dof=np.where(status <= Status.min_norm, problems[0].optimum.dof, np.nan),
        gap=gap,
        iterations=np.stack([ending.iterations for ending in endings], axis=1),
        seconds=np.stack([ending.seconds for ending in endings], axis=1),
        stable_step=np.stack([ending.stable_step for ending in endings], axis=1),
        histories={
            (i, j): history
            for i, ending in enumerate(endings)
            for j, history in enumerate(ending.histories)
        },
    )


def _earned(p: Problem, w: Floats) -> Ints:
    """Of the many optima of an undetermined fit, only the shortest is `min_norm`."""
    penalized = p.design.basis.penalized[: p.size]
    shortest = squares(w * penalized) <= 1.001 * squares(p.best * penalized)
    return np.where(p.design.ridge.undetermined[p.row] & shortest, Status.min_norm, Status.optimal)
