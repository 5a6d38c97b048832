"""What one cell of a table holds: a number as people write them, a date, nothing, or text."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

_MARKS = "na n/a n.a. nan -nan #n/a <na> nat null none ? - -- \u2013 \u2014"
MISSING = frozenset(["", *_MARKS.split()])

_EXPONENT = r"(?:[eEdD][+-]?\d+)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|[+-]\d\d:?\d\d)|[+-]\d\d)?"
DAY = (
    r"\d{4}[-/]\d\d?(?:[-/]\d\d?)?|\d{4}\.\d\d?\.\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
    rf"|(?:\d\d?[- ])?{_MONTH}[- ](?:\d\d?,? )?(?:\d{{4}}|\d\d)"
)
DATE = re.compile(rf"(?:{DAY})(?:[T ]+{TIME})?|{TIME}", re.IGNORECASE)
# Looser than any one way of writing numbers: enough to find the table, before it is read.
_NUMBER_LIKE = re.compile(rf"[+-]?\.?\d+(?:[.,]\d+|[ ']\d{{3}})*\.?{_EXPONENT}")
_STARTS_AS_NUMBER = re.compile(
    r"[-+(<>~$]*\s*(?:\.?\d[^/^]*|inf|infinity)|#[A-Z/0]+[!?]", re.IGNORECASE
)
_PLAIN = {mark: re.compile(rf"[+-]?(?:\d+[{mark}]?\d*|[{mark}]\d+){_EXPONENT}") for mark in ".,"}
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+(?:[{mark}]\d*)?{_EXPONENT}")
    for mark, other in (".,", ",.")
}
_AS_FLOAT = {mark: str.maketrans(f"{mark}dD", ".ee", f"{other} '") for mark, other in (".,", ",.")}
_TYPESET = str.maketrans("\u2212\u2013\u2012\u2019", "---'", "\u200b\u200e\u200f\ufeff")


def tidy(cell: str) -> str:
    """Typeset minus signs, wide digits and no-break spaces as their plain forms."""
    return (
        cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_TYPESET).strip()
    )


def is_missing(cell: str, extra: frozenset[str]) -> bool:
    return (lower := cell.lower()) in MISSING or lower in extra or not cell.strip("*")


def is_value(cell: str) -> bool:
    return len(cell) < 400 and bool(
        _NUMBER_LIKE.fullmatch(plain := tidy(cell)) or DATE.fullmatch(plain)
    )


def is_damaged_value(cell: str) -> bool:
    """Whether text such as `12a` or `inf` was meant as a number, and is not a name or a unit."""
    return bool(_STARTS_AS_NUMBER.fullmatch(tidy(cell)))


class Style(NamedTuple):
    """How one column writes its numbers."""

    decimal: str
    grouped: bool  # whether `1,234` (or `1.234`, with a decimal comma) is known to be a thousand

    def read(self, cell: str) -> float:
        """Raises ValueError with the reason, to follow the cell in a message."""
        other = "," if self.decimal == "." else "."
        if other not in cell and "_" not in cell:
            try:
                if math.isfinite(value := float(cell.replace(",", "."))):
                    return value
            except ValueError:
                pass
        cell = tidy(cell)[:400]
        if not _written_with(self.decimal, cell):
            if _written_with(other, cell):
                raise ValueError(
                    f"does not fit the decimal mark `{self.decimal}`. Mend it, or set `decimal`"
                )
            raise ValueError("is not a number. Mend it, or name it in `missing`")
        if other in cell and self.decimal not in cell and not self.grouped:
            if cell.count(other) > 1:
                raise ValueError(
                    "seems to have lost its decimal mark. Export it again; or, if it is a whole "
                    "number, set `decimal`"
                )
            raise ValueError(
                f"could have a decimal or a thousands `{other}`. Say which mark is decimal: "
                f"`decimal=.` or `decimal=,`"
            )
        value = float(cell.translate(_AS_FLOAT[self.decimal]))
        if not math.isfinite(value):
            raise ValueError("is too large for a number")
        return value


def find_style(column: list[str], others: Iterable[str], decimal: str | None) -> Style:
    """A column's style, from its own cells where they show it, else from the table's others."""
    if decimal:
        return Style(decimal, grouped=True)
    column = [tidy(cell) for cell in column]
    shown = _decimal_shown(column) or _decimal_shown(map(tidy, others))
    mark = shown or "."
    grouped = any("." in cell and "," in cell for cell in column)
    if shown == ".":
        grouped |= not any("." in cell for cell in column) or any(
            cell.count(",") > 1 for cell in column
        )
    return Style(mark, grouped)


def thousands_points(column: list[str], table: Iterable[str]) -> list[str]:
    """Cells such as `1.500`, unless something in the table shows that a point is decimal."""
    if any("," in cell or ("." in cell and not _GROUPED[","].fullmatch(cell)) for cell in table):
        return []
    return [cell for cell in column if re.fullmatch(r"[+-]?\d+\.\d+", cell)]


def _decimal_shown(cells: Iterable[str]) -> str | None:
    votes = {".": 0, ",": 0}
    for cell in cells:
        marks = [mark for mark in votes if _written_with(mark, cell[:400])]
        if len(marks) == 1 and (marks[0] in cell or marks[0] == "."):
            votes[marks[0]] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _written_with(decimal: str, cell: str) -> bool:
    return bool(_PLAIN[decimal].fullmatch(cell) or _GROUPED[decimal].fullmatch(cell))
