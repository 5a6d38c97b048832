"""Dates and timestamps, as days since an origin."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
lazy import pandas as pd

from polyfit_cli.core.arrays import Floats, blocks
from polyfit_cli.errors import quoted

ISO = "ISO8601"
_DURATION = re.compile(r"(\d+):([0-5]?\d):([0-5]?\d(?:[.,]\d+)?)")
_CLOCK = r"\d\d?:\d\d?(:\d\d?)?([.,]\d+)?( ?[AP]M)?"
_HOUR = np.timedelta64(1, "h")
LATEST_YEAR = 2049  # that two digits can stand for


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
            " or ".join(f'`"date_format={form}"`' for form in formats),
        )
        raise BadDate(
            index, cells[index], f"could have the day or the month first. Say which: {choices}."
        )
    times, form = readings[whole[0]], formats[whole[0]]
    if "%y" in form:
        times = _in_century_from(times, _first_year(times))
    if _is_clock(form):
        times = _past_midnight(times)
    return times, None if form in (ISO, "mixed") else form


def durations(cells: Any) -> Any:
    """Times such as `36:00:00` as days, if they pass 24 hours; otherwise the cells as they are."""
    if not _DURATION.fullmatch(cells[0]):
        return cells
    parts = [_DURATION.fullmatch(cell) for cell in cells]
    if all(part is None or int(part[1]) < 24 for part in parts):
        return cells
    if None in parts:
        raise BadDate(index := parts.index(None), cells[index], "is not a time like the others.")
    clock = np.array(
        [[float(n.replace(",", ".")) for n in part.groups()] for part in parts if part]
    )
    return clock @ [3600, 60, 1] / 86400


def days_of(cells: Sequence[str], origin: str, date_format: str | None) -> Floats:
    """Dates may be written as the fitted file wrote them, or in any way that is not ambiguous."""
    try:
        times, form = parse(cells, date_format)
    except BadDate:
        times, form = parse(cells, None)
    return days_of_model(times, form, origin)


def days_of_model(times: Any, date_format: str | None, origin: str) -> Floats:
    """A time without its day, or a year without its century, is taken to be near the origin."""
    if "%y" in (date_format or ""):
        times = _in_century_from(times, int(origin[:4]) - 20)
    days = days_since(times, origin)
    if not _is_clock(date_format or ISO):
        return days
    if not origin.startswith("1900-01-01"):
        raise BadDate(0, str(times.flat[0])[11:19], "is a time with no date.")
    return days + (days < 0)


def days_since(times: Any, origin: str) -> Floats:
    days: Floats = (times - _moment(origin)) / np.timedelta64(1, "D")
    return days


@np.errstate(invalid="ignore")
def as_times(days: Floats, origin: str) -> Any:
    return _moment(origin) + np.clip(days * 86400, -1e15, 1e15).round().astype("timedelta64[s]")


def from_earliest(days: Floats, origin: str) -> tuple[Floats, list[str]]:
    """Each row of days counted from its own earliest time, and those origins."""
    times = _moment(origin) + (days * 86400e6).round().astype("timedelta64[us]")
    origins = _written(times.min(axis=1), origin.endswith("Z")).tolist()
    # As they are written, which with a zone is to the whole second.
    moments = np.array(list(map(_moment, origins)), times.dtype)
    return (times - moments[:, None]) / np.timedelta64(1, "D"), origins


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


def _is_clock(date_format: str) -> bool:
    return bool(re.search("%[HI]", date_format)) and not re.search("%[djmbBYy]", date_format)


def _past_midnight(times: Any) -> Any:
    """Count the days of a clock that runs one way, but for its jumps at midnight."""
    steps = np.diff(times) / _HOUR
    if (steps >= 0).all() or (steps <= 0).all():
        return times
    way = 1 if (steps > 0).sum() >= (steps < 0).sum() else -1
    jumps = way * steps < -12
    if (way * steps[~jumps] < -1).any():  # an hour allows for the end of summer time
        return times
    days = way * np.append(0, np.cumsum(jumps))
    return times + (days - days.min()) * 24 * _HOUR


def _first_year(times: Any) -> int:
    """Of the shortest run of years that holds all these two-digit ones."""
    years = np.unique(_years(times) % 100)
    gaps = np.diff(years, append=years[0] + 100)
    last = LATEST_YEAR - (LATEST_YEAR - years[gaps.argmax()]) % 100
    return int(last - 100 + gaps.max())


def _in_century_from(times: Any, first_year: int) -> Any:
    months = times.astype("datetime64[M]")
    centuries = (_years(times) - first_year) // 100
    return (months - 1200 * centuries.astype("timedelta64[M]")) + (times - months)


def _years(times: Any) -> Any:
    return times.astype("datetime64[Y]").astype(int) + 1970


def _clock_format(seconds: str | None, fraction: str | None, half: str | None) -> str:
    form = "%I:%M" if half else "%H:%M"
    form += ":%S" if seconds else ""
    form += f"{fraction[0]}%f" if fraction else ""
    return form + (f"{half[:-2]}%p" if half else "")


def _formats(cell: str) -> list[str]:
    if match := re.fullmatch(_CLOCK, cell, re.IGNORECASE):
        return [_clock_format(*match.groups())]
    day = r"\d\d?([-/.])\d\d?[-/.](\d{4}|\d\d)"
    if match := re.fullmatch(rf"{day}(?:( +){_CLOCK})?", cell, re.IGNORECASE):
        mark, year, gap, *clock = match.groups()
        end = ("%Y" if len(year) == 4 else "%y") + (f" {_clock_format(*clock)}" if gap else "")
        return [f"%d{mark}%m{mark}{end}", f"%m{mark}%d{mark}{end}"]
    if re.match(r"\d{4}[-/.].*(?:[AP]M)$", cell, re.IGNORECASE):
        return ["mixed"]
    if re.match(r"\d{4}[-/.]", cell):
        return [ISO]
    if re.match(r"(?:\d\d?[- ][a-z]{3,}|[a-z]{3,}.*\d{4})", cell, re.IGNORECASE):
        return ["mixed"]  # the month is a word
    raise BadDate(0, cell, 'is not a whole date. Say how to read it, as in `"date_format=%M:%S"`.')


def _read(cells: Sequence[str], form: str) -> Any:
    times = np.full(len(cells), "NaT", "datetime64[us]")
    for rows in blocks(len(cells), 50_000):
        part = np.asarray(cells[rows], dtype=object)
        try:
            with warnings.catch_warnings(action="ignore"):
                read = pd.to_datetime(part, format=form, utc=True, errors="coerce", cache=False)
                if read.hasnans and form == ISO:  # such as 7:3:7
                    part = np.array([re.sub(r"(?<=[ T:])(\d)\b", r"0\1", c) for c in part], object)
                    read = pd.to_datetime(part, format=ISO, utc=True, errors="coerce", cache=False)
        except (ValueError, OverflowError, re.error) as error:
            raise BadDate(
                0, cells[0], f"cannot be read with the `date_format` {quoted(form)}: {error}"
            ) from None
        times[rows] = read.tz_localize(None).to_numpy()
        if read.hasnans:  # this format is ruled out
            break
    return times
