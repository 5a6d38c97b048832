"""Find the names of the columns among the lines above the table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from polyfit_cli.data.table.records import Record

_PREFIX = r"[kMGcmnp\xb5\u03bcu]"
_SYMBOL = (
    rf"(?:{_PREFIX}?(?:[msgAVWNJKlLT\u03a9]|Pa|Hz|mol|bar|eV|[Oo]hms?)|min|sec|h|d|"
    r"days?|deg ?[CF]?|\xb0?[CF]|\xb0|ppm|psi|rpm|rad|dB|a\.?u\.?|counts|units?|in|ft|lbs?|%|1)"
)
_UNIT = re.compile(rf"[\[(].*[\])]|-*|{_SYMBOL}(?:[/*. ]{_SYMBOL}|\^?-?[\d\xb2\xb3])*")
_UNIT_WORD = re.compile(r"(?:milli)?(?:volt|amp|second|met(?:er|re)|degree|watt)s?|percent", re.I)
_NOTES = re.compile(r"(?:comment|note|remark|annotation)s?", re.IGNORECASE)
_LINES = 6  # how far above the table a header may stand


class Header(NamedTuple):
    line: int
    names: list[str]
    fits: bool  # whether there is one name for each field

    def find(self, name: str) -> list[int]:
        """The columns of that name: exactly if there are any, else in any case and spacing."""
        exact = [k for k, own in enumerate(self.names) if own == name]
        return exact or [k for k, own in enumerate(self.names) if _loose(own) == _loose(name)]

    def find_start(self, start: str) -> list[int]:
        """The columns whose names begin so: before a unit if there are any, else in any way."""
        found = [k for k, own in enumerate(self.names) if _loose(own).startswith(_loose(start))]
        rests = {k: _loose(self.names[k])[len(_loose(start)) :].lstrip() for k in found}
        return [k for k in found if rests[k].startswith(("[", "(", "/"))] or found


class Shape(NamedTuple):
    """What the rows show of the header that they could have."""

    usual: range  # its likely lengths
    seen: frozenset[int] = frozenset()  # the lengths of the rows
    spaced: bool = False
    named: bool = False  # the rows start with a name, which may have none above it
    stamp: int | None = None  # a date with its time, which between spaces may have two names
    keeps_places: bool = False  # empty cells are written, so any that are left off are the last


def find_headers(above: Sequence[Record], shape: Shape) -> list[Header]:
    """Lines that may name the columns, the likeliest first."""
    records = [record for record in above if not record.is_filler][-_LINES:]
    headers = [_as_header(record, shape) for record in records]
    ranked, under_names = [], False
    for k in reversed(range(len(records))):
        header = headers[k]
        if header.fits or len(header.names) > 1:
            has_names_above = k > 0 and headers[k - 1].fits and not records[k - 1].comment
            under_names = _qualifies(header.names, has_names_above, under_names)
            place = header.line if under_names else -header.line
            ranked.append(((not header.fits, records[k].comment, under_names, place), header))
    return [header for _, header in sorted(ranked)]


def is_rescaled(unit: str, other: str) -> bool:
    """Whether these are one unit with two prefixes, as V and mV are."""
    plain = {re.sub(rf"^{_PREFIX}(?=.)", "", text) for text in (unit, other)}
    both_units = all(re.fullmatch(_SYMBOL, text) for text in (unit, other))
    return unit != other and len(plain) == 1 and both_units


def _as_header(record: Record, shape: Shape) -> Header:
    names, usual = record.cells[: record.filled], shape.usual
    if shape.spaced and len(names) not in usual:
        names = _rejoin(names)
    if shape.spaced and (k := shape.stamp) is not None and len(names) == usual[-1] + 1:
        names = [*names[:k], " ".join(names[k : k + 2]), *names[k + 2 :]]
    if shape.named and len(names) == usual[0] - 1 == len(record.cells):
        names = ["", *names]
    fits = len(names) in usual
    if len(names) > usual[-1]:
        only_notes = all(_NOTES.fullmatch(name) for name in names[usual[-1] :])
        fits = len(names) in shape.seen or only_notes or shape.keeps_places
    if not fits and len(names) > 1 and len(record.cells) == usual[-1]:
        names, fits = record.cells, True  # the last columns have no names
    return Header(record.line, names, fits)


def _qualifies(names: list[str], has_names_above: bool, has_qualifier_below: bool) -> bool:
    """Whether a line says more about the columns, as units do, and does not name them."""
    units = [bool(_UNIT.fullmatch(name[:100])) for name in names]
    if all(units) or not has_names_above:
        return all(units)
    words = [bool(_UNIT_WORD.fullmatch(name)) for name in names]
    if all(map(max, units, words, strict=True)) or 2 * names.count("") > len(names):
        return True
    plainly_units = (unit and len(name) != 1 for unit, name in zip(units, names, strict=True))
    return has_qualifier_below and (any(words) or any(plainly_units))


def _rejoin(words: list[str]) -> list[str]:
    """Between spaces, `time [s]` is one name, and a label such as `Data:` is none."""
    names: list[str] = []
    for word in words[1:] if words and words[0].endswith(":") else words:
        if names and word.startswith(("[", "(", "/")):
            names[-1] += f" {word}"
        else:
            names.append(word)
    return names


def _loose(name: str) -> str:
    return " ".join(name.casefold().split())
