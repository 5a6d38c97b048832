"""polyfit predict"""

import math
import sys

import click

from polyfit_cli.cli.messages import complain
from polyfit_cli.errors import PolyfitError
from polyfit_cli.wording import counted


# Unknown options are let through, so that a VALUE may be negative.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("path", metavar="MODEL", type=click.Path(readable=False))
@click.argument("words", metavar="[VALUE]...", nargs=-1)
@click.option(
    "--from",
    "file",
    metavar="FILE",
    type=click.Path(allow_dash=True, readable=False),
    help="Read the values from the model's column of FILE, or its only column.",
)
@click.option("--inverse", is_flag=True, help="The values are readings of y: find their x.")
@click.option("--level", default=0.95, show_default=True, help="The coverage of the intervals.")
@click.option("--extrapolate", is_flag=True, help="Allow values outside the fitted range.")
def predict(
    path: str,
    words: tuple[str, ...],
    file: str | None,
    inverse: bool,
    level: float,
    extrapolate: bool,
) -> None:
    """Evaluate a saved model, with confidence and prediction intervals.

    MODEL is a model.json or its results folder. The output is a table on a terminal, and CSV
    when piped.

    \b
    Example:
      polyfit predict results/latest 12.5 -3
    """
    from polyfit_cli.data import queries
    from polyfit_cli.model import loading, prediction
    from polyfit_cli.report.predictions import print_predictions

    for word in (path, *words):
        if word.startswith("--"):
            raise click.NoSuchOption(word)
    if bool(words) == (file is not None):
        raise PolyfitError("Give the values after MODEL, or else --from FILE.")
    model = loading.load(path)
    query = (
        queries.Query(model.labels.y, model.labels.x)
        if inverse
        else queries.Query(
            model.labels.x, model.labels.y, model.labels.date_origin, model.labels.date_format
        )
    )
    values, warnings = (
        queries.typed(words, query) if file is None else queries.from_file(file, query)
    )
    found = (prediction.backward if inverse else prediction.forward)(
        model, values, level, extrapolate
    )
    # In a file, a value that has no answer loses no other.
    table = found.complete() if file is None else found.table
    print_predictions(model, table, level, as_csv=not sys.stdout.isatty())

    if inverse and model.noise.weighted and model.noise.stated is None:
        warnings.append(
            "The interval covers the curve alone: this model was saved without its `y_err`. Fit "
            "the data again to allow for a new reading's noise."
        )
    if extrapolate and ((table["x"] < model.x_range[0]) | (table["x"] > model.x_range[1])).any():
        warnings.append(
            f"Outside the fitted range, {model.range_text}, the intervals hold only if the "
            f"polynomial does."
        )
    for warning in filter(None, [*warnings, model.noise.widening_note, model.status_warning]):
        complain("Warning", warning)
    if found.problems:
        empty = sum(map(math.isnan, table["x" if inverse else "y"].tolist()))
        rows = f"{empty:,} of {counted(len(values), 'row')} {'is' if empty == 1 else 'are'} empty"
        raise PolyfitError(f"{rows}. {' '.join(found.problems)}")
