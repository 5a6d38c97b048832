"""The verdict on a user's own solver."""

import numpy as np

from polyfit_cli.core.solvers.mistakes import likely_cause
from polyfit_cli.core.status import OPTIMAL_GAP, Status
from polyfit_cli.experiment.chosen import problem_at
from polyfit_cli.experiment.grid import Grid
from polyfit_cli.experiment.job import Job
from polyfit_cli.results.results import describe


def judge(job: Job, grid: Grid) -> str | None:
    """Why the last solver of the spec is not optimal, or None if it is."""
    wrong = grid.columns["status"][..., -1, :] > Status.min_norm
    if not wrong.any():
        return None
    gaps = np.where(wrong, np.nan_to_num(grid.columns["gap"][..., -1, :], nan=np.inf), -1)
    # Weights are kept for the first draw only, so look there if it went wrong there.
    gaps = gaps[..., :1] if wrong[..., 0].any() else gaps
    *at, repeat = map(int, np.unravel_index(gaps.argmax(), gaps.shape))
    cell = (*at, len(job.spec.solver) - 1)
    text = f"Your solver is not optimal at {describe(job.spec, cell, ['order', 'lambda'])}: "
    if np.isfinite(gaps.max()):
        text += f"its gap is {gaps.max():.2g}, and the optimum means {OPTIMAL_GAP:g} or less."
    else:
        text += "its weights are not finite."
    p = problem_at(job, grid, cell)
    weights = grid.first[cell[0], cell[1]].weights[cell[2:]][: p.size]
    cause = None if repeat else likely_cause(p, weights)
    advice = "It should minimise 1/2 |Xw - y|^2 + 1/2 lam |w|^2."
    return f"{text} Likely cause: {cause}." if cause else f"{text} {advice}"
