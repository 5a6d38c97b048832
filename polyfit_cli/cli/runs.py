"""polyfit list and polyfit report"""

import sys
from pathlib import Path

import click

from polyfit_cli.cli.options import out_option


@click.command("list")
@out_option
def list_runs(out: Path) -> None:
    """List the runs in a results folder, oldest first.

    The output is a table on a terminal, and CSV when piped.
    """
    from polyfit_cli.report import runs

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
    from polyfit_cli.report.lab import write_lab_report

    write_lab_report(folders, output)
    click.echo(f"Report: {output}")
