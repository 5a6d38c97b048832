"""What one cell of a table holds: a number as people write them, a date, nothing, or text."""

import re
import unicodedata
from typing import NamedTuple

_MARKS = "na n/a n.a. nan -nan #n/a <na> nat null none ? - -- \u2013 \u2014"
MISSING = frozenset(["", *_MARKS.split()])

EXPONENT = r"(?:[eEdD][+-]?\d+)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
TIME = (
    r"(?:\d+:\d\d?:\d\d?(?:[.,]\d+)?|\d\d?:\d\d)"
    r"(?: ?[ap]m)?(?: ?(?:z|utc|[+-]\d\d:?\d\d)|[+-]\d\d)?"
)
DAY = (
    r"\d{4}[-/]\d\d?(?:[-/]\d\d?)?|\d{4}\.\d\d?\.\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
    rf"|(?:\d\d?[- ])?{_MONTH}[- ](?:\d\d?,? )?(?:\d{{4}}|\d\d)"
)
DATE = re.compile(rf"(?:{DAY})(?:[T ]+{TIME})?|{TIME}", re.IGNORECASE)
# Looser than any one way of writing numbers: enough to find the table, before it is read.
_NUMBER_LIKE = re.compile(rf"[+-]?\.?\d+(?:[.,]\d+|[ ']\d{{3}})*\.?{EXPONENT}")
_STARTS_AS_NUMBER = re.compile(r"[-+(<>~$]*\s*(?:\.?\d[^/^]*|inf|infinity)", re.IGNORECASE)
_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]|#NV|Err:\d{3}")
_AFFIXED = re.compile(
    r"([^\W\d][\w ]*[:=] *|[$\u20ac\xa3])?"
    r"([-+\u2212]?[.,]?\d[\d.,]*+(?:[eE][-+]?\d+)?+)"
    r"( ?[^\d\s.,:/*+-][^\d*]{0,11}[23]?)?"
)
_TYPESET = str.maketrans("\u2212\u2013\u2012\u2019", "---'", "\u200b\u200e\u200f\ufeff")


class Stored(str):
    """A number that a workbook stores as one, to which no rule for reading text applies."""


class Affix(NamedTuple):
    """The text around a number, as in `load:1.0` and `3.0 V`."""

    label: str = ""
    unit: str = ""

    def strip(self, cell: str) -> str:
        if cell.startswith(self.label) and cell.endswith(self.unit):
            return cell.removeprefix(self.label).removesuffix(self.unit).strip()
        return cell


def affix_of(cell: str) -> Affix | None:
    if len(cell) < 80 and (match := _AFFIXED.fullmatch(cell)) and (match[1] or match[3]):
        return None if is_value(cell) else Affix((match[1] or "").strip(), (match[3] or "").strip())
    return None


def tidy(cell: str) -> str:
    """Typeset minus signs, wide digits and no-break spaces as their plain forms."""
    return (
        cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_TYPESET).strip()
    )


def is_missing(cell: str, extra: frozenset[str]) -> bool:
    if (lower := cell.lower()) in MISSING or lower in extra:
        return True
    return not cell.strip("*") or (cell[0] in "#E" and bool(_FORMULA_ERROR.fullmatch(cell)))


def is_value(cell: str) -> bool:
    return len(cell) < 400 and bool(
        _NUMBER_LIKE.fullmatch(plain := tidy(cell)) or DATE.fullmatch(plain)
    )


def is_damaged_value(cell: str) -> bool:
    """Whether text such as `12a` or `inf` was meant as a number, and is not a name or a unit."""
    return bool(_STARTS_AS_NUMBER.fullmatch(tidy(cell)) or re.fullmatch(r"-?[OolI]\d*\.\d+", cell))
