"""Take a spec through a study into a results folder and the terminal."""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path

import click

# First, because CPython 3.11 imports it 30 ms slower from deep in a chain of other imports.
import numpy  # noqa: F401

from polyfit_cli import latest
from polyfit_cli.api.saving import fill
from polyfit_cli.cli.messages import as_flags, complain, reader_may_leave
from polyfit_cli.report.blocks import Code, Paragraph
from polyfit_cli.report.folder import Folder, claim
from polyfit_cli.report.preview import preview
from polyfit_cli.report.progress import progress_bar
from polyfit_cli.report.summary import summary
from polyfit_cli.spec import writer
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.job import Job
from polyfit_cli.study.mine.function import UserFunction
from polyfit_cli.study.parallel.workers import engage
from polyfit_cli.study.pipeline import execute, prepare
from polyfit_cli.wording import counted, printable


def run_spec(
    spec: Spec,
    *,
    out: Path,
    expect: tuple[str, ...],
    no_plots: bool,
    dry_run: bool,
    as_json: bool,
    jobs: int | None,
    scheduler: str | None,
    mine: UserFunction | None = None,
) -> None:
    if expect:
        origins = spec.origins | {"expect": spec.origins.get("expect") or "--expect"}
        spec = replace(spec, expect=(*spec.expect, *expect), origins=origins)
    job = prepare(spec) if mine is None else prepare(spec).with_mine(mine)
    if dry_run:
        click.echo(_plan(job, as_json))
        return
    os.environ.pop("MPLBACKEND", None)  # a notebook sets one that this Python may lack
    with engage(job, jobs, scheduler) as workers:
        folder = Folder(claim(out, spec.name), ["polyfit", *sys.argv[1:]])
        with (
            folder.recording(job.spec, job.measurements),
            progress_bar(_size(job.spec)) as progress,
        ):
            study = execute(job, workers, progress)
            fill(folder, study, plots=not no_plots)
        latest.mark(folder.path)
    with reader_may_leave():
        if as_json:
            click.echo(folder.json, nl=False)
        else:
            from polyfit_cli.report.terminal import show

            blocks = [
                block._replace(text=as_flags(block.text)) if isinstance(block, Paragraph) else block
                for block in summary(study)
            ]
            show([*blocks, Code([f"Results: {folder.path}"])])
    for warning in study.warnings:
        complain("Warning", warning)
    for failure in study.failures:
        complain("Failed", failure)
    if study.failures:
        click.get_current_context().exit(1)


def _plan(job: Job, as_json: bool) -> str:
    spec, read = job.spec, preview(job.measurements) if job.measurements else []
    if as_json:
        return json.dumps({"spec": writer.written(spec), "fits": spec.fits, "read": read}, indent=2)
    comments = "".join(f"# {printable(line)}\n" for line in read)
    return f"{writer.to_yaml(spec)}{comments}# {spec.fits} fits: {_size(spec)}"


def _size(spec: Spec) -> str:
    return f"{counted(spec.fits // spec.repeats, 'cell')} x {counted(spec.repeats, 'repeat')}"
