"""The points of arrays or pandas Series."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
lazy import pandas as pd

from polyfit_cli import limits
from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.data import dates
from polyfit_cli.data.dataset import Dataset, Labels, Source, Unusable, measured
from polyfit_cli.data.values import Times, floats, is_pandas, x_values
from polyfit_cli.errors import KeyFault, PolyfitError, quoted
from polyfit_cli.wording import counted, listed

COPIED_ROWS = 100_000  # a copy of more would cost a good part of the fit's time and memory


def from_arrays(
    given: Mapping[str, Any],
    date_format: str | None = None,
    missing: Sequence[float] = (),
    numbers: Ints | None = None,
) -> Dataset:
    """From x, y and any y_err. In pandas objects a missing value skips its row, as in a file."""
    given, index = _aligned(given)
    names = {role: _name(values, role) for role, values in given.items()}
    labels = Labels(names["x"], names["y"])
    x = x_values(given["x"], "x", date_format)
    columns = {role: floats(values, role) for role, values in given.items() if role != "x"}
    columns = _flat({"x": x.utc if isinstance(x, Times) else x, **columns})
    source = Source("Data", "position", numbers, y_err_name=names.get("y_err", ""), index=index)

    if index is not None:
        columns, source = _without_missing(columns, source, missing)
    if isinstance(x, Times):
        if (gaps := np.isnan(columns["x"])).any():
            raise PolyfitError(f"`x`, position {gaps.argmax()}: NaT is not a date. Leave it out.")
        origin = dates.origin_of(columns["x"], x.zoned)
        labels = labels._replace(date_origin=origin, date_format=x.date_format)
        columns["x"] = dates.days_since(columns["x"], origin)
    # Residuals are computed later, by when the caller may have reused the arrays.
    if len(columns["x"]) <= COPIED_ROWS:
        columns = {role: values.copy() for role, values in columns.items()}
    else:
        views = [values[:: len(values) // 4096] for values in columns.values()]
        source = replace(source, unchanged=partial(np.array_equal, views, np.array(views)))
    try:
        return measured(columns, labels, source)
    except Unusable as fault:
        position = source.number(fault.row)
        raise PolyfitError(f"`{fault.role}`, position {position}: {fault}") from None


def as_columns(given: Mapping[str, Any]) -> Any:
    """Arrays or Series as a DataFrame, in the order given, for keys that work on a table."""
    given, index = _aligned(given)
    columns = _flat({role: np.asarray(values) for role, values in given.items()})
    frame = pd.DataFrame(columns, index)
    frame.columns = pd.Index([_name(values, role) for role, values in given.items()])
    return frame


def as_curves(given: Mapping[str, Any]) -> Any:
    """The same for a y of shape (points, curves): one curve after another, with their labels."""
    given, _ = _aligned(given)
    points, count = np.shape(given["y"])
    columns = {}
    for role, values in given.items():
        array = np.asarray(values)
        if array.shape not in ((), (points,), (points, count)):
            raise KeyFault(role, f"has shape {array.shape}, and `y` has {points, count}.")
        columns[role] = np.broadcast_to(array.T, (count, points)).ravel()
    names = [str(name) for name in getattr(given["y"], "columns", range(count))]
    frame = pd.DataFrame({**columns, "by": np.repeat(np.array(names, object), points)})
    frame.columns = pd.Index([_name(given["x"], "x"), "value", *list(given)[2:], "y"])
    return frame


def _aligned(given: Mapping[str, Any]) -> tuple[dict[str, Any], Any]:
    """Each Series in the order of the first one's labels, and those labels."""
    aligned = dict(given)
    roles = [role for role, values in given.items() if is_pandas(values)]
    if not roles:
        return aligned, None
    index = given[roles[0]].index
    for role in roles[1:]:
        own = given[role].index
        if own.equals(index):
            continue
        advice = "To pair them by position, pass `.to_numpy()` of each."
        if not (own.is_unique and index.is_unique):
            raise KeyFault(
                role, f"its index differs from that of `{roles[0]}`, and repeats a label. {advice}"
            )
        if len(odd := index.symmetric_difference(own, sort=False)):
            problem = f"its index and that of `{roles[0]}` do not both hold {quoted(odd[0])}."
            raise KeyFault(role, f"{problem} {advice}")
        if len(roles) < sum(np.ndim(values) > 0 for values in given.values()):
            problem = f"its index is in another order than that of `{roles[0]}`"
            raise KeyFault(
                role, f"{problem}, so the plain array could follow either. Make it a Series."
            )
        aligned[role] = given[role].reindex(index)
    return aligned, index


def _name(values: Any, role: str) -> str:
    name = getattr(values, "name", None)
    return role if name is None else str(name)


def _flat(columns: dict[str, Any]) -> dict[str, Any]:
    rows = columns["x"].size
    if not 0 < rows <= limits.POINTS:
        raise KeyFault(
            "x", f"has {rows:,} values, and a fit takes from 1 to the limit of {limits.POINTS:,}."
        )
    flat = {}
    for role, values in columns.items():
        if role in ("y_err", "x_err", "weights") and values.ndim == 0:
            values = np.full(rows, values)
        if values.size != rows or values.squeeze().ndim > 1:
            raise KeyFault(
                role, f"has shape {values.shape}. Give x and y as flat arrays of one length."
            )
        flat[role] = values.reshape(-1)
    return flat


def _without_missing(
    columns: dict[str, Floats], source: Source, marks: Sequence[float]
) -> tuple[dict[str, Floats], Source]:
    gaps = np.zeros(len(columns["x"]), bool)
    for values in columns.values():
        gaps |= np.isnan(values)
        if marks and values.dtype.kind == "f":
            gaps |= np.isin(values, marks)
    if not gaps.any():
        return columns, source
    if gaps.all():
        raise PolyfitError(f"No row has a value in {' and '.join(map(quoted, columns))}.")
    skipped, kept = source.number(np.flatnonzero(gaps)).tolist(), np.flatnonzero(~gaps)
    warning = (
        f"Skipped {counted(len(skipped), 'row')} with a missing value: "
        f"{listed(source.place, skipped)}."
    )
    source = replace(
        source, numbers=source.number(kept), index=source.index[kept], warnings=[warning]
    )
    return {role: values[kept] for role, values in columns.items()}, source
