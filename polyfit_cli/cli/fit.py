"""polyfit fit"""

import math
from typing import Any

import click

from polyfit_cli.cli.messages import fail_check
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
@click.option(
    "--max-residual", type=float, metavar="T", help="Exit 1 if a residual's size exceeds T."
)
@run_options
def fit(
    data: str,
    overrides: tuple[str, ...],
    through_origin: bool,
    max_residual: float | None,
    **options: Any,
) -> None:
    """Fit a polynomial to a file of measurements, choosing its order.

    DATA is a text table or a workbook, as it was saved; - is stdin.

    \b
    Example:
      polyfit fit calibration.csv --x load --y signal --max-residual 0.01
    """
    from polyfit_cli.cli.session import run_spec
    from polyfit_cli.spec import entries, loader

    if max_residual is not None and not 0 <= max_residual < math.inf:
        raise PolyfitError(f"--max-residual must be a number from 0 up, not {max_residual}.")
    given = [entries.Entry("data", data)]
    for key in ("x", "y", "y_err", "order"):
        if (value := options.pop(key)) is not None:
            given.append(entries.from_option(key, value))
    if through_origin:
        given.append(entries.Entry("intercept", "none", "--through-origin"))
    study = run_spec(loader.load([*given, *entries.from_overrides(overrides)]), **options)
    if study is None or max_residual is None:
        return
    if study.best is None:
        fail_check("--max-residual: there is no fit to check.")
    row = (diagnostics := study.best.diagnostics).largest
    if abs(largest := diagnostics.residuals[row]) > max_residual:
        fail_check(
            f"the residual on {diagnostics.place(row)} is {largest:.6g}, beyond "
            f"--max-residual {max_residual:g}."
        )
