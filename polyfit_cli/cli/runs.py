"""polyfit list and polyfit report"""

import sys
from pathlib import Path

import click

from polyfit_cli.cli.messages import complain
from polyfit_cli.cli.options import out_option
from polyfit_cli.cli.output import require_html
from polyfit_cli.errors import PolyfitError
from polyfit_cli.whole_files import is_stream, write_whole
lazy from polyfit_cli.report import lab, runs
lazy from polyfit_cli.spec.stored import record_beside


@click.command("list")
@out_option
def list_runs(out: Path) -> None:
    """List the runs in a results folder, oldest first.

    The output is a table on a terminal, and CSV when piped.
    """
    runs.print_runs(runs.in_folder(out), as_csv=not sys.stdout.isatty())


@click.command()
@click.argument(
    "folders",
    metavar="RUN...",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path, readable=False),
)
@click.option(
    "-o",
    "--output",
    default="report.html",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Where to write it.  [default: report.html]",
)
def report(folders: tuple[Path, ...], output: Path) -> None:
    """Join runs into one HTML report, headed by a table of how they differ.

    \b
    Example:
      polyfit report results/*_overfit results/latest -o lab.html
    """
    require_html(output)
    if record_beside(output) and output.exists():
        raise PolyfitError(f"{output} is part of a run. Give another file with -o.")
    found = lab.matching(folders)
    for folder in filter(lab.holds_grades, found):
        complain("Warning", f"Passed over {folder}: it is from `grade`, and has no report.")
    if not (studies := [folder for folder in found if not lab.holds_grades(folder)]):
        raise PolyfitError("there is no run to report. `polyfit list` finds them.")
    write_whole(output, [lab.page(studies).encode(errors="backslashreplace")])
    if not is_stream(output):
        click.echo(f"Report: {output}")
