"""A column of dates or times in a condition, where it is compared as times and not as text."""

import contextlib
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from polyfit_cli.data import dates
from polyfit_cli.data.table.cells import DATE
from polyfit_cli.errors import Invalid, quoted

SAMPLE = 20  # cells that show whether a column holds dates
_ZONE = re.compile(r" ?(?:z|utc|[+-]\d\d(?::?\d\d)?)$", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_DURATION = re.compile(r"-?\d+ days\b.*")  # as pandas writes one


@dataclass(frozen=True)
class Dated:
    cells: Any  # as they were written
    date_format: str | None

    def beside(self, other: Any, ordered: bool) -> tuple[Any, Any]:
        """This column and a quoted date, or another such column, as arrays that compare.

        A date without a zone is compared with the clock as the column wrote it.
        """
        if not isinstance(other, str | Dated):
            raise Invalid('compares dates with something else. Quote a date, as in "2024-03-31".')
        if not ordered and isinstance(other, str) and not _DIGIT.search(other):
            return self.cells, other  # a mark for a gap
        try:
            times, form = self._read
            theirs = other._read[0] if isinstance(other, Dated) else None
        except dates.BadDate as fault:
            if ordered:
                cause = str(fault).split(". ")[0]
                advice = "Write them as 2024-03-31, or make them x and set `date_format`."
                raise Invalid(f"cannot put the dates in order: {cause}. {advice}") from None
            return self.cells, other.cells if isinstance(other, Dated) else other
        zoned = other.zoned if isinstance(other, Dated) else dates.has_zone(other)
        if zoned and not self.zoned:
            raise Invalid("gives a time zone, and the column has none. Leave it out.")
        if self.zoned and not zoned:
            times = self._local
        if isinstance(other, str):
            days = dates.durations([other])
            read = (days, None) if isinstance(days, np.ndarray) else moment(other, form)
            theirs = _comparable(*read)
        if times.dtype != np.asarray(theirs).dtype:
            raise Invalid("compares a date with a time that has no date.")
        return times, theirs

    @cached_property
    def zoned(self) -> bool:
        return dates.has_zone(self.cells[self._present.argmax()])

    @cached_property
    def _present(self) -> Any:
        return np.array([bool(_DIGIT.search(cell)) for cell in self.cells.tolist()])

    @cached_property
    def _read(self) -> tuple[Any, str | None]:
        """In UTC, with NaT for a gap; and the format."""
        cells, form = self.cells[self._present], None
        found = cells if self.date_format else dates.durations(cells)
        if found.dtype == object:
            try:
                found, form = dates.parse(cells, self.date_format)
            except dates.BadDate:  # the format may be another column's
                found, form = dates.parse(cells, None)
        found = _comparable(found, form)
        times = np.full(len(self.cells), "NaT", found.dtype)
        times[self._present] = found
        return times, form

    @cached_property
    def _local(self) -> Any:
        cells = np.array([_ZONE.sub("", cell) for cell in self.cells.tolist()], object)
        form = self.date_format and re.sub(" ?%[zZ]", "", self.date_format)
        return Dated(cells, form)._read[0]


def dated(cells: Any, date_format: str | None) -> Dated | None:
    """None unless the cells are text, and look like dates."""
    if cells.dtype != object:
        return None
    some = [cell.strip() for cell in islice(filter(_DIGIT.search, cells), SAMPLE)]
    alike = sum(bool(DATE.fullmatch(cell) or _DURATION.fullmatch(cell)) for cell in some)
    if some and date_format:
        with contextlib.suppress(dates.BadDate):
            alike = len(dates.parse(some, date_format)[0])
    if 2 * alike <= len(some):
        return None
    return Dated(np.array([cell.strip() for cell in cells.tolist()], object), date_format)


def moment(text: str, date_format: str | None) -> tuple[Any, str | None]:
    """One typed date: ISO, in a column's format with more or less of its clock, or unambiguous."""
    forms: list[str | None] = [dates.ISO] if re.match(r"\d{4}-", text) else []
    if date_format:
        day = re.split("[ T]*%[HI]", date_format)[0]
        forms += [date_format, *(day + end for end in ("", " %H:%M", " %H:%M:%S") if day)]
    for form in (*forms, None) if _DIGIT.search(text) else ():
        with contextlib.suppress(dates.BadDate):
            return dates.parse([text.strip()], form)
    raise Invalid(f"holds {quoted(text)}, which is not clearly a date. Write it as 2024-03-31.")


def _comparable(values: Any, form: str | None) -> Any:
    """Dates stay dates. Days, and times that were read without a date, become durations."""
    if values.dtype.kind == "f":
        return (values * 86400e6).round().astype("timedelta64[us]")
    if form and not re.search("%[djmbBYy]", form):
        return values - values.astype("datetime64[D]")
    return values
