"""The points of a DataFrame, whose columns are chosen as a file's are."""

import contextlib
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polyfit_cli.data.arrays import from_arrays
from polyfit_cli.data.dataset import Copy, Dataset
from polyfit_cli.data.table.cells import is_value
from polyfit_cli.data.table.columns import Unreadable, Wanted, for_fit
from polyfit_cli.data.table.header import Header
from polyfit_cli.data.table.layout import Layout
from polyfit_cli.data.table.options import ReadOptions
from polyfit_cli.data.table.records import Record
from polyfit_cli.data.values import x_values
from polyfit_cli.errors import KeyFault

SAMPLE_ROWS = 20


def from_frame(frame: Any, options: ReadOptions, wanted: Wanted) -> Dataset:
    for key in ("sheet", "table", "delimiter", "decimal", "encoding"):
        if getattr(options, key) is not None:
            raise KeyFault(key, "is for reading a file, and `data` is a DataFrame. Remove it.")
    frame = _with_index(_as_frame(frame), wanted)
    names = [str(name) for name in frame.columns]
    # In a DataFrame the label 2 is a name, and not the second column.
    wanted = Wanted(*(f"column:{names.index(w) + 1}" if names.count(w) == 1 else w for w in wanted))  # type: ignore[arg-type]
    try:
        columns = for_fit(_layout(frame, names), wanted)
    except Unreadable as fault:
        raise KeyFault("data", str(fault)) from None
    chosen = frame.iloc[:, [column.position for column in columns]].copy()
    given = {role: chosen.iloc[:, k] for k, role in enumerate(Wanted._fields[: len(columns)])}
    given = {role: _masked(cells, options.marks) for role, cells in given.items()}
    dataset = from_arrays(given, options.date_format, _numbers(options.marks))
    assert dataset.source
    keys = {role: f"column:{k}" for k, role in enumerate(given, 1)} | {
        "data": "frame.csv",
        "date_format": dataset.labels.date_format,
    }
    copy = Copy("frame.csv", partial(_as_csv, chosen), keys)
    return replace(dataset, source=replace(dataset.source, name="DataFrame", copies=[copy]))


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
    named = index.name is not None and str(index.name) in wanted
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


def _masked(cells: "pd.Series[Any]", marks: frozenset[str]) -> "pd.Series[Any]":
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
