"""Tell what a line is, when it cannot be read as a row.

A **remark** is plainly not a row, and may stand anywhere. A **note** could be a damaged row, so it
passes only below the last row of a table. Anything else is a fault.
"""

import re
from itertools import groupby, pairwise

from polyfit_cli.data.table.cells import is_damaged_value, is_missing, is_value
from polyfit_cli.data.table.layout import Layout
from polyfit_cli.data.table.records import SPACES, Record, split

_TOTAL = re.compile(
    r"(?:(?:grand |sub ?-?)?totals?|sum(?:me)?|mean|average|avg|median|mittelwert|"
    r"std\.? ?(?:dev)?\.?|stdev"
    r"|min(?:imum)?|max(?:imum)?|count|rows|\u5408\u8ba1|\u603b\u8ba1|\u5e73\u5747\u503c?):?",
    re.IGNORECASE,
)
_PAGE = re.compile(r"page \d+(?: of \d+)?", re.IGNORECASE)
_PROSE = re.compile(r"\s[^\W\d]{3}")
_LOOKALIKES = str.maketrans("OolI", "0011")


def is_total(label: str) -> bool:
    return label[:1].isalpha() and bool(_TOTAL.fullmatch(label))


def has_totals(layout: Layout) -> bool:
    """Not if such words are the rows' own labels: the first row has one, or one runs on."""
    labels = [first_cell(row) for row in layout.rows]
    return not is_total(labels[0]) and not any(a == b and is_total(a) for a, b in pairwise(labels))


def first_cell(record: Record) -> str:
    return record.cells[0] or next(filter(None, record.cells), "")


def is_remark(layout: Layout, record: Record, missing: frozenset[str]) -> bool:
    first, cells = first_cell(record), record.cells
    if _PAGE.fullmatch(" ".join(cells).strip()):
        return True
    if _longest_run_of_values(cells) >= min(2, len(layout.numeric)):
        return False
    if record.filled == 1 and _PROSE.search(first):
        return True
    if _has_digits_of_a_number(first) or is_missing(first, missing) or layout.filled == 1:
        return False
    has_labels = layout.numeric[0] > 0 and any(layout.rows[0].cells[: layout.numeric[0]])
    in_place = [cells[k] for k in layout.numeric if k < len(cells)]
    if any(map(_has_digits_of_a_number, in_place)):
        # Between spaces, the words of a sentence fall into the columns.
        return layout.spaced and len(cells) > layout.width and not has_labels
    if record.filled != layout.filled:
        return True
    return not has_labels and (layout.spaced or any(map(_PROSE.search, cells)))


def is_note(
    layout: Layout, record: Record, used: list[int], missing: frozenset[str], apart: bool
) -> bool:
    """`apart` says that the line above it is no row."""
    first, cells = first_cell(record), record.cells
    if _PROSE.search(first) and (record.filled == 1 or (apart and not any(map(is_value, cells)))):
        return True
    if _is_meant_as_number(first) or is_missing(first, missing):
        return False
    if not any(_is_meant_as_number(cells[k]) for k in used if k < len(cells)):
        return True
    return 0 in layout.numeric and (apart or first.endswith(":") or len(cells) != layout.width)


def _is_meant_as_number(cell: str) -> bool:
    if is_value(cell) or is_damaged_value(cell):
        return True
    return any(map(str.isdigit, cell)) and is_value(cell.translate(_LOOKALIKES))


def _has_digits_of_a_number(cell: str) -> bool:
    digits, letters = sum(map(str.isdigit, cell)), sum(map(str.isalpha, cell))
    return _is_meant_as_number(cell) or digits >= max(1, letters)


def _longest_run_of_values(cells: list[str]) -> int:
    """With any delimiter, so that a row with the wrong one does not pass for a sentence."""
    words = split(re.sub(r"[,;|]", " ", " ".join(cells)), SPACES)
    return max((len(list(run)) for value, run in groupby(words, is_value) if value), default=0)
