"""What a known true curve says of a study: its exact bias, and how much error is extrapolation."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.reduce.triangle import reduce
from polyfit_cli.fitting.axes import EVERY
from polyfit_cli.fitting.fit import fit
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.cell import Cell, cell_at
from polyfit_cli.study.chunk import FirstDraw
from polyfit_cli.study.grid import Grid

LOOKED_AT = 50  # combinations of sample size and sigma


class Extrapolation(NamedTuple):
    cell: Cell
    share: float  # of the first draw's squared error
    x_range: tuple[float, float]  # of its training points


def exact_variant(spec: Spec) -> Cell | None:
    """The solver and objective whose fit is linear in y, if x is the same in every draw."""
    direct = [v for v, solver in enumerate(spec.solver) if solver.direct]
    linear = [o for o, name in enumerate(spec.objective) if OBJECTIVES[name].closed_form]
    if not (direct and linear) or spec.spacing == "random" or spec.x_sigma:
        return None
    return Cell(solver=direct[0], objective=linear[0])


def exact_bias(spec: Spec, grid: Grid) -> None:
    """Replace the estimate of bias2 where the expected curve is the fit to noise-free points."""
    if not grid.over_repeats or (exact := exact_variant(spec)) is None:
        return
    solver, objective = spec.solver[exact.solver], spec.objective[exact.objective]
    options = replace(spec.options, solver=(solver,), objective=(objective,), select="validation")
    for n, size in enumerate(spec.sample_size):
        found = fit(spec.population.dataset(size, 0.0, range(1)), options)
        cells = exact._replace(sample_size=n).where(
            sigma=EVERY, basis=EVERY, order=EVERY, lambda_=EVERY
        )
        grid.over_repeats["bias2"][cells] = found.column("true_rmse")[..., 0, 0, 0] ** 2


def extrapolation(spec: Spec, first: dict[tuple[int, int], FirstDraw]) -> Extrapolation | None:
    """Of the cells whose error lies mostly beyond their training points, the one with the most."""
    worst, found = 0.0, None
    truth = spec.population.holdout("true", 1, 0.0, range(1))
    for points, draw in list(first.items())[:LOOKED_AT]:
        x, space = draw.dataset.sample.x, draw.options.space(draw.dataset)
        beyond = (truth.x[0] < x.min()) | (truth.x[0] > x.max())
        if not beyond.any():
            continue
        curves = draw.curves[None, ..., 0, :]
        outside, total = (
            reduce(part, space, draw.options.top).rss(curves)[0]
            for part in (truth.take(beyond), truth)
        )
        rounding = 1e-20 * float(np.square(truth.y).sum())
        errors: Floats = np.where((outside > total / 2) & (total > rounding), total, 0.0)
        if errors.max() > worst:
            worst, at = float(errors.max()), int(errors.argmax())
            cell = cell_at(at, (1, 1, *errors.shape))._replace(
                sample_size=points[0], sigma=points[1]
            )
            found = Extrapolation(cell, outside.flat[at] / worst, (float(x.min()), float(x.max())))
    return found
