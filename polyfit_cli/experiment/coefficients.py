"""The table of the first draw's coefficients of x, with their standard errors."""

import numpy as np

from polyfit_cli.core.arrays import Table
from polyfit_cli.core.ridge.estimate import noise_level, unit_std_errors
from polyfit_cli.core.status import Status
from polyfit_cli.experiment.chosen import winners
from polyfit_cli.experiment.grid import Grid
from polyfit_cli.experiment.job import Job
from polyfit_cli.experiment.tables import axis_columns, defined
from polyfit_cli.results.gallery import Cell
from polyfit_cli.results.model import Model

EVERY_CELL_UP_TO = 1_000


def coefficients(job: Job, grid: Grid, saved: Cell | None, model: Model | None) -> Table:
    spec, lowest = job.spec, int(job.space.through_origin)
    few = spec.fits // spec.repeats <= EVERY_CELL_UP_TO
    cells = np.array(
        list(np.ndindex(spec.shape)) if few else sorted(winners(job, grid)), np.int64
    ).reshape(-1, 6)
    values, errors = np.empty((2, len(cells), job.top))

    groups, starts = np.unique(cells[:, :3], axis=0, return_index=True)
    for (n, s, b), rows in zip(groups, np.split(np.arange(len(cells)), starts[1:]), strict=False):
        first, at = grid.first[n, s], tuple(cells[rows, 2:].T)
        (orders, i), (lambdas, j) = (np.unique(axis, return_inverse=True) for axis in at[1:3])
        optimum = job.optimum(first.reduced, b, orders, lambdas)
        values[rows] = optimum.basis.powers(first.curves[..., 0, :][at], first.weights[at])
        noise = noise_level(spec.noise(s), optimum.rss, optimum.dof, first.reduced.rows)
        errors[rows] = (noise[..., None] * optimum.gather_vectors(unit_std_errors))[0, i, j]
        errors[rows[(first.status[at] != Status.optimal) | optimum.undetermined[i, j]]] = np.nan
    if saved and model:
        row, size = (cells == saved).all(axis=1), model.order + 1 - lowest
        values[row, :size], errors[row, :size] = (
            model.coefficients[lowest:],
            model.std_errors[lowest:],
        )

    cell, index = np.nonzero(np.arange(job.top) < job.sizes[cells[:, 3], None])
    return {
        **axis_columns(spec, list(cells[cell].T)),
        "power": index + lowest,
        "coefficient": defined(values[cell, index]),
        "std_error": defined(errors[cell, index]),
    }
