"""What a study's figures show beyond its tables, computed so that drawing them fits nothing."""

import itertools
import math

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.distributions import two_sided
from polyfit_cli.core.fits import History
from polyfit_cli.core.record import record
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.core.status import Status
from polyfit_cli.data.expression import evaluate
from polyfit_cli.fitting.axes import TUNED
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.fitting.threads import steady_arithmetic
from polyfit_cli.study.cell import Cell, spread
from polyfit_cli.study.results import Study

PANELS = 12


@record
class Panel:
    """One cell's fit to the first draw."""

    cell: Cell
    status: str
    x: Floats
    y: Floats
    curves: Floats  # at FigureData.x: the first draw's, then those of a few more repeats
    band: Floats | None  # half the width of the 95% predictive band, where lambda is a prior
    widened: bool  # to the scatter, which the stated noise does not explain


@record
class Landscape:
    """A loss of two weights: a constant + 1/2 (w - best)' hessian (w - best)."""

    order: int
    best: Floats
    hessian: Floats
    histories: dict[int, History]  # by solver


@record
class FigureData:
    x: Floats
    truth: Floats | None
    panels: list[Panel]
    weights: list[Floats]  # (lambdas, weights) for each objective, through the selected cell
    histories: dict[Cell, dict[int, History]]  # by solver, for each basis and objective
    landscape: Landscape | None
    fans: list[Panel]  # stiff, balanced and flexible, where there are repeats
    curvature: float  # L at the smallest lambda, where max_iter varies


def figure_data(study: Study) -> FigureData:
    spec, focus = study.spec, study.focus
    first = study.first[focus.points]
    x = np.linspace(*first.dataset.domain, max(400, 5 * spec.options.top))
    weights = first.weights[focus.across("lambda", "objective")[2:]][
        ..., : spec.options.sizes[focus.order]
    ]
    variants = itertools.product(range(len(spec.objective)), range(len(spec.basis)))
    descents = [focus._replace(objective=o, basis=b) for o, b in variants]
    with steady_arithmetic(spec.options, min(spec.sample_size)):
        truth, curvature = None, math.nan
        if study.scored_on("true"):
            truth = np.broadcast_to(evaluate(spec.function, x), x.shape)
        if spec.budgets:
            least = focus._replace(lambda_=int(np.argmin(spec.lambda_)))
            curvature = _problem(study, least).curvature.item()
        return FigureData(
            x=x,
            truth=truth,
            panels=[_panel(study, cell, x) for cell in _panel_cells(study)],
            weights=list(weights.swapaxes(0, 1)),
            histories={cell: found for cell in descents if (found := _histories(study, cell))},
            landscape=_landscape(study),
            fans=[_panel(study, cell, x) for cell in _fan_cells(study)],
            curvature=curvature,
        )


def alike_solvers(study: Study) -> list[int]:
    """Those that are optimal everywhere, and so share one panel. The selected one is first."""
    others = tuple(k for k, name in enumerate(study.spec.axes) if name != "solver")
    optimal = np.flatnonzero((study.grid("status") == "optimal").all(axis=others)).tolist()
    return sorted(optimal, key=lambda v: v != study.focus.solver)


def _panel_cells(study: Study) -> list[Cell]:
    """A small grid that spans every axis and passes through the selected cell."""
    choices = [
        list(range(len(values))) if values.dtype == object else np.argsort(values).tolist()
        for values in study.spec.axes.values()
    ]
    alike = alike_solvers(study)
    solver = list(study.spec.axes).index("solver")
    choices[solver] = [v for v in choices[solver] if v not in alike[1:]]
    shape = list(map(len, choices))
    counts = [1] * len(shape)
    for k in sorted(range(len(shape)), key=lambda k: shape[k]) * PANELS:
        if counts[k] < shape[k] and math.prod(counts) // counts[k] * (counts[k] + 1) <= PANELS:
            counts[k] += 1
    positions = map(spread, choices, counts, study.focus, strict=True)
    return [Cell(*position) for position in itertools.product(*positions)]


def _fan_cells(study: Study) -> list[Cell]:
    """The stiffest model, the one with the least bias and variance, and the most flexible."""
    spec, focus = study.spec, study.focus
    if "bias2" not in study.tables["metrics"] or not study.tuned:
        return []
    error = (study.grid("bias2") + study.grid("variance"))[focus.across(*TUNED)]
    balanced = np.unravel_index(np.nan_to_num(error, nan=np.inf).argmin(), error.shape)
    orders, lambdas = np.argsort(spec.order), np.argsort(spec.lambda_)
    stiff = orders[0], lambdas[0 if len(orders) > 1 else -1]
    places = stiff, balanced, (orders[-1], lambdas[0])
    return [focus._replace(order=int(i), lambda_=int(j)) for i, j in places]


def _panel(study: Study, cell: Cell, x: Floats) -> Panel:
    first = study.first[cell.points]
    sample, solution, band = first.dataset.sample, first.solution(cell.candidate), None
    widened = False
    if study.spec.lambda_[cell.lambda_] > 0 and solution.status == Status.optimal:
        found = solution.rough_estimate()
        noise = solution.noise(found)
        band, widened = noise.of_reading(x, *found.curve.with_error(x)), bool(noise.scatter)
        band *= two_sided(0.05, noise.reading_freedom)
    space = first.options.space(first.dataset)
    curves = first.curves[cell.candidate] @ space.matrix(x, first.options.top)
    return Panel(
        cell,
        Status(solution.status).name,
        sample.x[0],
        sample.y[0],
        curves,
        band if band is not None and np.isfinite(band).all() else None,
        widened,
    )


def _histories(study: Study, cell: Cell) -> dict[int, History]:
    kept = study.first[cell.points].histories
    wanted = (cell.candidate._replace(solver=v) for v in range(len(study.spec.solver)))
    return {at.solver: kept[at] for at in wanted if at in kept}


def _problem(study: Study, cell: Cell) -> Problem:
    return Problem(study.first[cell.points].solution(cell.candidate).design, 0)


def _landscape(study: Study) -> Landscape | None:
    sizes = study.spec.options.sizes.tolist()
    if 2 not in sizes:
        return None
    cell = study.focus._replace(order=sizes.index(2))
    if not OBJECTIVES[study.spec.objective[cell.objective]].closed_form:
        return None
    if not (histories := _histories(study, cell)):
        return None
    p = _problem(study, cell)
    if not (np.isfinite([*p.best.flat, *p.hessian.flat]).all() and p.hessian.any()):
        return None
    return Landscape(study.spec.order[cell.order], p.best[0, 0], p.hessian[0, 0], histories)
