"""The verdict on a user's own solver."""

import numpy as np

from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.core.status import OPTIMAL_GAP, Status
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.cell import Cell
from polyfit_cli.study.grid import Grid
from polyfit_cli.study.mine.function import UserFunction
from polyfit_cli.study.mine.mistakes import likely_cause


def judge(spec: Spec, grid: Grid) -> str | None:
    """Why the last solver of the spec is not optimal, or None if it is."""
    if isinstance(function := spec.solver[-1].function, UserFunction) and function.fault:
        return function.fault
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
    text = f"Your solver is not optimal at {spec.axes.describe(cell, ['order', 'lambda'])}: "
    if np.isfinite(gaps.max()):
        text += f"its gap is {gaps.max():.2g}, and the optimum means {OPTIMAL_GAP:g} or less."
    else:
        text += "its weights are not finite."
    solution = grid.first[cell.points].solution(cell.candidate)
    p = Problem(solution.design, 0)
    cause = None if repeat else likely_cause(p, solution.weights[: p.size])
    advice = "It should minimise 1/2 |Xw - y|^2 + 1/2 lam |w|^2."
    return f"{text} Likely cause: {cause}." if cause else f"{text} {advice}"
