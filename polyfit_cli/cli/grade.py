"""polyfit grade"""

import contextlib
import glob
import math
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from polyfit_cli import limits
from polyfit_cli.cli.messages import reader_may_leave
from polyfit_cli.cli.options import out_option
from polyfit_cli.errors import PolyfitError
from polyfit_cli.wording import counted
lazy from polyfit_cli.report import grades as report
lazy from polyfit_cli.report.blocks import Code
lazy from polyfit_cli.report.csv_text import csv_pieces
lazy from polyfit_cli.report.folder import Folder, claim
lazy from polyfit_cli.report.progress import progress_bar
lazy from polyfit_cli.report.terminal import show
lazy from polyfit_cli.study.mine import grading
lazy from polyfit_cli.study.parallel.processes import cores


@click.command()
@click.argument(
    "files", metavar="FILE.py...", nargs=-1, required=True, type=click.Path(readable=False)
)
@click.option(
    "--function",
    metavar="NAME",
    help="The function to grade.  [default: each file's main one of three arguments]",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    default=10,
    help="The time limit for each file.  [default: 10]",
)
@out_option
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1, limits.JOBS),
    help="Files to run at once.  [default: all cores]",
)
def grade(
    files: tuple[str, ...], function: str | None, timeout: float, out: Path, jobs: int | None
) -> None:
    """Grade a class's ridge solvers, and write grades.csv.

    Each file holds a function (X, y, lam) -> weights. Its code runs with your rights: this is
    no sandbox.

    \b
    Example:
      polyfit grade submissions/*.py
    """
    if not 0 < timeout < math.inf:
        raise click.BadParameter("give a number of seconds above 0.", param_hint="--timeout")
    if function is not None and not function.isidentifier():
        raise click.BadParameter("give a function's name, such as ridge.", param_hint="--function")

    names = [name for word in files for name in _expanded(word)]
    if given := next(filter(os.path.isdir, names), None):
        example = f"`polyfit grade {Path(given, '*.py')}`"
        raise PolyfitError(f"{given} is a folder. Name the files to grade, as in {example}.")
    folder = Folder(claim(out, "grades"), ["polyfit", *sys.argv[1:]])
    with (
        _termination_interrupts(),
        folder.recording(None, None),
        progress_bar(counted(len(names), "file")) as progress,
    ):
        grades = grading.grade(names, function, timeout, jobs or cores(), progress)
        folder.write("grades.csv", csv_pieces(report.table(grades)))
    with reader_may_leave():
        show([*report.summary(grades), Code([f"Results: {folder.path}"])])


def _expanded(word: str) -> list[str]:
    """The files that a wildcard matches, where the shell has left that to us."""
    if os.path.lexists(word):
        return [word]
    return sorted(glob.glob(word, recursive=True)) or [word]  # noqa: PTH207


@contextlib.contextmanager
def _termination_interrupts() -> Iterator[None]:
    """Treat `kill` and a closed terminal as Ctrl-C, so that the files' processes are ended."""
    with contextlib.ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:  # not under nohup
                signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield
