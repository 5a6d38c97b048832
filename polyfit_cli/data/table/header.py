"""Find the names of the columns among the lines above the table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from polyfit_cli.data.table.records import Record

_SYMBOL = (
    r"(?:[kMGcmnp\xb5\u03bcu]?(?:[msgAVWNJKlLT\u03a9]|Pa|Hz|mol|bar|eV|[Oo]hms?)|min|sec|h|d|"
    r"days?|deg ?[CF]?|\xb0?[CF]|\xb0|ppm|psi|rpm|rad|dB|a\.?u\.?|counts|units?|in|ft|lbs?|%|1)"
)
_UNIT = re.compile(rf"[\[(].*[\])]|-*|{_SYMBOL}(?:[/*. ]{_SYMBOL}|\^?-?[\d\xb2\xb3])*")
_LINES = 6  # how far above the table a header may stand


class Header(NamedTuple):
    line: int
    names: list[str]
    fits: bool  # whether there is one name for each field

    def find(self, name: str) -> list[int]:
        """The columns of that name: exactly if there are any, else in any case and spacing."""
        exact = [k for k, own in enumerate(self.names) if own == name]
        return exact or [k for k, own in enumerate(self.names) if _loose(own) == _loose(name)]


def find_headers(
    above: Sequence[Record], usual: range, seen: set[int], spaced: bool
) -> list[Header]:
    """Lines that may name the columns, the likeliest first.

    A header fits if its length is a `usual` width, or the width of some row that was `seen`.
    """
    ranked = []
    for record in [record for record in above if not record.is_filler][-_LINES:]:
        names = record.cells[: record.filled]
        if spaced and len(names) not in usual:
            names = _rejoin(names)
        fits = len(names) in usual or (len(names) > usual[-1] and len(names) in seen)
        if not fits and len(names) > 1 and len(record.cells) == usual[-1]:
            names, fits = record.cells, True  # the last columns have no names
        if fits or len(names) > 1:
            units = all(_UNIT.fullmatch(name[:100]) for name in names)
            rank = not fits, record.comment, units, record.line if units else -record.line
            ranked.append((rank, Header(record.line, names, fits)))
    return [header for _, header in sorted(ranked)]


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
