"""The points of a DataFrame, whose columns are chosen as a file's are."""

import contextlib
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from polyfit_cli.data.arrays import from_arrays
from polyfit_cli.data.dataset import Copy, Dataset, Unusable
from polyfit_cli.data.dated import dated
from polyfit_cli.data.derived import Cells, derive
from polyfit_cli.data.groups import Coded, coded
from polyfit_cli.data.recipe import ROLES, Recipe, Wanted, recipe_for
from polyfit_cli.data.table.cells import is_value
from polyfit_cli.data.table.columns import Column, Unreadable
from polyfit_cli.data.table.header import Header
from polyfit_cli.data.table.layout import Layout
from polyfit_cli.data.table.options import ReadOptions
from polyfit_cli.data.table.records import Record
from polyfit_cli.data.values import Times, floats, x_values
from polyfit_cli.errors import KeyFault, PolyfitError

SAMPLE_ROWS = 20


def from_frame(frame: Any, options: ReadOptions, wanted: Wanted) -> Dataset:
    for key in ("sheet", "table", "delimiter", "decimal", "encoding"):
        if getattr(options, key) is not None:
            raise KeyFault(key, "is for reading a file, and `data` is a DataFrame. Remove it.")
    frame = _with_index(_as_frame(frame), wanted)
    names = [str(name) for name in frame.columns]
    recipe = _recipe(frame, names, wanted)
    chosen = frame.iloc[:, [column.position for column in recipe.columns]].copy()
    read = {
        c.position: _masked(chosen.iloc[:, k], options.marks) for k, c in enumerate(recipe.columns)
    }
    numbers = np.arange(len(frame))
    own = cache(partial(_column, read, recipe, options))
    cells = Cells(
        own, numbers, "position", lambda: numbers + 1, lambda c: dated(own(c), options.date_format)
    )
    try:
        found = derive(replace(recipe, by=[]), cells, wanted.exclude)
    except Unusable as fault:
        raise PolyfitError(f"`{fault.role}`, position {fault.row}: {fault}") from None
    index = frame.index[found.kept]
    given = {r: pd.Series(v, index, name=found.names[r]) for r, v in found.values.items()}
    if isinstance(x := recipe.roles["x"], Column):  # it may hold dates
        given["x"] = read[x.position].iloc[found.kept]
    dataset = from_arrays(given, options.date_format, _numbers(options.marks), numbers[found.kept])
    assert dataset.source and dataset.source.numbers is not None
    used, by = dataset.source.numbers, {c.name: _coded(read[c.position]) for c in recipe.by}
    kept = numbers[found.kept]
    gaps = np.setdiff1d(kept, used, True) if by and len(used) < len(kept) else kept[:0]
    places = {column.position: f"column:{k}" for k, column in enumerate(recipe.columns, 1)}
    keys: dict[str, Any] = {
        r: places[c.position] for r, c in recipe.roles.items() if isinstance(c, Column)
    }
    keys |= {"data": "frame.csv", "date_format": dataset.labels.date_format}
    keys["exclude"] = tuple(position + 2 for position in wanted.exclude)
    source = replace(
        dataset.source,
        name="DataFrame",
        copies=[Copy("frame.csv", partial(_as_csv, chosen), keys)],
        passed_over=found.left_out,
        gap_labels=list(zip(*(texts[codes[gaps]] for texts, codes in by.values()), strict=True)),
        groups={name: Coded(texts, codes[used]) for name, (texts, codes) in by.items()},
    )
    labels = found.labels._replace(
        date_origin=dataset.labels.date_origin, date_format=keys["date_format"]
    )
    return replace(dataset, source=source, labels=labels)


def _recipe(frame: pd.DataFrame, names: list[str], wanted: Wanted) -> Recipe:
    def by_label(text: Any) -> Any:
        """In a DataFrame the label 2 is a name, and not the second column."""
        return f"name:{text}" if text in names and text.isdecimal() else text

    roles = {role: by_label(getattr(wanted, role)) for role in ROLES}
    try:
        return recipe_for(
            _layout(frame, names), wanted._replace(**roles, by=tuple(map(by_label, wanted.by)))
        )
    except Unreadable as fault:
        raise KeyFault("data", str(fault)) from None


def _column(read: dict[int, Any], recipe: Recipe, options: ReadOptions, column: Column) -> Any:
    cells = read[column.position]
    if column.as_text:
        texts, codes = _coded(cells)
        return texts[codes]
    role = next((role for role, part in recipe.roles.items() if part == column), column.name)
    values = x_values(cells, role, options.date_format) if role == "x" else floats(cells, role)
    if isinstance(values, Times):
        return (values.utc - np.nanmin(values.utc)) / np.timedelta64(1, "D")
    return (
        np.where(np.isin(values, _numbers(options.marks)), np.nan, values)
        if options.marks
        else values
    )


def _coded(cells: pd.Series) -> Coded:
    """As text. Labels repeat, so each is written once, unless unlike ones could be equal."""
    is_mixed = cells.dtype == object or cells.dtype.kind == "f"  # 1 == True, and 0.0 == -0.0
    codes, distinct = pd.factorize(cells.astype(str) if is_mixed else cells)
    texts, own = coded(np.append(distinct.astype(str).to_numpy(object), ""))  # a gap's code is -1
    return Coded(texts, own[codes])


def _as_frame(data: Any) -> pd.DataFrame:
    """Also from a dict of columns, a structured array, or another library's frame."""
    try:
        if not isinstance(data, pd.DataFrame) and hasattr(data, "columns"):
            data = {name: np.asarray(data[name]) for name in data.columns}
        frame = pd.DataFrame(data)
    except (TypeError, ValueError) as error:
        problem = f"must be a path or a DataFrame, not this {type(data).__name__} ({error})."
        raise KeyFault("data", problem) from None
    if frame.empty:
        raise KeyFault("data", "has no rows.")
    return frame


def _with_index(frame: pd.DataFrame, wanted: Wanted) -> pd.DataFrame:
    """The index serves as a column if it is asked for by name, or x has no other."""
    index = frame.index
    named = index.name is not None and str(index.name) in (*wanted, *wanted.by)
    if index.name in frame.columns or not (named or (frame.shape[1] == 1 and index.nlevels == 1)):
        return frame
    frame = frame.copy(deep=False)
    frame.insert(0, index.name or "index", index, allow_duplicates=True)
    return frame


def _layout(frame: pd.DataFrame, names: list[str]) -> Layout:
    sample = frame.head(SAMPLE_ROWS).to_numpy(object).tolist()
    rows = [Record(0, [str(cell) for cell in row]) for row in sample]
    numeric = [
        k
        for k, dtype in enumerate(frame.dtypes)
        if dtype.kind in "iufmM" or any(is_value(row.cells[k]) for row in rows)
    ]
    return Layout(0, len(names), len(names), numeric, [Header(0, names, True)], rows)


def _masked(cells: pd.Series, marks: frozenset[str]) -> pd.Series:
    if not marks or cells.dtype.kind != "O":
        return cells
    return cells.mask(cells.astype(str).str.strip().str.lower().isin(marks))


def _numbers(marks: frozenset[str]) -> list[float]:
    numbers = []
    for mark in marks:
        with contextlib.suppress(ValueError):
            numbers.append(float(mark))
    return numbers


def _as_csv(frame: pd.DataFrame) -> bytes:
    if frame.iloc[:, 0].dtype.kind == "m":  # durations are fitted as days
        frame = frame.copy()
        frame.isetitem(0, np.asarray(x_values(frame.iloc[:, 0], "x")))
    return frame.to_csv(index=False, lineterminator="\n").encode(errors="backslashreplace")
