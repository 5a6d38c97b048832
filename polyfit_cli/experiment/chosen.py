"""The model that a run saves: which cell it is, and its curve and coefficients."""

import numpy as np

from polyfit_cli.core import criteria
from polyfit_cli.core.arrays import squares
from polyfit_cli.core.ridge.estimate import Estimate, estimate
from polyfit_cli.core.ridge.optimum import Optimum
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.core.status import Status
from polyfit_cli.experiment.grid import Grid
from polyfit_cli.experiment.job import Job
from polyfit_cli.results.gallery import Cell
from polyfit_cli.results.model import Model


def winners(job: Job, grid: Grid) -> list[Cell]:
    """The first draw's selected cell, for each combination of the other axes that has one."""
    first, lambdas = grid.choices[..., 0], len(job.spec.lambda_)
    return [
        (n, s, b, *divmod(int(first[n, s, b, v]), lambdas), v)
        for n, s, b, v in np.argwhere(first >= 0).tolist()
    ]


def saved_cell(job: Job, grid: Grid) -> Cell | None:
    """The first winner that is optimal, or else the one nearest to it."""

    def distance(cell: Cell) -> tuple[int, float]:
        first = grid.first[cell[0], cell[1]]
        status = int(first.status[cell[2:]])
        if status > Status.min_norm:
            return Status.stopped_early, first.gap[cell[2:]]
        # Where many curves fit equally well, any but the shortest is an accident of the solver.
        arbitrary = job.spec.lambda_[cell[4]] == 0 and job.sizes[cell[3]] > first.reduced.rank
        return (Status.min_norm, float(status == Status.optimal)) if arbitrary else (status, 0.0)

    usable = [
        c for c in winners(job, grid) if np.isfinite(grid.first[c[0], c[1]].curves[c[2:]][0]).all()
    ]
    return min(usable, key=distance, default=None)


def optimum_at(job: Job, grid: Grid, cell: Cell) -> Optimum:
    n, s, b, i, j, _ = cell
    return job.optimum(grid.first[n, s].reduced, b, slice(i, i + 1), slice(j, j + 1))


def problem_at(job: Job, grid: Grid, cell: Cell) -> Problem:
    return job.problems(grid.first[cell[0], cell[1]].sample, optimum_at(job, grid, cell))[0]


def estimate_at(job: Job, grid: Grid, cell: Cell, optimum: Optimum, *, exact: bool) -> Estimate:
    first, direct = grid.first[cell[0], cell[1]], job.spec.solver[cell[5]].name == "direct"
    weights = None if direct else first.weights[cell[2:]]
    exact = exact and first.status[cell[2:]] == Status.optimal
    return estimate(optimum, job.spec.noise(cell[1]), weights, first.sample if exact else None)


def build_model(job: Job, grid: Grid, cell: Cell) -> Model:
    spec, (n, s, b, i, j, v) = job.spec, cell
    first, optimum = grid.first[n, s], optimum_at(job, grid, cell)
    sample, found = first.sample, estimate_at(job, grid, cell, optimum, exact=True)
    weighted = sample.y_err is not None
    rss = squares(sample.y[0] - found.curve(sample.x[0])) if weighted else np.array(found.rss)
    low, high = job.space.low, job.space.high
    if spec.x_sigma:
        low, high = min(low, float(sample.x.min())), max(high, float(sample.x.max()))
    return Model(
        order=spec.order[i],
        lambda_=spec.lambda_[j],
        coefficients=found.coefficients,
        std_errors=found.std_errors,
        residual_sd=float(criteria.residual_sd(rss, optimum.dof[0, 0, 0], sample.rows)),
        status=Status(first.status[cell[2:]]).name,
        curve=found.curve,
        x_range=(low, high),
        rows=sample.rows,
        dof=float(optimum.dof[0, 0, 0]),
        sigma=found.noise,
        sigma_known=spec.noise(s) is not None,
        weighted=weighted,
        basis=spec.basis[b],
        intercept=spec.intercept,
        solver=spec.solver[v].label,
        **(job.source.labels if job.source else {}),
    )
