"""The table of the first draw's coefficients of x, with their standard errors."""

import numpy as np

from polyfit_cli.core.arrays import Table
from polyfit_cli.core.ridge.estimate import noise_level, unit_std_errors
from polyfit_cli.core.status import Status
from polyfit_cli.fitting.axes import Variant
from polyfit_cli.fitting.departures import departure
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.cell import Cell
from polyfit_cli.study.grid import Grid
from polyfit_cli.study.tables import axis_columns, defined

EVERY_CELL_UP_TO = 1_000


def coefficients(spec: Spec, grid: Grid, saved: Cell | None, model: FittedCurve | None) -> Table:
    options, lowest = spec.options, int(spec.options.through_origin)
    few = spec.fits // spec.repeats <= EVERY_CELL_UP_TO
    listed = list(np.ndindex(spec.shape)) if few else sorted(_winners(spec, grid))
    cells = np.array(listed, np.int64).reshape(-1, len(spec.shape))
    values, errors = np.empty((2, len(cells), options.top))
    closed_form = np.array([OBJECTIVES[name].closed_form for name in spec.objective])

    # Cells that share their points and basis share one decomposition.
    groups, starts = np.unique(cells[:, :3], axis=0, return_index=True)
    members = np.split(np.arange(len(cells)), starts[1:])
    for (size, sigma, basis), rows in zip(groups.tolist(), members, strict=False):
        first, at = grid.first[size, sigma], Cell(*cells[rows].T).candidate
        orders, i = np.unique(at.order, return_inverse=True)
        lambdas, j = np.unique(at.lambda_, return_inverse=True)
        ridge = options.design(first.dataset, first.reduced, basis, orders, lambdas).ridge
        values[rows] = ridge.basis.powers(first.curves[..., 0, :][at], first.weights[at])
        noise = noise_level(first.dataset.sigma, ridge.rss, ridge.dof, first.reduced.rows)
        errors[rows] = (noise[..., None] * ridge.gather_vectors(unit_std_errors))[0, i, j]
        known = (first.status[at] == Status.optimal) & closed_form[at.objective]
        errors[rows[~known | ridge.undetermined[i, j]]] = np.nan
        if departure(first.dataset, options):  # its errors are not those of the plain fit
            for row in rows[known]:
                found = first.solution(Cell(*cells[row].tolist()).candidate).rough_estimate()
                errors[row, : len(found.std_errors) - lowest] = found.std_errors[lowest:]
    if saved and model:  # its coefficients are refined
        row, own = (cells == saved).all(axis=1), slice(model.order + 1 - lowest)
        values[row, own], errors[row, own] = model.coefficients[lowest:], model.std_errors[lowest:]

    sizes = options.sizes[Cell(*cells.T).order]
    cell, index = np.nonzero(np.arange(options.top) < sizes[:, None])
    return {
        **axis_columns(spec, list(cells[cell].T)),
        "power": index + lowest,
        "coefficient": defined(values[cell, index]),
        "std_error": defined(errors[cell, index]),
    }


def _winners(spec: Spec, grid: Grid) -> list[Cell]:
    """The first draw's selected cell in each contest that has one."""
    first, cells = grid.choices[..., 0], []
    for size, sigma, *variant in np.argwhere(first >= 0).tolist():
        at = divmod(int(first[(size, sigma, *variant)]), len(spec.lambda_))
        cells.append(Cell(size, sigma, *Variant(*variant).at(*at)))
    return cells
