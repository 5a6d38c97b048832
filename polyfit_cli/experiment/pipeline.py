"""The whole pipeline: spec -> data -> core -> results."""

from collections.abc import Callable
from contextlib import closing

from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.data import drawn
from polyfit_cli.data.measurements import Measurements
from polyfit_cli.experiment import tables
from polyfit_cli.experiment.advice import advise
from polyfit_cli.experiment.checks import check
from polyfit_cli.experiment.chosen import build_model, optimum_at, saved_cell
from polyfit_cli.experiment.chunk import run_chunk
from polyfit_cli.experiment.coefficients import coefficients
from polyfit_cli.experiment.footprint import require_room
from polyfit_cli.experiment.gallery import gallery
from polyfit_cli.experiment.grid import collect, column_names
from polyfit_cli.experiment.job import Job
from polyfit_cli.experiment.mine import judge
from polyfit_cli.experiment.threads import steady_arithmetic
from polyfit_cli.experiment.workers import Workers
from polyfit_cli.results.model import Model
from polyfit_cli.results.results import Results
from polyfit_cli.spec.loader import for_rows
from polyfit_cli.spec.model import FILE_ORDER, Spec


def prepare(spec: Spec, source: Measurements | None = None) -> Job:
    """Read and check all input. Nothing is written, so bad input leaves nothing behind."""
    through_origin = spec.intercept == "none"
    if not spec.from_file:
        drawn.check(spec)
        return Job(spec, Space(*spec.domain, through_origin))
    if source is None:
        from polyfit_cli.data.reader import read_measurements

        source = read_measurements(spec)
    rank = source.sample.rank(through_origin, max(spec.order, default=FILE_ORDER) + 1)
    spec = for_rows(spec, source.sample.rows, rank)
    return Job(spec, Space(*source.x_range, through_origin), source)


def execute(
    job: Job,
    workers: Workers,
    *,
    figures: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> Results:
    names = column_names(job.spec)
    with steady_arithmetic(job), closing(workers.outcomes(job, names)) as outcomes:
        grid = collect(job, names, outcomes, progress)
        cell = saved_cell(job, grid)
        model = build_model(job, grid, cell) if cell else None
        found = tables.of_grid(job, grid, cell, model)
        found["coefficients"] = coefficients(job, grid, cell, model)
        warnings, checks = advise(job, grid, cell), None
        if job.source and cell and model:
            checks, found["residuals"], more = check(job.source, model, optimum_at(job, grid, cell))
            warnings += more
        return Results(
            spec=job.spec,
            tables=found,
            model=model,
            selected=cell,
            choices=grid.choices,
            warnings=[*(job.source.warnings if job.source else []), *warnings],
            source=job.source,
            checks=checks,
            mine_fault=judge(job, grid) if job.mine else None,
            gallery=gallery(job, grid, cell) if figures else None,
        )


def model_only(job: Job) -> tuple[Model | None, list[str]]:
    """The model and advice that `execute` would give, without the scores that choose nothing."""
    names = ("status", "gap")
    require_room(job)
    with steady_arithmetic(job):
        grid = collect(job, names, (run_chunk(job, names, chunk) for chunk in job.chunks()))
        cell = saved_cell(job, grid)
        return build_model(job, grid, cell) if cell else None, advise(job, grid, cell)
