"""Take a spec through a study into a results folder and the terminal."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from polyfit_cli import latest
from polyfit_cli.api.saving import fill, fill_groups, fill_pieces
from polyfit_cli.cli.messages import as_flags, complain, reader_may_leave
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.report.blocks import Block, Code, Paragraph
from polyfit_cli.report.folder import Folder, claim
from polyfit_cli.report.progress import progress_bar
from polyfit_cli.report.summary import summary
from polyfit_cli.spec import writer
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.mine.function import UserFunction
from polyfit_cli.study.parallel.workers import Workers, engage
from polyfit_cli.study.pipeline import execute, prepare, prepare_groups, prepare_pieces
from polyfit_cli.study.results import Study
from polyfit_cli.wording import counted, printable
lazy from polyfit_cli.cli.suggestion import command_in_pieces
lazy from polyfit_cli.data.groups import Groups
lazy from polyfit_cli.fitting.structure import IN_PIECES
lazy from polyfit_cli.report import groups as of_groups
lazy from polyfit_cli.report import pieces
lazy from polyfit_cli.report.preview import preview
lazy from polyfit_cli.report.terminal import show
lazy from polyfit_cli.study.groups import fit_groups
lazy from polyfit_cli.study.pieces import run_pieces


class Outcome(NamedTuple):
    summary: Callable[[], list[Block]]
    warnings: list[str]
    failures: list[str]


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
    os.environ.pop("MPLBACKEND", None)  # a notebook sets one that this Python may lack
    spec, groups = prepare_groups(spec)
    if groups and mine is None:
        if dry_run:
            click.echo(_plan(spec, groups.wholes[0], len(groups), as_json))
            return
        with engage(None, jobs, scheduler) as workers:
            _show(*_run_groups(spec, groups, workers, out, not no_plots), as_json)
        return
    if spec.pieces_key and mine is None:
        dataset = prepare_pieces(spec)
        if dry_run:
            click.echo(_plan(spec, dataset, 0, as_json))
        else:
            _show(*_run_pieces(spec, dataset, out, not no_plots), as_json)
        return
    job = prepare(spec) if mine is None else prepare(spec).with_mine(mine)
    if dry_run:
        click.echo(_plan(job.spec, job.measurements, 0, as_json))
        return
    with engage(job, jobs, scheduler) as workers:
        folder = _folder(out, spec)
        with (
            folder.recording(job.spec, job.measurements),
            progress_bar(_size(job.spec)) as progress,
        ):
            study = execute(job, workers, progress)
            fill(folder, study, plots=not no_plots)
    _show(folder, Outcome(partial(_summary, study), study.warnings, study.failures), as_json)


def _run_groups(
    spec: Spec, groups: Groups, workers: Workers, out: Path, plots: bool
) -> tuple[Folder, Outcome]:
    with progress_bar(counted(len(groups), "group")) as progress, spec.blamed():
        batch = fit_groups(spec, groups, workers, progress)
    folder = _folder(out, spec)
    with folder.recording(spec, None if "data" in spec.several else groups.wholes[0]):
        fill_groups(folder, batch, plots=plots)
    blocks = partial(of_groups.summary, batch)
    return folder, Outcome(blocks, of_groups.warnings(batch), of_groups.failures(batch))


def _run_pieces(spec: Spec, dataset: Dataset, out: Path, plots: bool) -> tuple[Folder, Outcome]:
    run = run_pieces(spec, dataset)
    folder = _folder(out, spec)
    with folder.recording(spec, dataset):
        fill_pieces(folder, run, plots=plots)
    return folder, Outcome(partial(pieces.summary, run), run.fit.warnings, run.failures)


def _summary(study: Study) -> list[Block]:
    """Where no polynomial follows the points, with the command that fits them in pieces."""
    blocks = summary(study)
    if study.dataset is None:
        return blocks
    if study.spec.options.automatic and any(IN_PIECES in text for text in study.warnings):
        blocks += [Paragraph("To fit it in pieces:", True), Code([command_in_pieces(study.spec)])]
    return blocks


def _folder(out: Path, spec: Spec) -> Folder:
    return Folder(claim(out, spec.name), ["polyfit", *sys.argv[1:]])


def _show(folder: Folder, outcome: Outcome, as_json: bool) -> None:
    latest.mark(folder.path)
    with reader_may_leave():
        if as_json:
            click.echo(folder.json, nl=False)
        else:
            blocks = [
                block._replace(text=as_flags(block.text)) if isinstance(block, Paragraph) else block
                for block in outcome.summary()
            ]
            show([*blocks, Code([f"Results: {folder.path}"])])
    for warning in outcome.warnings:
        complain("Warning", warning)
    for failure in outcome.failures:
        complain("Failed", failure)
    if outcome.failures:
        click.get_current_context().exit(1)


def _plan(spec: Spec, dataset: Dataset | None, groups: int, as_json: bool) -> str:
    read, fits = preview(dataset) if dataset else [], spec.fits * (groups or 1)
    if as_json:
        return json.dumps({"spec": writer.written(spec), "fits": fits, "read": read}, indent=2)
    comments = "".join(f"# {printable(line)}\n" for line in read)
    size = counted(groups, "group") if groups else f"{fits} fits: {_size(spec)}"
    if spec.pieces_key and not groups:
        size = "1 search for the curve"
    return f"{writer.to_yaml(spec)}{comments}# {size}"


def _size(spec: Spec) -> str:
    return f"{counted(spec.fits // spec.repeats, 'cell')} x {counted(spec.repeats, 'repeat')}"
