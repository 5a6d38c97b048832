"""The values at which a model is asked to predict: typed, or from a file."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli import latest
from polyfit_cli.core.arrays import Floats
from polyfit_cli.data import dates
from polyfit_cli.data.table import columns
from polyfit_cli.data.table.cells import DATE
from polyfit_cli.data.table.columns import Column, Unreadable
from polyfit_cli.data.table.grammar import Numbers
from polyfit_cli.data.table.layout import Layout
from polyfit_cli.data.table.options import ReadOptions
from polyfit_cli.data.table.read import Columns, Request, read_table
from polyfit_cli.errors import PolyfitError, quoted


class Query(NamedTuple):
    name: str  # of the model's column
    other: str  # the name of its other column
    date_origin: str | None = None
    date_format: str | None = None


def typed(words: Sequence[str], query: Query) -> tuple[Floats, list[str]]:
    values = np.empty(len(words))
    for k, word in enumerate(words):
        try:
            values[k] = _typed(word.strip(), query)
        except dates.BadDate as fault:
            raise PolyfitError(f"{fault} Or write the date as 2024-03-31.") from None
        except ValueError:
            kind = "a date or a number of days" if query.date_origin else "a number, such as -3.5"
            raise PolyfitError(f"{quoted(word)} is not {kind}.") from None
    return values, _zones([word for word in words if DATE.fullmatch(word)], query)


class Asked(NamedTuple):
    """The values in a file, and the labels of their groups."""

    options: ReadOptions
    table: Columns

    @property
    def labels(self) -> list[Any]:
        return self.table.values[1:]

    def values(self, query: Query, rows: Any = slice(None)) -> tuple[Floats, list[str]]:
        """In the units of that model, with the warnings from reading them."""
        table = self.table
        values, warnings = table.values[0][rows], table.warnings
        if table.columns[0].name == query.other != query.name:
            warnings.append(
                f"The column {quoted(query.other)} was taken for {quoted(query.name)}. To go the "
                "other way, add or leave out --inverse."
            )
        if values.dtype == object:
            warnings += _zones(values[:1], query)
            try:
                values = dates.days_of(values, str(query.date_origin), query.date_format)
            except dates.BadDate as fault:
                raise self.options.fault(fault, table.lines[rows][fault.index]) from None
        return values, warnings


def from_file(path: str, query: Query, by: Sequence[str] = (), groups: str = "") -> Asked:
    """`groups` lists those that the columns `by` may hold."""
    options = ReadOptions(str(latest.resolved(path)))
    return Asked(options, _read(options, query, by, groups))


def _chosen(name: str, by: Sequence[str], groups: str, layout: Layout) -> list[Column]:
    chosen = columns.for_prediction(layout, name)
    for label in by:
        if (found := columns.by_name(layout, label)) in (None, chosen[0]):
            raise Unreadable(
                f"the model has the groups {groups}. Choose one with --group, or give each row's "
                f"in a column {quoted(label)}."
            )
        chosen += [found._replace(as_text=True)] if found else []
    return chosen


def _read(options: ReadOptions, query: Query, by: Sequence[str], groups: str) -> Columns:
    choose = partial(_chosen, query.name, by, groups)
    request = Request(choose, [query.name], dated=None if query.date_origin else False)
    try:
        return read_table(options, request)
    except PolyfitError:
        # Under the one right name, `10,5` is a number with a decimal comma and not two cells.
        with contextlib.suppress(PolyfitError):
            if Path(options.path).is_file():
                table = read_table(replace(options, delimiter=";"), request)
                if table.columns[0].name.casefold() == query.name.casefold():
                    return table
        raise


def _zones(cells: Any, query: Query) -> list[str]:
    zoned = str(query.date_origin).endswith("Z")
    if all(dates.has_zone(cell) == zoned for cell in cells):
        return []
    without = "A time without a zone is" if zoned else "The fitted times had no zone, and are"
    return [f"{without} taken as UTC."]


def _typed(word: str, query: Query) -> float:
    if query.date_origin and (query.date_format or DATE.fullmatch(word)):
        try:
            return float(dates.days_of([word], query.date_origin, query.date_format)[0])
        except dates.BadDate:
            if DATE.fullmatch(word):
                raise
    return Numbers(".", grouped=False).read(word)
