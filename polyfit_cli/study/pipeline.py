"""From a spec to a finished study: read the data, have the chunks fitted, and lay out tables."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from polyfit_cli.data.dataset import Dataset
from polyfit_cli.data.resampling import held_count
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.advice import Endings, advise
from polyfit_cli.fitting.checks import Check, residual_check
from polyfit_cli.fitting.fit import checked
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.fitting.threads import steady_arithmetic
from polyfit_cli.spec import loader
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study import tables
from polyfit_cli.study.bias import exact_bias
from polyfit_cli.study.cell import Cell
from polyfit_cli.study.coefficients import coefficients
from polyfit_cli.study.coverage import coverage
from polyfit_cli.study.expectations import expectation
from polyfit_cli.study.grid import Grid, collect, column_names, every_column
from polyfit_cli.study.job import Chunk, Job
from polyfit_cli.study.parallel.workers import Workers
from polyfit_cli.study.results import Study
from polyfit_cli.study.tables import RESIDUAL_ROWS
lazy from polyfit_cli.data.groups import Groups
lazy from polyfit_cli.spec import reading
lazy from polyfit_cli.study.mine.verdict import judge


def prepare(spec: Spec, frame: Any = None) -> Job:
    """Read and check all input. Nothing is written, so bad input leaves nothing behind."""
    with spec.blamed():
        if key := spec.pieces_key:
            problem = "is for `fit` and `run`. Exploring, and a solver of your own, need a grid"
            raise KeyFault(key, f"{problem} of single polynomials. Remove it.")
        if spec.measured:
            job = _on_measurements(spec, frame)
        else:
            spec.population.check(spec.sample_size)
            job = Job(spec)
        for condition in spec.expect:
            expectation(condition, dict.fromkeys(every_column(job)))
    return job


def prepare_groups(spec: Spec, frame: Any = None) -> tuple[Spec, Groups | None]:
    """The spec with any pattern of `y` matched, and its groups if it has any."""
    if not spec.measured:
        return spec, None
    with spec.blamed():
        spec = reading.with_patterns_matched(spec, frame)
        return spec, reading.read_groups(spec, frame) if spec.is_grouped else None


def prepare_pieces(spec: Spec, frame: Any = None) -> Dataset:
    with spec.blamed():
        return reading.read(spec, frame)


def _on_measurements(spec: Spec, frame: Any) -> Job:
    """With the sample size and the orders that the spec left to the data."""
    if spec.is_grouped:
        key = "by" if spec.by else next(iter(spec.several))
        advice = "Choose one group with `where`" if spec.by else "Give just one"
        raise KeyFault(key, f"makes groups, which are for `fit` and `run`. {advice}.")
    dataset = reading.read(spec, frame)
    rows = dataset.sample.rows - held_count(dataset.sample.rows, spec.holdout)
    if max(sizes := spec.sample_size or (rows,)) > rows:
        raise KeyFault("sample_size", f"there are {rows:,} training rows, not {max(sizes):,}.")
    spec = replace(spec, sample_size=sizes)
    largest = Job(spec, dataset).dataset(Chunk(sizes.index(max(sizes)), 0, range(1)))
    spec = replace(spec, order=checked(replace(largest, is_subset=False), spec.options).order)
    loader.check(spec)
    return Job(spec, dataset)


def execute(
    job: Job, workers: Workers, progress: Callable[[float], None] = lambda share: None
) -> Study:
    spec, names = job.spec, column_names(job)
    with (
        spec.blamed(),
        steady_arithmetic(spec.options, min(spec.sample_size)),
        closing(workers.outcomes(job, names, progress)) as outcomes,
    ):
        grid = collect(spec, names, outcomes, progress)
        exact_bias(spec, grid)
        cell, best = _saved(grid)
        found = tables.of_grid(spec, grid)
        if "test" in spec.holdouts:
            found["metrics"]["coverage"] = coverage(job, grid.first, cell).ravel()
        found["coefficients"] = coefficients(spec, grid, cell, best.model if best else None)
        if cell and best and job.measurements:
            if spec.repeats == 1:  # the saved model is refined, so its own value is the more exact
                found["metrics"]["residual_sd"].reshape(spec.shape)[cell] = best.model.residual_sd
            found["residuals"] = best.residuals.table(None if spec.all_residuals else RESIDUAL_ROWS)
        return Study(
            spec=spec,
            dataset=job.measurements,
            tables=found,
            best=best,
            selected=cell,
            choices=grid.choices,
            first=grid.first,
            advice=_advice(job, grid, cell, best),
            checks=_checks(spec, best, tables.row_at(found["metrics"], spec, cell)),
            mine_fault=judge(spec, grid) if job.mine else None,
        )


def _checks(spec: Spec, best: Solution | None, row: dict[str, Any]) -> list[Check]:
    checks = [expectation(condition, row) for condition in spec.expect]
    if spec.max_residual is not None:
        checks.append(residual_check(best, spec.max_residual))
    return checks


def _saved(grid: Grid) -> tuple[Cell | None, Solution | None]:
    """Of the best fit to each sample size and sigma, the first that is nearest to optimal.

    On a file the sizes are taken from the largest, as a model should use all the rows that it can.
    """
    found = [(points, first.best) for points, first in grid.first.items() if first.best]
    found.sort(key=lambda pair: -pair[1].dataset.sample.rows if pair[1].dataset.source else 0)
    if not found:
        return None, None
    points, best = min(found, key=lambda pair: pair[1].shortfall)
    return Cell(*points, *best.candidate), best


def _advice(job: Job, grid: Grid, cell: Cell | None, best: Solution | None) -> list[str]:
    spec, status, gap = job.spec, grid.columns["status"], grid.columns["gap"]
    endings = Endings(status.max(axis=-1), np.fmax.reduce(gap, axis=-1), grid.stable_step)
    selected = (best, cell, grid.choices[cell.contest]) if best and cell else None
    source = job.measurements.source if job.measurements else None
    warnings = [
        *(source.warnings if source else []),
        *advise(spec.options, spec.axes, endings, selected),
    ]
    if job.mine and not any(spec.lambda_):
        warnings.append(
            "Lambda is 0, so your penalty was not tested. Add `lambda=0.01` to test it."
        )
    return warnings
