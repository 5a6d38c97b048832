"""polyfit predict"""

import sys

import click

from polyfit_cli.cli.messages import complain
from polyfit_cli.errors import PolyfitError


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
    from polyfit_cli.model import file as model_file
    from polyfit_cli.model import prediction
    from polyfit_cli.report.predictions import print_predictions

    for word in (path, *words):
        if word.startswith("--"):
            raise click.NoSuchOption(word)
    if bool(words) == (file is not None):
        raise PolyfitError("Give the values after MODEL, or else --from FILE.")
    model = model_file.load(path)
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
    table = (prediction.backward if inverse else prediction.forward)(
        model, values, level, extrapolate
    )
    print_predictions(model, table, level, as_csv=not sys.stdout.isatty())

    if inverse and model.weighted:
        warnings.append(
            "The interval covers the curve alone: with `y_err`, a new reading's noise is not known."
        )
    if (
        extrapolate
        and not model.x_range[0] <= table["x"].min() <= table["x"].max() <= model.x_range[1]
    ):
        warnings.append(
            f"Outside the fitted range, {model.range_text}, the intervals hold only if the "
            f"polynomial does."
        )
    for warning in filter(None, [*warnings, model.status_warning]):
        complain("Warning", warning)
