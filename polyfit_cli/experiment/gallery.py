"""Choose the fits that the figures show, and evaluate them."""

import itertools
import math

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.fits import History
from polyfit_cli.core.status import Status
from polyfit_cli.experiment.chosen import estimate_at, optimum_at, problem_at
from polyfit_cli.experiment.chunk import FirstDraw
from polyfit_cli.experiment.grid import Grid
from polyfit_cli.experiment.job import Job
from polyfit_cli.results.gallery import Cell, Gallery, Landscape, Panel
from polyfit_cli.results.results import axis_values, spread
from polyfit_cli.spec.expression import evaluate
from polyfit_cli.spec.model import AXES, Spec

PANELS = 12


def gallery(job: Job, grid: Grid, saved: Cell | None) -> Gallery:
    spec, focus = job.spec, saved or (0,) * len(AXES)
    n, s, b, i, j, v = focus
    first, least = grid.first[n, s], int(np.argmin(spec.lambda_))
    x = np.linspace(job.space.low, job.space.high, max(400, 5 * job.top))
    return Gallery(
        x=x,
        truth=None if spec.from_file else np.broadcast_to(evaluate(spec.function, x), x.shape),
        panels=[_panel(job, grid, cell, x) for cell in _panel_cells(spec, focus)],
        weights=first.weights[b, i, :, v, : job.sizes[i]],
        paths=_paths(first, b, i, j),
        landscape=_landscape(job, grid, focus),
        fans=[_panel(job, grid, cell, x) for cell in _fan_cells(spec, grid, focus)],
        curvature=float(problem_at(job, grid, (n, s, b, i, least, v)).curvature.item())
        if spec.budgets
        else math.nan,
    )


def _panel_cells(spec: Spec, focus: Cell) -> list[Cell]:
    """A small grid that spans every axis and passes through the selected cell."""
    counts = [1] * len(AXES)
    for k in sorted(range(len(AXES)), key=lambda k: spec.shape[k]) * PANELS:
        if counts[k] < spec.shape[k] and math.prod(counts) // counts[k] * (counts[k] + 1) <= PANELS:
            counts[k] += 1
    positions = []
    for name, count, through in zip(AXES, counts, focus, strict=True):
        values = axis_values(spec, name)
        ordered = np.arange(len(values)) if values.dtype == object else np.argsort(values)
        positions.append(spread(ordered.tolist(), count, through))
    return list(itertools.product(*positions))


def _fan_cells(spec: Spec, grid: Grid, focus: Cell) -> list[Cell]:
    """The stiffest model, the one with the least bias and variance, and the most flexible."""
    n, s, b, _, _, v = focus
    error = np.nan_to_num((grid.bias2 + grid.variance)[n, s, b, :, :, v], nan=np.inf)
    if spec.repeats == 1 or error.size == 1:
        return []
    orders, lambdas = np.argsort(spec.order), np.argsort(spec.lambda_)
    stiff = orders[0], lambdas[0 if len(orders) > 1 else -1]
    places = stiff, np.unravel_index(error.argmin(), error.shape), (orders[-1], lambdas[0])
    return [(n, s, b, int(i), int(j), v) for i, j in places]


def _panel(job: Job, grid: Grid, cell: Cell, x: Floats) -> Panel:
    first = grid.first[cell[0], cell[1]]
    status, band = Status(first.status[cell[2:]]), None
    if job.spec.lambda_[cell[4]] > 0 and status == Status.optimal:
        found = estimate_at(job, grid, cell, optimum_at(job, grid, cell), exact=False)
        band = np.hypot(
            found.curve.std_error(x), found.noise if first.sample.y_err is None else 0.0
        )
    curves = first.curves[cell[2:]] @ job.space.matrix(x, job.top)
    return Panel(cell, status.name, first.sample.x[0], first.sample.y[0], curves, band)


def _paths(first: FirstDraw, *at: int) -> dict[int, History]:
    return {cell[3]: path for cell, path in sorted(first.paths.items()) if cell[:3] == at}


def _landscape(job: Job, grid: Grid, focus: Cell) -> Landscape | None:
    n, s, b, _, j, _ = focus
    if 2 not in job.sizes or not grid.first[n, s].paths:
        return None
    i, first = job.sizes.tolist().index(2), grid.first[n, s]
    p = problem_at(job, grid, (n, s, b, i, j, 0))
    if not (np.isfinite([*p.best.flat, *p.hessian.flat]).all() and p.hessian.any()):
        return None
    paths = _paths(first, b, i, j)
    return Landscape(
        job.spec.order[i], p.best[0, 0], p.hessian[0, 0], float(p.best_loss[0, 0]), paths
    )
