"""Dates and timestamps, as days since an origin."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats, blocks
from polyfit_cli.errors import quoted

ISO = "ISO8601"


class BadDate(Exception):
    def __init__(self, index: int, cell: str, problem: str) -> None:
        super().__init__(f"{quoted(cell)} {problem}")
        self.index = index


def parse(cells: Sequence[str], date_format: str | None) -> tuple[Any, str | None]:
    """Times as datetime64 in UTC, and their format where a later reader would need it."""
    formats = [date_format] if date_format else _formats(cells[0])
    readings = [_read(cells, form) for form in formats]
    whole = [k for k, times in enumerate(readings) if not np.isnat(times).any()]
    if not whole:
        index = max(int(np.isnat(times).argmax()) for times in readings)
        like = f"in the `date_format` {date_format}" if date_format else "like the others"
        raise BadDate(index, cells[index], f"is not a date {like}. Mend it, or set `date_format`.")
    if len(whole) > 1 and (differs := readings[0] != readings[1]).any():
        index, choices = (
            int(differs.argmax()),
            " or ".join(f"`date_format={form}`" for form in formats),
        )
        raise BadDate(
            index, cells[index], f"could have the day or the month first. Say which: {choices}."
        )
    form = formats[whole[0]]
    return readings[whole[0]], None if form in (ISO, "mixed") else form


def days_of(cells: Sequence[str], origin: str, date_format: str | None) -> Floats:
    """Dates may be written as the fitted file wrote them, or in any way that is not ambiguous."""
    try:
        times = parse(cells, date_format)[0]
    except BadDate:
        times = parse(cells, None)[0]
    return days_since(times, origin)


def days_since(times: Any, origin: str) -> Floats:
    days: Floats = (times - _moment(origin)) / np.timedelta64(1, "D")
    return days


@np.errstate(invalid="ignore")
def as_times(days: Floats, origin: str) -> Any:
    return _moment(origin) + np.clip(days * 86400, -1e15, 1e15).round().astype("timedelta64[s]")


def as_text(days: Floats, origin: str) -> Any:
    return np.where(np.isnan(days), "", _written(as_times(days, origin), origin.endswith("Z")))


def origin_of(times: Any, zoned: bool) -> str:
    """The earliest time. If the times had a zone it is in UTC, and ends in Z."""
    return str(_written(times.min(), zoned))


def has_zone(cell: str) -> bool:
    return bool(re.search(r":\d\d(?:[.,]\d+)? ?(?:z|utc|[+-]\d\d(?::?\d\d)?)$", cell.strip(), re.I))


def days_between(origin: str, later: str) -> float:
    return float(days_since(_moment(later), origin))


def spreadsheet_day(origin: str) -> float:
    """The number that a spreadsheet holds for this time."""
    return days_between("1899-12-30", origin)


def _moment(origin: str) -> np.datetime64:
    return np.datetime64(origin.removesuffix("Z"))


def _written(times: Any, zoned: bool) -> Any:
    return np.datetime_as_string(times, *(("s", "UTC") if zoned else ("auto", "naive")))


def _formats(cell: str) -> list[str]:
    match = re.fullmatch(
        r"\d\d?([-/.])\d\d?[-/.](\d{4}|\d\d)(?:( +)\d\d?:\d\d(:\d\d)?(\.\d+)?( ?[AP]M)?)?",
        cell,
        re.IGNORECASE,
    )
    if match:
        mark, year, gap, seconds, fraction, half = match.groups()
        hours = "%I" if half else "%H"
        time = f" {hours}:%M" if gap else ""
        time += ":%S" if seconds else ""
        time += ".%f" if fraction else ""
        time += (half[:-2] + "%p") if half else ""
        end = ("%Y" if len(year) == 4 else "%y") + time
        return [f"%d{mark}%m{mark}{end}", f"%m{mark}%d{mark}{end}"]
    if re.match(r"\d{4}[-/.]", cell):
        return [ISO]
    if re.match(r"(?:\d\d?[- ][a-z]{3,}|[a-z]{3,}.*\d{4})", cell, re.IGNORECASE):
        return ["mixed"]  # the month is a word
    raise BadDate(0, cell, "is not a whole date. Say how to read it, as in `date_format=%H:%M:%S`.")


def _read(cells: Sequence[str], form: str) -> Any:
    import pandas as pd

    times = np.full(len(cells), "NaT", "datetime64[us]")
    for rows in blocks(len(cells), 50_000):
        part = np.asarray(cells[rows], dtype=object)
        try:
            with warnings.catch_warnings(action="ignore"):
                read = pd.to_datetime(part, format=form, utc=True, errors="coerce", cache=False)
        except (ValueError, OverflowError, re.error) as error:
            raise BadDate(
                0, cells[0], f"cannot be read with the `date_format` {quoted(form)}: {error}"
            ) from None
        times[rows] = read.tz_localize(None).to_numpy()
        if read.hasnans:  # this format is ruled out
            break
    return times
