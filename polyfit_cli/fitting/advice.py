"""Warnings: each status that is not optimal, and a grid that is too narrow, with the remedy."""

from typing import NamedTuple

import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.status import OPTIMAL_GAP, Status
from polyfit_cli.fitting.axes import AxisValues
from polyfit_cli.fitting.options import Options
from polyfit_cli.fitting.solution import Solution

# A solution, its position on the axes, and the choices of its variant in every draw.
Selected = tuple[Solution, tuple[int, ...], Ints]


class Endings(NamedTuple):
    """The worst over the draws. The last axes are the options'; a study has more before them."""

    status: Floats
    gap: Floats
    stable_step: Floats


def advise(
    options: Options, axes: AxisValues, endings: Endings, selected: Selected | None
) -> list[str]:
    # An automatic fit passes over the orders that it cannot trust, which is no cause for alarm.
    settled = options.automatic and selected and not endings.status[selected[1]]
    x_err = bool(selected and selected[0].dataset.sample.x_err is not None)
    if (settled and len(options.solver) == 1) or not endings.status.any():
        warnings = []
    else:
        warnings = _about_statuses(options, axes, endings, x_err)
    if selected is None:
        if (endings.status < Status.inaccurate).any():
            reason = (
                f": `{options.criterion.column}` is undefined for every fit. Try lower orders, "
                "more points, or another `select`."
            )
        else:
            reason = ", because no solver gave a usable fit."
        return [*warnings, f"No model was selected{reason}"]
    solution, position, choices = selected
    if warnings and endings.status[position] == Status.optimal and solution.dataset.source:
        warnings[-1] += " The selected fit is not affected."
    return warnings + _about_edges(solution, choices)


def _about_statuses(options: Options, axes: AxisValues, endings: Endings, x_err: bool) -> list[str]:
    direct = np.array([[solver.direct] for solver in options.solver])
    own = np.array([[solver.function is not None] for solver in options.solver])
    worst = np.where(own, 0, endings.status).astype(int)  # a user's solver has its own verdict
    warnings = []
    for status in map(Status, np.unique(worst[worst > Status.optimal])):
        having = worst == status
        # `direct` and `normal` are inaccurate for different reasons.
        groups = (having & direct, having & ~direct) if status == Status.inaccurate else (having,)
        warnings += [
            _explain(options, axes, endings, status, np.argwhere(g), x_err)
            for g in groups
            if g.any()
        ]
    unscored = (worst > Status.min_norm) & ~direct
    chooses = len(options.order) * len(options.lambda_) > 1
    if options.criterion.closed_form and chooses and unscored.any():
        warnings.append(
            f"`{options.criterion.column}` exists only at the optimum, so {unscored.sum():,} of "
            f"{worst.size:,} cells could not be selected. Use `select: kfold`, or the solver "
            "`direct`."
        )
    return warnings


def _explain(
    options: Options, axes: AxisValues, endings: Endings, status: Status, cells: Ints, x_err: bool
) -> str:
    example = tuple(cells[0].tolist())
    where = axes.describe(example, axes.varying or ["order", "solver"])
    where = where if len(cells) == 1 else f"{len(cells):,} cells, such as {where}"
    gap, solver = endings.gap[example], options.solver[example[list(axes).index("solver")]]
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
        limit = endings.stable_step[tuple(cells.T)].min()
        text = "the numbers overflowed. Use `basis: scaled`, or a smaller `step`."
        if 0 < limit < np.inf:
            text = (
                f"the step is too large. The largest stable step is {limit:.3g}; set `step` below "
                f"it, or leave it out."
            )
    elif x_err:
        text = (
            "the fit with `x_err` did not converge: the points leave the curve free to grow ever "
            "steeper, or barely determine it. Lower the order, or check `x_err`."
        )
    elif options.monotone:
        text = "the points barely determine a `monotone` curve there. Lower the order."
    elif solver.direct:
        text = (
            "rounding may have spoiled the fit there, as the points barely determine it. Lower "
            "the order, add points, or raise lambda."
        )
    else:
        text = "inverting X'X lost too many digits to reach the optimum. Use the solver `direct`."
    return f"{status.name} ({where}): {text}"


def _about_edges(solution: Solution, choices: Ints) -> list[str]:
    """Warn where most draws choose the end of a grid that could go further."""
    options, sample = solution.options, solution.dataset.sample
    if len(options.order) * len(options.lambda_) == 1:
        return []
    i, j = np.divmod(choices[choices >= 0], len(options.lambda_))
    orders, lambdas = np.array(options.order), np.array(options.lambda_)
    warnings = []
    if solution.dataset.source and sample.rows == 2 and len(orders) > 1:
        warnings.append(
            "Two rows cannot tell a line from noise. For the line through them, give `order=1`."
        )
    # For measured points, the diagnostics first check that a higher order would help.
    at_edge = len(orders) > 1 and (orders[i] == orders.max()).mean() > 0.5
    if at_edge and orders.max() < limits.ORDER and not solution.dataset.source:
        rank = sample.rank(options.through_origin, options.top + 1)
        if rank > options.top or lambdas.any():
            wider = min(orders.max() + 5, limits.ORDER, max(sample.rows - 1, orders.max() + 1))
            warnings.append(
                f"The best order, {orders.max()}, is the last one tried. Widen the grid, as in "
                f"`order={orders.min()}..{wider}`."
            )
    for end, word in ((lambdas.min(), "smallest"), (lambdas.max(), "largest")):
        if len(lambdas) > 1 and end > 0 and (lambdas[j] == end).mean() > 0.5:
            warnings.append(f"The best lambda, {end:.3g}, is the {word} one tried. Widen the grid.")
    return warnings
