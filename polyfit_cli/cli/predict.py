"""polyfit predict"""

import math
import sys

import click

from polyfit_cli.cli.messages import complain
from polyfit_cli.errors import PolyfitError
from polyfit_cli.wording import counted
lazy from polyfit_cli.cli.answers import Question
lazy from polyfit_cli.model import loading
lazy from polyfit_cli.model.groups import GroupModels
lazy from polyfit_cli.model.reading import Reading
lazy from polyfit_cli.report.predictions import print_predictions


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
@click.option(
    "--group", metavar="LABEL", help="The group to use. With --from, by default each row's own."
)
@click.option("--inverse", is_flag=True, help="The values are readings of y: find their x.")
@click.option("--level", default=0.95, show_default=True, help="The coverage of the intervals.")
@click.option("--extrapolate", is_flag=True, help="Allow values outside the fitted range.")
@click.option(
    "--replicates",
    metavar="M",
    type=click.IntRange(min=1),
    default=1,
    help="Each reading is the mean of M.",
)
@click.option(
    "--reading-err",
    metavar="SD",
    type=click.FloatRange(min=0),
    help="The standard deviation of one new reading. By default it is the model's.",
)
@click.option("--derivative", is_flag=True, help="Give the slope, in the column y.")
def predict(
    path: str,
    words: tuple[str, ...],
    file: str | None,
    group: str | None,
    inverse: bool,
    level: float,
    extrapolate: bool,
    replicates: int,
    reading_err: float | None,
    derivative: bool,
) -> None:
    """Evaluate a saved model, with confidence and prediction intervals.

    MODEL is a model.json or its results folder. A VALUE may be negative. The output is a table on
    a terminal, and CSV when piped.

    \b
    Example:
      polyfit predict results/latest 12.5 40
    """
    for word in (path, *words):
        if word.startswith("--"):
            raise click.NoSuchOption(word)
    if bool(words) == (file is not None):
        raise PolyfitError("Give the values after MODEL, or else --from FILE.")
    if derivative and (inverse or replicates > 1 or reading_err is not None):
        raise PolyfitError(
            "--derivative gives the slope at each x, and cannot go with --inverse, --replicates "
            "or --reading-err, which are about readings."
        )
    question = Question(inverse, derivative, level, extrapolate, Reading(replicates, reading_err))
    saved = loading.load_any(path)
    if file is None:
        answers = question.of_words(loading.one_of(saved, group), words)
    elif isinstance(saved, GroupModels) and group is None:
        answers = question.of_groups(saved, file)
    else:
        answers = question.of_file(loading.one_of(saved, group), file)
    model, table, warnings, problems = answers
    print_predictions(model, table, level, as_csv=not sys.stdout.isatty(), replicates=replicates)
    for warning in warnings:
        complain("Warning", warning)
    if problems:
        found = table["x" if inverse else "y"].tolist()
        empty = sum(map(math.isnan, found))
        rows = f"{empty:,} of {counted(len(found), 'row')} {'is' if empty == 1 else 'are'} empty"
        raise PolyfitError(f"{rows}. {' '.join(problems)}")
