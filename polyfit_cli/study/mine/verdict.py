"""The verdict on a user's own solver."""

import numpy as np

from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.core.status import Status
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.cell import Cell
from polyfit_cli.study.grid import Grid
from polyfit_cli.study.mine.exercises import exercises
from polyfit_cli.study.mine.function import UserFunction
from polyfit_cli.study.mine.mistakes import known_mistake, shortfall


def judge(spec: Spec, grid: Grid) -> str | None:
    """Why the last solver of the spec is not optimal, or None if it is."""
    function = spec.solver[-1].function
    assert isinstance(function, UserFunction)
    if fault := function.fault or _on_spec(spec, grid):
        return fault
    # With lambda 0 the function need have no penalty, and a warning says that none was tested.
    return _on_exercises(function, grid) if any(spec.lambda_) else None


def _on_spec(spec: Spec, grid: Grid) -> str | None:
    own = Cell(solver=len(spec.solver) - 1)
    everywhere = own.across("sample_size", "sigma", "basis", "order", "lambda")
    wrong = grid.columns["status"][everywhere] > Status.min_norm
    if not wrong.any():
        return None
    gaps = np.where(wrong, np.nan_to_num(grid.columns["gap"][everywhere], nan=np.inf), -1)
    # Weights are kept for the first draw only, so look there if it went wrong there.
    gaps = gaps[..., :1] if wrong[..., 0].any() else gaps
    *worst, repeat = map(int, np.unravel_index(gaps.argmax(), gaps.shape))
    cell = Cell(*worst)._replace(solver=own.solver)
    solution = grid.first[cell.points].solution(cell.candidate)
    p = Problem(solution.design, 0)
    text = shortfall(gaps.max(), p, None if repeat else solution.weights[: p.size])
    return f"Your solver is not optimal at {spec.axes.describe(cell, ['order', 'lambda'])}: {text}"


def _on_exercises(function: UserFunction, grid: Grid) -> str | None:
    excused = []
    for exercise in exercises():
        opening = f"Your solver fails on another problem ({exercise.name}):"
        if (w := function(*exercise.arguments())) is None:
            return f"{opening} {function.fault}"
        p, fault = exercise.problem, exercise.fault(w)
        # A step size and a count of steps that suit the spec need not suit a harder problem.
        if fault and (known_mistake(p, w) or not _harder(p, grid)):
            return f"{opening} {fault}"
        if fault:
            excused.append(exercise.name)
    if excused:
        function.excuse = (
            f"Your solver misses the optimum on {len(excused)} of {len(exercises())} other "
            f"problems (first on {excused[0]}). That is excused here, as a descent may need a "
            "smaller step or more steps there, but `polyfit grade` would fail it."
        )
    return None


def _harder(p: Problem, grid: Grid) -> bool:
    """Whether p's curvature, which sets a descent's pace, leaves the range of the spec's."""
    bests = [first.best for first in grid.first.values() if first.best]
    hessians = [np.nan_to_num(Problem(best.design, 0).hessian[0, 0]) for best in bests]
    met = [value for hessian in hessians for value in np.linalg.eigvalsh(hessian)]
    least, *_, most = np.linalg.eigvalsh(p.hessian[0, 0])
    return not met or bool(least < min(met) or most > max(met))
