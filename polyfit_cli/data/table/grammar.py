"""How the cells of one column are written. Each `read` raises ValueError with the reason."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from polyfit_cli.data.table.cells import EXPONENT, Affix, Stored, affix_of, is_value, tidy
from polyfit_cli.errors import quoted

SAY_DECIMAL = "Say which mark is decimal: `decimal=point` or `decimal=comma`"
_PLAIN = {mark: re.compile(rf"[+-]?(?:\d+[{mark}]?\d*|[{mark}]\d+){EXPONENT}") for mark in ".,"}
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+(?:[{mark}]\d*)?{EXPONENT}")
    for mark, other in (".,", ",.")
}
_AS_FLOAT = {mark: str.maketrans(f"{mark}dD", ".ee", f"{other} '") for mark, other in (".,", ",.")}
_ZERO = re.compile(r"[+-]?0[.,]0+")


class Dates:
    """They are kept as text, as only the whole column can show which is the day."""

    def read(self, cell: str) -> str:
        if not any(map(str.isdigit, cell)):
            raise ValueError("is not a date. Mend it, or name it in `missing`")
        return cell


class Words:
    def read(self, cell: str) -> str:
        return str(cell)


class Numbers(NamedTuple):
    decimal: str
    grouped: bool  # whether `1,234` (or `1.234`, with a decimal comma) is known to be a thousand
    affix: Affix | None = None

    def read(self, cell: str) -> float:
        if isinstance(cell, Stored):
            return float(cell)
        if self.affix:
            cell = self._without_affix(self.affix, cell)
        other = "," if self.decimal == "." else "."
        if other not in cell and "_" not in cell:
            try:
                if math.isfinite(value := float(cell.replace(",", "."))):
                    return value
            except ValueError:
                pass
        cell = tidy(cell)[:400]
        if _ZERO.fullmatch(cell):
            return 0.0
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
            raise ValueError(f"could have a decimal or a thousands `{other}`. {SAY_DECIMAL}")
        value = float(cell.translate(_AS_FLOAT[self.decimal]))
        if not math.isfinite(value):
            raise ValueError("is too large for a number")
        return value

    @staticmethod
    def _without_affix(affix: Affix, cell: str) -> str:
        if (own := affix_of(cell)) != affix and (own or is_value(cell)):
            like = quoted(f"{affix.label}1{affix.unit}")
            raise ValueError(f"is not written like {like}, as the others are. Use one unit")
        return affix.strip(cell)


Grammar = Numbers | Dates | Words


def find_numbers(column: list[str], others: Iterable[str], decimal: str | None) -> Numbers:
    """From the column's own cells where they show the marks, else from the table's others."""
    if decimal:
        return Numbers(decimal, grouped=True)
    column = [tidy(cell) for cell in column]
    shown = _decimal_shown(column) or _decimal_shown(map(tidy, others))
    mark = shown or "."
    grouped = any("." in cell and "," in cell for cell in column)
    if shown == ".":
        grouped |= not any("." in cell for cell in column) or any(
            cell.count(",") > 1 for cell in column
        )
    return Numbers(mark, grouped)


def thousands_points(column: list[str], table: Iterable[str]) -> list[str]:
    """Cells such as `1.500`, unless something in the table shows that a point is decimal."""
    if any("," in cell or ("." in cell and not _GROUPED[","].fullmatch(cell)) for cell in table):
        return []
    return [cell for cell in column if re.fullmatch(r"[+-]?\d+\.\d+", cell)]


def _decimal_shown(cells: Iterable[str]) -> str | None:
    votes = {".": 0, ",": 0}
    for cell in cells:
        marks = [mark for mark in votes if _written_with(mark, cell[:400])]
        if len(marks) == 1 and (marks[0] in cell or marks[0] == ".") and cell != "0.000":
            votes[marks[0]] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _written_with(decimal: str, cell: str) -> bool:
    return bool(_PLAIN[decimal].fullmatch(cell) or _GROUPED[decimal].fullmatch(cell))
