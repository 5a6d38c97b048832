"""polyfit fit"""

from typing import Any

import click

from polyfit_cli.cli.options import complete_key, run_options
from polyfit_cli.errors import PolyfitError


@click.command()
@click.argument("data", type=click.Path(allow_dash=True, readable=False))
@click.argument("overrides", metavar="[KEY=VALUE]...", nargs=-1, shell_complete=complete_key)
@click.option("--x", metavar="COL", help="The column of x: a name, or a number from 1.")
@click.option("--y", metavar="COL", help="The column of y.")
@click.option("--y-err", metavar="COL", help="The column of standard deviations of y.")
@click.option("--order", metavar="ORDERS", help="One order, a list 1,3,5 or a range 1..6.")
@click.option("--through-origin", is_flag=True, help="Make the curve pass through (0, 0).")
@click.option("--max-residual", metavar="T", help="Exit 1 if a residual's size exceeds T.")
@click.option("--all-residuals", is_flag=True, help="Write every row of residuals.csv.")
@run_options
def fit(
    data: str,
    overrides: tuple[str, ...],
    through_origin: bool,
    **options: Any,
) -> None:
    """Fit a polynomial to a file, choosing its order, noise and outliers.

    DATA is a text table or a workbook, as it was saved; - is stdin.

    \b
    Example:
      polyfit fit calibration.csv --x load --y signal --max-residual 0.01
    """
    from polyfit_cli.cli.session import run_spec
    from polyfit_cli.spec import entries, loader

    given = [entries.Entry("data", data)]
    for key in ("x", "y", "y_err", "order", "max_residual"):
        if (value := options.pop(key)) is not None:
            given.append(entries.from_option(key, value))
    if through_origin:
        given.append(entries.Entry("intercept", "none", "--through-origin"))
    if options.pop("all_residuals"):
        given.append(entries.Entry("all_residuals", True, "--all-residuals"))
    overridden = entries.from_overrides(overrides)
    for entry in given[1:]:
        if any(other.key == entry.key for other in overridden):
            raise PolyfitError(f"{entry.source} and `{entry.key}=` set the same key. Give one.")
    run_spec(loader.load([*given, *overridden]), **options)
