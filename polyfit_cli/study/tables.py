"""Lay the grid out as long tables, one for each CSV file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats, Table
from polyfit_cli.core.status import Status
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.cell import Cell
from polyfit_cli.study.grid import ERRORS, Grid

RESIDUAL_ROWS = 10_000
STATUS_NAMES = np.array([status.name for status in Status], dtype=object)


def axis_columns(spec: Spec, positions: Sequence[Any]) -> Table:
    return {name: spec.axes[name][at] for name, at in zip(spec.axes, positions, strict=True)}


def defined(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def metrics(spec: Spec, grid: Grid) -> Table:
    table = _every_cell(spec)
    for name in dict.fromkeys(["status", *ERRORS, *grid.columns]):
        values = grid.columns.get(name, np.full((*spec.shape, 1), np.nan))
        values = values.reshape(-1, values.shape[-1])
        if name == "status":
            table[name] = STATUS_NAMES[values.max(axis=1).astype(np.int64)]
            continue
        ordered = np.sort(values)  # undefined values sort last, so they count as the worst
        table[name] = _quantile(ordered, 0.5)
        if spec.repeats > 1 and name.endswith("_rmse"):
            table[f"{name}_q25"], table[f"{name}_q75"] = (
                _quantile(ordered, 0.25),
                _quantile(ordered, 0.75),
            )
    return table | {name: defined(values.ravel()) for name, values in grid.over_repeats.items()}


def row_at(table: Table, spec: Spec, cell: Cell | None) -> dict[str, Any]:
    """A cell's row, with None for what is empty."""
    if cell is None:
        return dict.fromkeys(table)
    at = int(np.ravel_multi_index(cell, spec.shape))
    row = {name: column[at : at + 1].tolist()[0] for name, column in table.items()}
    return {name: None if value != value else value for name, value in row.items()}


def selection(spec: Spec, grid: Grid) -> Table:
    size, sigma, basis, solver, objective, repeat = won = np.nonzero(grid.choices >= 0)
    order, lambda_ = np.divmod(grid.choices[won], len(spec.lambda_))
    at = size, sigma, basis, order, lambda_, solver, objective
    table = {"repeat": repeat, **axis_columns(spec, at)}
    table["status"] = STATUS_NAMES[grid.columns["status"][(*at, repeat)].astype(np.int64)]
    for name in dict.fromkeys([*ERRORS, spec.score]):
        known = name in grid.columns
        table[name] = (
            defined(grid.columns[name][(*at, repeat)]) if known else np.full(len(repeat), np.nan)
        )
    return table


def data(spec: Spec, grid: Grid) -> Table:
    samples = [first.dataset.sample for first in grid.first.values()]
    rows = [sample.rows for sample in samples]
    return {
        "sample_size": np.repeat(rows, rows),
        "sigma": np.repeat([spec.sigma[s] for _, s in grid.first], rows),
        "x": np.concatenate([sample.x[0] for sample in samples]),
        "y": np.concatenate([sample.y[0] for sample in samples]),
    }


def history(spec: Spec, grid: Grid) -> Table:
    paths = dict(
        sorted(
            ((*draw, *cell), path)
            for draw, first in grid.first.items()
            for cell, path in first.histories.items()
        )
    )
    lengths = [len(path.iteration) for path in paths.values()]
    table = axis_columns(spec, list(np.repeat(list(paths), lengths, axis=0).T))
    table["iteration"] = np.concatenate([path.iteration for path in paths.values()])
    for name in ("loss", "gap", "bound"):
        table[name] = defined(np.concatenate([getattr(path, name) for path in paths.values()]))
    return table


def timings(spec: Spec, grid: Grid) -> Table:
    return {
        **_every_cell(spec),
        "iterations": grid.columns["iterations"][..., 0].ravel(),
        "seconds": np.concatenate([first.seconds.ravel() for first in grid.first.values()]),
    }


def of_grid(spec: Spec, grid: Grid) -> dict[str, Table]:
    tables = {"metrics": metrics(spec, grid), "selection": selection(spec, grid)}
    if not spec.measured:
        tables["data"] = data(spec, grid)
    if any(solver.iterative for solver in spec.solver):
        tables["history"] = history(spec, grid)
    if not all(solver.direct for solver in spec.solver):
        tables["timings"] = timings(spec, grid)
    return tables


def _every_cell(spec: Spec) -> Table:
    return axis_columns(spec, list(np.indices(spec.shape).reshape(len(spec.shape), -1)))


def _quantile(ordered: Floats, share: float) -> Floats:
    position = share * (ordered.shape[1] - 1)
    below, above = ordered[:, int(np.floor(position))], ordered[:, int(np.ceil(position))]
    return defined(below + (above - below) * (position % 1))
