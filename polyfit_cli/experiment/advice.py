"""Warnings: each status that is not optimal, and a grid that is too narrow, with the remedy."""

import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.status import OPTIMAL_GAP, Status
from polyfit_cli.experiment.grid import Grid
from polyfit_cli.experiment.job import Job
from polyfit_cli.results.gallery import Cell
from polyfit_cli.results.results import describe
from polyfit_cli.spec.model import AXES, Spec


def advise(job: Job, grid: Grid, saved: Cell | None) -> list[str]:
    spec = job.spec
    worst = grid.columns["status"].max(axis=-1)
    if job.mine:
        worst[..., -1] = Status.optimal  # it gets a verdict of its own
    direct = np.array([solver.name == "direct" for solver in spec.solver])
    warnings = []
    for status in map(Status, np.unique(worst[worst > Status.optimal])):
        having = worst == status
        # `direct` and `normal` are inaccurate for different reasons.
        groups = (having & direct, having & ~direct) if status == Status.inaccurate else (having,)
        warnings += [_explain(spec, grid, status, np.argwhere(g)) for g in groups if g.any()]
    if warnings and saved and worst[saved] == Status.optimal and spec.from_file:
        warnings[-1] += " The selected fit is not affected."
    if job.mine and not any(spec.lambda_):
        warnings.append(
            "Lambda is 0, so your penalty was not tested. Add `lambda=0.01` to test it."
        )
    unscored = (worst > Status.min_norm) & ~direct
    if spec.select in ("loo", "evidence") and spec.shape[3] * spec.shape[4] > 1 and unscored.any():
        warnings.append(
            f"`{spec.score}` exists only at the optimum, so {unscored.sum():,} of {worst.size:,} "
            "cells could not be selected. Use `select: kfold`, or the solver `direct`."
        )
    if saved:
        return warnings + _edges(job, grid, saved)
    if (worst < Status.inaccurate).any():
        return [
            *warnings,
            (
                f"No model was selected: `{spec.score}` is undefined for every fit. Try lower "
                "orders, more points, or another `select`."
            ),
        ]
    return [*warnings, "No model was selected, because no solver gave a usable fit."]


def _explain(spec: Spec, grid: Grid, status: Status, cells: np.ndarray) -> str:
    example = tuple(cells[0].tolist())
    names = [name for name, length in zip(AXES, spec.shape, strict=True) if length > 1]
    where = describe(spec, example, names or ["order", "solver"])
    where = where if len(cells) == 1 else f"{len(cells):,} cells, such as {where}"
    gap, solver = np.fmax.reduce(grid.columns["gap"][example]), spec.solver[example[5]]
    if status == Status.min_norm:
        text = (
            "lambda is 0 and there are more weights than distinct x, so this is the fit of "
            "smallest norm. A lower order or a lambda above 0 makes the fit unique."
        )
    elif status == Status.stopped_early:
        text = (
            f"the solver stopped at a gap of {gap:.2g}, and the optimum means {OPTIMAL_GAP:g}. "
            "Use `stop: gap` with the default `tol`; if you did, rounding stalled it, so try "
            "`basis: chebyshev`."
        )
    elif status == Status.max_iter and "batch_size" in solver.method.settings:
        text = (
            f"the iterations ran out at a gap of {gap:.2g}. The noise of small batches keeps it "
            "from the optimum: raise `batch_size`, or lower `step` and raise `max_iter`."
        )
    elif status == Status.max_iter:
        text = (
            f"the iterations ran out at a gap of {gap:.2g}. To reach the optimum, raise `max_iter` "
            "or lambda, or use `basis: chebyshev` or the solver `pcg`."
        )
    elif status == Status.diverged:
        limit = grid.stable_step[tuple(cells.T)].min()
        text = "the numbers overflowed. Use `basis: scaled`, or a smaller `step`."
        if 0 < limit < np.inf:
            text = (
                f"the step is too large. The largest stable step is {limit:.3g}; set `step` below "
                f"it, or leave it out."
            )
    elif solver.name == "direct":
        text = (
            "rounding may have spoiled the fit there, as the points barely determine it. Lower "
            "the order, add points, or raise lambda."
        )
    else:
        text = "inverting X'X lost too many digits to reach the optimum. Use the solver `direct`."
    return f"{status.name} ({where}): {text}"


def _edges(job: Job, grid: Grid, saved: Cell) -> list[str]:
    """Warn where most draws choose the end of a grid that could go further."""
    spec, (n, s, b, _, _, v) = job.spec, saved
    chosen = grid.choices[n, s, b, v]
    i, j = np.divmod(chosen[chosen >= 0], len(spec.lambda_))
    orders, lambdas = np.array(spec.order), np.array(spec.lambda_)
    warnings = []
    if spec.from_file and spec.sample_size == (2,) and len(orders) > 1:
        warnings.append(
            "Two rows cannot tell a line from noise. For the line through them, give `order=1`."
        )
    if len(orders) > 1 and (orders[i] == orders.max()).mean() > 0.5 and orders.max() < limits.ORDER:
        rank = grid.first[n, s].sample.rank(job.space.through_origin, job.top + 1)
        if rank > job.top or lambdas.any():
            wider = min(
                orders.max() + 5, limits.ORDER, max(spec.sample_size[n] - 1, orders.max() + 1)
            )
            warnings.append(
                f"The best order, {orders.max()}, is the last one tried. Widen the grid, as in "
                f"`order={orders.min()}..{wider}`."
            )
    for end, word in ((lambdas.min(), "smallest"), (lambdas.max(), "largest")):
        if len(lambdas) > 1 and end > 0 and (lambdas[j] == end).mean() > 0.5:
            warnings.append(f"The best lambda, {end:.3g}, is the {word} one tried. Widen the grid.")
    return warnings
