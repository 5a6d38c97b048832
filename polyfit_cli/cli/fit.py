"""polyfit fit"""

import glob
import os
from pathlib import Path
from typing import Any

import click

from polyfit_cli.cli.options import complete_key, run_options
from polyfit_cli.errors import PolyfitError, quoted
lazy from polyfit_cli import digests
lazy from polyfit_cli.cli.session import run_spec
lazy from polyfit_cli.spec import entries, loader

VALUED = (
    "x",
    "y_err",
    "x_err",
    "weights",
    "where",
    "exclude",
    "order",
    "max_residual",
    "tolerance",
    "pieces",
)
SWITCHES = {
    "through_origin": ("intercept", "none"),
    "robust": ("objective", "robust"),
    "monotone": ("monotone", True),
    "all_residuals": ("all_residuals", True),
}


@click.command()
@click.argument("data", metavar="DATA...", type=click.Path(allow_dash=True, readable=False))
@click.argument("overrides", metavar="[KEY=VALUE]...", nargs=-1, shell_complete=complete_key)
@click.option("--x", metavar="COL", help="The column of x: a name, a number or a formula.")
@click.option(
    "--y", metavar="COL", multiple=True, help="The column of y. Several, or 'ch*', make groups."
)
@click.option(
    "--by", metavar="COL", multiple=True, help="Fit each value of this column on its own."
)
@click.option("--y-err", metavar="COL", help="The column of standard deviations of y.")
@click.option("--x-err", metavar="COL", help="The column of standard deviations of x.")
@click.option("--weights", metavar="W", help="Relative weights, such as 1/x^2.")
@click.option("--where", metavar="COND", help="Fit only the rows that meet this condition.")
@click.option("--exclude", metavar="LINES", help="Leave out these lines, such as 7,12..15.")
@click.option("--robust", is_flag=True, help="Give outliers little or no weight.")
@click.option("--monotone", is_flag=True, help="Make the curve only rise, or only fall.")
@click.option("--order", metavar="ORDERS", help="One order, a list 1,3,5 or a range 1..6.")
@click.option("--pieces", metavar="N|auto", help="Fit this many polynomials that meet.")
@click.option("--tolerance", metavar="T", help="The cheapest curve within T, or within 0.1%.")
@click.option("--through-origin", is_flag=True, help="Make the curve pass through (0, 0).")
@click.option("--max-residual", metavar="T", help="Exit 1 if a residual's size exceeds T.")
@click.option("--all-residuals", is_flag=True, help="Write every row of residuals.csv.")
@run_options
def fit(data: str, overrides: tuple[str, ...], **options: Any) -> None:
    """Fit a polynomial to a file, choosing its order, noise and outliers.

    DATA is a text table or a workbook, as it was saved; - is stdin.
    Several files are each fitted on their own.

    \b
    Example:
      polyfit fit calibration.csv --x load --y signal --max-residual 0.01
    """
    more = [word for word in overrides if "=" not in word or _files(word)]
    overrides = tuple(word for word in overrides if word not in more)
    for word in more:
        if not _files(word):
            raise PolyfitError(f"{quoted(word)} is not a file, or KEY=VALUE with no spaces.")
    files = [file for word in (data, *more) for file in _files(word) or [word]]
    digests.begin(Path(files[0]))
    given = [entries.Entry("data", files)]
    for key in ("y", "by"):
        if values := options.pop(key):
            given.append(entries.Entry(key, list(values), f"--{key}"))
    for key in VALUED:
        if (value := options.pop(key)) is not None:
            given.append(entries.from_option(key, value))
    for flag, (key, value) in SWITCHES.items():
        if options.pop(flag):
            given.append(entries.Entry(key, value, f"--{flag.replace('_', '-')}"))
    overridden = entries.from_overrides(overrides)
    for entry in given[1:]:
        if any(other.key == entry.key for other in overridden):
            raise PolyfitError(f"{entry.source} and `{entry.key}=` set the same key. Give one.")
    run_spec(loader.load([*given, *overridden]), **options)


def _files(word: str) -> list[str]:
    """Windows leaves wildcards to the program."""
    return [word] if os.path.lexists(word) else sorted(glob.glob(word))  # noqa: PTH207
