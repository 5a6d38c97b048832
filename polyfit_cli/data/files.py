"""The points of a data file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from polyfit_cli.data import dates
from polyfit_cli.data.dataset import Copy, Dataset, Source, Unusable, measured
from polyfit_cli.data.dated import dated
from polyfit_cli.data.derived import Cells, derive
from polyfit_cli.data.recipe import Recipe, Wanted, recipe_for
from polyfit_cli.data.table.cells import is_value
from polyfit_cli.data.table.columns import Column, at
from polyfit_cli.data.table.grammar import find_numbers
from polyfit_cli.data.table.options import ReadOptions
from polyfit_cli.data.table.read import Columns, Request, read_layout, read_table, read_together
from polyfit_cli.data.table.rows import Passed
from polyfit_cli.errors import quoted
from polyfit_cli.wording import counted


def read_ahead(options: ReadOptions, choices: Sequence[Wanted]) -> dict[int, Columns]:
    """Tables for `from_file`, by position, of those choices that one pass over the file serves."""
    return read_together(options, [_request(options, wanted) for wanted in choices])


def from_file(options: ReadOptions, wanted: Wanted, table: Columns | None = None) -> Dataset:
    table = table or read_table(options, _request(options, wanted))
    recipe, lines = recipe_for(table.layout, wanted), table.lines
    try:
        read = {c.position: v for c, v in zip(table.columns, table.values, strict=True)}
        first = recipe.columns[0]
        texts, times, date_format = table.values[0], None, None
        read[first.position] = texts  # a time of day was read under its date's position
        written = dict(read)
        if texts.dtype == object and not first.as_text:
            days = texts if options.date_format else dates.durations(texts)
            if days.dtype == object:
                times, date_format = dates.parse(texts, options.date_format)
                days = dates.days_since(times, dates.origin_of(times, zoned=False))
            read[first.position] = days
        column = partial(_column, table, options, read)
        unread = [line for why in _UNREAD for line in table.passed.get(why, [])]
        cells = Cells(
            column,
            lines,
            "line",
            partial(_row_numbers, lines, unread),
            lambda c: dated(written[c.position], options.date_format),
            frozenset(unread),
        )
        found = derive(recipe, cells, wanted.exclude)
        values, labels, lines = found.values, found.labels, lines[found.kept]
        if times is not None and recipe.roles["x"] == first:
            origin = dates.origin_of(times[found.kept], dates.has_zone(texts[0]))
            labels = labels._replace(date_origin=origin, date_format=date_format)
            values["x"] = dates.days_since(times[found.kept], origin)
        elif times is not None:
            raise options.fault(f"{first} holds dates, which can be x but not part of a formula.")
        source = replace(
            _source(table, options, recipe),
            numbers=lines,
            y_err_name=found.names.get("y_err", ""),
            passed_over=[*table.passed_over, *found.left_out],
            groups=found.groups,
            gap_labels=_gap_labels(table, recipe),
        )
        return measured(values, labels, source)
    except dates.BadDate as fault:
        raise options.fault(f"in {table.columns[0]}, {fault}", lines[fault.index]) from None
    except Unusable as fault:
        part = recipe.roles.get(fault.role) or recipe.roles["weights"]
        where = part if isinstance(part, Column) else f"`{fault.role}`, {quoted(part.text)}"
        raise options.fault(f"in {where}, {fault}", lines[fault.row]) from None


def column_names(options: ReadOptions) -> list[str]:
    """Of the numeric columns."""
    request = Request(
        lambda layout: [at(layout, layout.numeric[0])._replace(as_text=True)], [], False
    )
    layout = read_layout(options, request)
    return [at(layout, k).name for k in layout.numeric]


_LABEL_NAME = re.compile(r"(?:\b|_)(?:id|run|serial|unit|batch|lot|sensor|group)(?:\b|_)", re.I)
_UNREAD = (Passed.GAP, Passed.OVERLOAD, Passed.EXCLUDED)


def _request(options: ReadOptions, wanted: Wanted) -> Request:
    return Request(
        choose=lambda layout: recipe_for(layout, wanted).columns,
        names=wanted.header_names,
        dated=True if options.date_format else None,
        excluded=frozenset(wanted.exclude),
    )


def _row_numbers(lines: Any, unread: list[int]) -> Any:
    """A row with a gap still counts."""
    return np.arange(1, len(lines) + 1) + np.searchsorted(sorted(unread), lines)


def _column(table: Columns, options: ReadOptions, read: dict[int, Any], column: Column) -> Any:
    """As the recipe wants it here, which for a column that it uses twice may not be as read."""
    values, k = read[column.position], column.position
    if column.as_text and values.dtype != object:
        return values.astype(str).astype(object)
    try:
        if column.as_text and table.layout.holds_dates(k):  # so that labels are in order
            return np.datetime_as_string(dates.parse(values, None)[0], "auto").astype(object)
    except dates.BadDate:
        return values
    if column.as_text or values.dtype != object:
        return values
    grammar, numbers = find_numbers(table.layout.cells(k), [], options.decimal), {}
    for label in set(values.tolist()):
        try:
            numbers[label] = grammar.read(label)
        except ValueError:
            numbers[label] = np.nan
    return np.array([numbers[label] for label in values.tolist()])


def _source(table: Columns, options: ReadOptions, recipe: Recipe) -> Source:
    piped = table.piped
    return Source(
        name=Path(options.path).name if piped is None else "stdin",
        warnings=table.warnings,
        hint=_hint(table, recipe),
        tables=_described(table),
        sheet=table.sheet,
        sha256=table.sha256,
        copies=[]
        if piped is None
        else [Copy("stdin.csv", partial(bytes, piped), {"data": "stdin.csv"})],
    )


def _gap_labels(table: Columns, recipe: Recipe) -> list[tuple[str, ...]]:
    """None with `where`, which cannot be asked of a row that was not read."""
    gaps = table.gaps if recipe.by and "where" not in recipe.roles else []
    return list(dict.fromkeys(tuple(cells[c.position] for c in recipe.by) for cells in gaps))


def _hint(table: Columns, recipe: Recipe) -> str:
    """Of an unused column whose labels repeat, as those of units or runs do."""
    layout = table.layout
    used = {column.position for column in table.columns}
    for k in [] if recipe.by else sorted(set(range(layout.filled)) - used):
        labels = layout.cells(k)
        repeats = all(labels) and 2 <= len(set(labels)) <= len(labels) / 3
        if repeats and (
            not all(map(is_value, set(labels))) or _LABEL_NAME.search(at(layout, k).name)
        ):
            return f"To fit each label in {at(layout, k)} on its own, add `by={k + 1}`."
    return ""


def _described(found: Columns) -> list[str]:
    layout = found.layout
    kinds = {k: "dates" if layout.holds_dates(k) else "numbers" for k in layout.numeric}
    columns = ", ".join(f"{at(layout, k)} {kinds.get(k, 'text')}" for k in range(layout.filled))
    used = f"{counted(len(found.lines), 'row')} from line {found.lines[0]}: {columns}"
    return [
        used if k == found.table else f"not used; {t}" for k, t in enumerate(found.tables, 1)
    ] or [used]
