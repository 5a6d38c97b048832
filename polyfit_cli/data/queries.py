"""The values at which a model is asked to predict: typed, or from a file."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.data import dates
from polyfit_cli.data.table import columns
from polyfit_cli.data.table.cells import DATE, Style
from polyfit_cli.data.table.read import ReadOptions, read_table
from polyfit_cli.data.table.rows import Columns
from polyfit_cli.errors import PolyfitError, quoted


class Wanted(NamedTuple):
    name: str  # of the model's column
    other: str  # the name of its other column
    date_origin: str | None = None
    date_format: str | None = None


def typed(words: Sequence[str], wanted: Wanted) -> tuple[Floats, list[str]]:
    values = np.empty(len(words))
    for k, word in enumerate(words):
        try:
            values[k] = _typed(word.strip(), wanted)
        except dates.BadDate as fault:
            raise PolyfitError(f"{fault} Or write the date as 2024-03-31.") from None
        except ValueError:
            kind = "a date or a number of days" if wanted.date_origin else "a number, such as -3.5"
            raise PolyfitError(f"{quoted(word)} is not {kind}.") from None
    return values, _zones([word for word in words if DATE.fullmatch(word)], wanted)


def from_file(path: str, wanted: Wanted) -> tuple[Floats, list[str]]:
    """The values in the model's column, and the warnings from reading them."""
    options = ReadOptions(
        path,
        partial(columns.for_prediction, name=wanted.name),
        dates=None if wanted.date_origin else False,
    )
    table = _read(options, wanted)
    (values,), warnings = table.values, table.warnings
    if table.columns[0].name == wanted.other != wanted.name:
        warnings.append(
            f"The column {quoted(wanted.other)} was taken for {quoted(wanted.name)}. To go the "
            "other way, add or leave out --inverse."
        )
    if values.dtype == object:
        warnings += _zones(values[:1], wanted)
        try:
            values = _days(values, wanted)
        except dates.BadDate as fault:
            raise options.fault(fault, table.lines[fault.index]) from None
    return values, warnings


def _read(options: ReadOptions, wanted: Wanted) -> Columns:
    try:
        return read_table(options)
    except PolyfitError:
        # Under the one right name, `10,5` is a number with a decimal comma and not two cells.
        with contextlib.suppress(PolyfitError):
            if Path(options.path).is_file():
                table = read_table(replace(options, delimiter=";"))
                if table.columns[0].name.casefold() == wanted.name.casefold():
                    return table
        raise


def _zones(cells: Any, wanted: Wanted) -> list[str]:
    zoned = str(wanted.date_origin).endswith("Z")
    if all(dates.has_zone(cell) == zoned for cell in cells):
        return []
    without = "A time without a zone is" if zoned else "The fitted times had no zone, and are"
    return [f"{without} taken as UTC."]


def _typed(word: str, wanted: Wanted) -> float:
    if wanted.date_origin and (wanted.date_format or DATE.fullmatch(word)):
        try:
            return float(_days([word], wanted)[0])
        except dates.BadDate:
            if DATE.fullmatch(word):
                raise
    return Style(".", grouped=False).read(word)


def _days(cells: Any, wanted: Wanted) -> Floats:
    """Dates may be written as the fitted file wrote them, or in any way that is not ambiguous."""
    try:
        times = dates.parse(cells, wanted.date_format)[0]
    except dates.BadDate:
        times = dates.parse(cells, None)[0]
    return dates.days_since(times, str(wanted.date_origin))
