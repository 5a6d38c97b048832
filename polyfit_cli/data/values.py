"""Numbers and dates as a Python caller passes them. pandas is imported only if they need it."""

import contextlib
import datetime
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from polyfit_cli.core.arrays import Floats
from polyfit_cli.data import dates
from polyfit_cli.data.dataset import Labels
from polyfit_cli.data.table.cells import DATE
from polyfit_cli.errors import KeyFault


class Times(NamedTuple):
    utc: Any  # datetime64, in the shape that was given
    zoned: bool
    date_format: str | None = None


def is_pandas(values: object) -> bool:
    return hasattr(values, "iloc") and hasattr(values, "index")


def floats(values: Any, name: str) -> Floats:
    """Real numbers, with NaN for what is missing or masked."""
    try:
        if values is None:
            raise TypeError("it is None")
        array = np.asanyarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"it holds {array.dtype}")
        if array.dtype == object and is_pandas(values):
            array = values.to_numpy(object, na_value=np.nan)
        array = array.astype(np.float64, copy=False)
        return np.asarray(array.filled(np.nan) if hasattr(array, "filled") else array)
    except (TypeError, ValueError, OverflowError) as error:
        raise KeyFault(name, f"must be real numbers: {error}.") from None


def x_values(values: Any, name: str, date_format: str | None = None) -> Floats | Times:
    """Numbers or dates. Durations become numbers of days."""
    try:
        array = np.asarray(values)
    except TypeError, ValueError:
        return floats(values, name)
    if array.dtype == object and array.size and isinstance(array.flat[0], datetime.timedelta):
        with contextlib.suppress(TypeError, ValueError):
            array = array.astype("timedelta64[us]")
    if array.dtype.kind == "m":
        return np.asarray(array / np.timedelta64(1, "D"))
    if array.dtype.kind == "M":
        return Times(array.astype("datetime64[us]"), zoned=False)
    if array.dtype.kind in "OU" and (times := _times(array, name, date_format)):
        return times
    return floats(values, name)


def x_of_model(values: Any, name: str, labels: Labels) -> Floats:
    """Values of x in a model's own units, which for dates are days since its origin."""
    try:
        x = x_values(values, name, labels.date_format)
    except KeyFault:
        x = x_values(values, name)
    if not isinstance(x, Times):
        return x
    if labels.date_origin is None:
        raise KeyFault(name, "holds dates, and this model was fitted to numbers.")
    try:
        return np.asarray(dates.days_of_model(x.utc, x.date_format, labels.date_origin))
    except dates.BadDate as fault:
        raise KeyFault(name, str(fault)) from None


def _times(array: Any, name: str, date_format: str | None) -> Times | None:
    """None if the objects or strings are not dates."""
    present = ~np.asarray(pd.isna(array))
    cells, utc = array[present], np.full(array.shape, "NaT", "datetime64[us]")
    first = cells[0] if cells.size else None
    if isinstance(first, str) and (date_format or DATE.fullmatch(first.strip())):
        try:
            utc[present], date_format = dates.parse([str(c).strip() for c in cells], date_format)
        except dates.BadDate as fault:
            raise KeyFault(name, str(fault)) from None
        return Times(utc, dates.has_zone(first), date_format)
    if not isinstance(first, datetime.date | np.datetime64 | pd.Period):
        return None
    try:
        cells = pd.PeriodIndex(cells).to_timestamp() if isinstance(first, pd.Period) else cells
        utc[present] = pd.to_datetime(cells, utc=True).tz_localize(None).to_numpy()
    except (TypeError, ValueError, OverflowError) as error:
        raise KeyFault(name, f"must be all dates or all numbers: {error}.") from None
    return Times(utc, getattr(first, "tzinfo", None) is not None)
