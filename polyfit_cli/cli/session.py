"""Take a spec through the pipeline into a results folder and the terminal."""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path

import click

from polyfit_cli.cli.messages import complain, reader_may_leave
from polyfit_cli.cli.mine import Mine
from polyfit_cli.errors import PolyfitError
from polyfit_cli.experiment.pipeline import execute, prepare
from polyfit_cli.experiment.workers import engage
from polyfit_cli.report.blocks import Code
from polyfit_cli.report.folder import Folder
from polyfit_cli.report.markdown import report
from polyfit_cli.report.progress import progress_bar
from polyfit_cli.report.summary import summary
from polyfit_cli.results.results import Results
from polyfit_cli.spec import writer
from polyfit_cli.spec.model import Spec
from polyfit_cli.wording import counted


def conduct(
    spec: Spec,
    *,
    out: Path,
    no_plots: bool,
    dry_run: bool,
    as_json: bool,
    jobs: int | None,
    scheduler: str | None,
    mine: Mine | None = None,
) -> Results | None:
    job = prepare(spec) if mine is None else prepare(spec).with_mine(mine)
    if dry_run:
        click.echo(_plan(job.spec, as_json))
        return None
    with (
        engage(job, jobs, scheduler) as workers,
        (folder := Folder(out, spec.name, ["polyfit", *sys.argv[1:]])).recording(
            job.spec, job.source
        ),
        progress_bar(_size(job.spec)) as progress,
    ):
        results = execute(job, workers, figures=not no_plots, progress=progress)
        if mine and mine.fault:
            results = replace(results, mine_fault=mine.fault)
        folder.save_numbers(results)
        figures, failures = _draw(results, folder)
        text = report(results, folder.record["warnings"], figures)
        folder.write("report.md", [text.encode(errors="backslashreplace")])
        if failures:
            raise PolyfitError(
                f"could not draw {'; '.join(failures)}. Everything else is in {folder.path}; "
                "--no-plots leaves the figures out."
            )
    with reader_may_leave():
        if as_json:
            click.echo(folder.json, nl=False)
        else:
            from polyfit_cli.report.terminal import show

            show([*summary(results), Code([f"Results: {folder.path}"])])
    for warning in folder.record["warnings"]:
        complain("Warning", warning)
    return results


def _plan(spec: Spec, as_json: bool) -> str:
    if as_json:
        return json.dumps({"spec": writer.written(spec), "fits": spec.fits}, indent=2)
    return f"{writer.to_yaml(spec)}# {spec.fits} fits: {_size(spec)}"


def _size(spec: Spec) -> str:
    return f"{counted(spec.fits // spec.repeats, 'cell')} x {counted(spec.repeats, 'repeat')}"


def _draw(results: Results, folder: Folder) -> tuple[list[str], list[str]]:
    """The files that were written, and why any others were not. One failure spares the rest."""
    if results.gallery is None:
        return [], []
    os.environ.pop("MPLBACKEND", None)  # a notebook sets one that this Python may lack
    from polyfit_cli.report import figures

    files, failures = [], []
    for name, draw in figures.planned(results, results.gallery).items():
        file = f"{name}.{results.spec.figure_format}"
        try:
            image = figures.render(draw, results, results.gallery)
        except Exception as error:
            failures.append(f"{file} ({type(error).__name__}: {error})")
        else:
            folder.write(file, [image])
            files.append(file)
    return files, failures
