"""Find the table in a sample of a file: its delimiter, its first row and its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from polyfit_cli.data.table.cells import (
    DATE,
    DAY,
    TIME,
    Affix,
    Stored,
    affix_of,
    is_damaged_value,
    is_missing,
    is_value,
)
from polyfit_cli.data.table.header import Header, Shape, find_headers
from polyfit_cli.data.table.records import SPACES, Record, split_lines

SAMPLE_LINES = 1_000
DELIMITERS = ("\t", ";", "|", ",", SPACES)  # a comma or a space may also be part of a number


@dataclass(frozen=True)
class Layout:
    start: int  # the line of the first row
    width: int
    filled: int  # the width without the columns at the end that are usually empty
    numeric: list[int]  # the columns that hold numbers or dates
    headers: list[Header]  # the likeliest first
    rows: list[Record]  # the sample's rows of data
    above: list[Record] = field(default_factory=list)  # titles and headers
    spaced: bool = False
    affixes: dict[int, Affix] = field(default_factory=dict)  # by column; `rows` are without them
    # Each column of y asks the same of every column, so the answers are kept.
    _cells: dict[int, list[str]] = field(default_factory=dict, init=False, compare=False)
    _dated: dict[int, bool] = field(default_factory=dict, init=False, compare=False)
    _matching: dict[tuple[int, str], bool] = field(default_factory=dict, init=False, compare=False)

    def cells(self, column: int) -> list[str]:
        if column not in self._cells:
            self._cells[column] = [r.cells[column] for r in self.rows if column < len(r.cells)]
        return self._cells[column]

    def written(self, column: int) -> list[str]:
        """The cells that are text, as a workbook's numbers are not."""
        return [cell for cell in self.cells(column) if not isinstance(cell, Stored)]

    @cached_property
    def written_numbers(self) -> list[str]:
        return [cell for k in self.numeric for cell in self.written(k)]

    def may_be_labelled(self, record: Record) -> bool:
        """Whether a comment would be a row, if its # were part of a label."""
        return 0 not in self.numeric and _is_row(
            record._replace(comment=False), self.numeric, self.width
        )

    def holds_dates(self, column: int) -> bool:
        if column not in self._dated:
            values = [cell for cell in self.cells(column) if is_value(cell)]
            self._dated[column] = 2 * sum(bool(DATE.fullmatch(c)) for c in values) > len(values)
        return self._dated[column]

    def day_and_time(self, column: int) -> tuple[int, int] | None:
        """This column and its neighbour, if one holds days and the other their times."""
        after, before = column + 1, column - 1
        for day, time in ((column, after), (before, column), (column, before), (after, column)):
            if min(day, time) >= 0 and self._mostly(day, DAY) and self._mostly(time, TIME):
                return day, time
        return None

    def numbers_above(self) -> list[int]:
        """Lines of numbers above the table, which do not fit it."""
        rows = [r for r in self.above if r.filled > 1 and _is_row(r, range(r.filled), len(r.cells))]
        return [row.line for row in rows if not _counts_columns(row.cells)]

    def _mostly(self, column: int, pattern: str) -> bool:
        if (column, pattern) not in self._matching:
            cells = self.cells(column)[:50]
            matches = sum(bool(re.fullmatch(pattern, cell, re.I)) for cell in cells)
            self._matching[column, pattern] = 2 * matches > len(cells)
        return self._matching[column, pattern]


class Pattern(NamedTuple):
    """The commonest kind of row: which of its cells are text."""

    text: tuple[bool, ...]
    values: int  # 2 if it holds two or more values, 1 for one among other cells, 0 for one alone
    rows: list[Record]


def find_delimiter(lines: Sequence[str], missing: frozenset[str]) -> str:
    lines = lines[:SAMPLE_LINES]
    text = "".join(lines)
    splits = {
        delimiter: [record.as_numbered() for record in split_lines(lines, 1, delimiter)]
        for delimiter in DELIMITERS
        if delimiter in text or delimiter == SPACES
    }
    patterns = {mark: p for mark, rows in splits.items() if (p := _pattern(rows, missing))}
    if all(pattern.values < 2 for pattern in patterns.values()):
        for mark, records in splits.items():
            affixes = _affixes(records)
            found = _pattern([bare(record, affixes) for record in records], missing)
            if found and found.values == 2:
                patterns[mark] = found
        patterns = {mark: patterns[mark] for mark in splits if mark in patterns}
    if not patterns:
        return ","
    values = max(pattern.values for pattern in patterns.values())
    counts = {mark: len(p.rows) for mark, p in patterns.items() if p.values == values}
    # Columns lined up with uneven tabs, or decimal commas between spaces, are split at spaces.
    rivals = [count - (mark == ",") for mark, count in counts.items() if mark != SPACES]
    if counts.get(SPACES, 0) > max(rivals, default=0) and not any(patterns[SPACES].text):
        return SPACES
    return next(mark for mark, count in counts.items() if count >= 0.7 * max(counts.values()))


def find_layout(records: Sequence[Record], missing: frozenset[str], spaced: bool) -> Layout | None:
    """None if the records hold no row of numbers."""
    pattern = _pattern(records, missing)
    if pattern is None or pattern.text[0]:
        records = [record.as_numbered() for record in records]
        pattern = _pattern(records, missing)
    if pattern is None:
        return None
    width = len(pattern.text)
    numeric = [
        k
        for k in range(width)
        if not pattern.text[k] and any(is_value(row.cells[k]) for row in pattern.rows)
    ]
    start = next(
        k for k, r in enumerate(records) if r is pattern.rows[0] or _is_row(r, numeric, width)
    )
    for index in reversed(range(start)):
        if _is_data(records, index, numeric, width, missing):
            start = index
        elif not (records[index].comment or records[index].is_filler):
            break
    rows = [row for row in records[start:] if not (row.comment or row.is_filler)]
    filled = Counter(row.filled for row in pattern.rows).most_common(1)[0][0]
    typical = pattern.rows[0]
    shape = Shape(
        usual=range(max(numeric) + 1, width + 1),
        seen=frozenset(len(row.cells) for row in rows),
        spaced=spaced,
        named=width > 2 and (typical.named or pattern.text[0]),
        stamp=next(
            (k for k, c in enumerate(typical.cells) if " " in c and DATE.fullmatch(c)), None
        ),
        keeps_places=all("" in row.cells for row in pattern.rows),
    )
    headers = find_headers(records[:start], shape)
    if headers and headers[0].fits:
        width = max(width, len(headers[0].names))
        if typical.named and not headers[0].names[0] and len(numeric) > 2:
            numeric = [k for k in numeric if k]
    elif _is_numbered_header(rows):
        start, rows = next(k for k, r in enumerate(records) if r is rows[1]), rows[1:]
    above = list(records[:start])
    layout = Layout(records[start].line, width, filled, numeric, headers, rows, above, spaced)
    return _named_by_labels(layout) if spaced and not headers else layout


def find_affixed_layout(
    records: Sequence[Record], missing: frozenset[str], spaced: bool
) -> Layout | None:
    """Of a table whose cells hold labels or units, which then belong to the columns' names."""
    affixes = _affixes(records)
    layout = find_layout([bare(r, affixes) for r in records], missing, spaced) if affixes else None
    if layout is None:
        return None
    fits = layout.headers and layout.headers[0].fits
    line, names, _ = layout.headers[0] if fits else Header(0, [], True)
    names = names + [""] * (layout.width - len(names))
    for k, (label, unit) in affixes.items():
        if k < len(names):
            names[k] = names[k] or label.rstrip(":= ") or f"column {k + 1}"
            names[k] += f" [{unit}]" if unit and not names[k].endswith(("]", ")")) else ""
    return replace(layout, headers=[Header(line, names, True), *layout.headers], affixes=affixes)


def bare(record: Record, affixes: dict[int, Affix]) -> Record:
    if not affixes or (
        not any(map(affix_of, record.cells)) and not any(map(is_value, record.cells))
    ):
        return record
    cells = [affixes[k].strip(c) if k in affixes else c for k, c in enumerate(record.cells)]
    return record._replace(cells=cells)


def _affixes(records: Sequence[Record]) -> dict[int, Affix]:
    """The commonest affix of each column in which most numbers have one."""
    found: dict[int, list[Affix | None]] = {}
    for record in records:
        for k, cell in enumerate([] if record.comment else record.cells):
            if (affix := affix_of(cell)) or is_value(cell):
                found.setdefault(k, []).append(affix)
    counts = {k: Counter(filter(None, affixes)) for k, affixes in found.items()}
    return {k: c.most_common(1)[0][0] for k, c in counts.items() if 2 * c.total() > len(found[k])}


def _named_by_labels(layout: Layout) -> Layout:
    """Between spaces, `load: 1.0` is two cells, and the first names the second."""
    before = ["", *layout.rows[0].cells[:-1]]
    names = [cell[:-1] if cell.endswith((":", "=")) else "" for cell in before]
    return replace(layout, headers=[Header(0, names, True)]) if any(names) else layout


def _counts_columns(cells: list[str]) -> bool:
    cells = cells if cells[0] else cells[1:]
    return len(cells) > 1 and cells == [str(k) for k in range(len(cells))]


def _is_numbered_header(rows: list[Record]) -> bool:
    """Whether the first row is `0,1`, as unnamed columns are headed, and is unlike a point."""
    if len(rows) < 3 or not _counts_columns(rows[0].cells):
        return False
    below = [row.cells for row in rows[1:] if len(row.cells) == len(rows[0].cells)]
    columns = [[cell for cell in column if is_value(cell)] for column in zip(*below, strict=True)]
    decimal = [cells for cells in columns if cells and all(re.search("[.,e]", c) for c in cells)]
    if not rows[0].cells[0] or len(decimal) == len(rows[0].cells):
        return True
    pads_zeros = any(cell.endswith("0") for cells in decimal for cell in cells)
    return pads_zeros or (bool(decimal) and columns[0].count("0") == 1)


def _pattern(records: Sequence[Record], missing: frozenset[str]) -> Pattern | None:
    groups: dict[tuple[int, tuple[bool, ...]], list[Record]] = {}
    weights: dict[tuple[int, tuple[bool, ...]], float] = {}
    for record in records:
        cells = record.cells
        values = [is_value(cell) for cell in cells]
        if record.comment or not any(values):
            continue
        text = tuple(
            not (value or is_missing(cell, missing))
            for cell, value in zip(cells, values, strict=True)
        )
        kind = min(sum(values), 2) if len(cells) > 1 else 0, text
        groups.setdefault(kind, []).append(record)
        # Prose with a few numbers in it counts for little.
        weights[kind] = weights.get(kind, 0.0) + (1 - sum(text) / len(text)) ** 2
    if not groups:
        return None
    # Rows of several values are preferred, but only if they are not rare: a title with two
    # numbers in it must not beat a long column of single values.
    enough = max(weights.values()) / 5
    kind = max(
        weights, key=lambda kind: (weights[kind] >= enough, kind[0], weights[kind], -sum(kind[1]))
    )
    return Pattern(kind[1], kind[0], groups[kind])


def _is_row(record: Record, numeric: Sequence[int], width: int) -> bool:
    cells = record.cells
    return not record.comment and len(cells) == width and all(is_value(cells[k]) for k in numeric)


def _is_data(
    records: Sequence[Record], index: int, numeric: list[int], width: int, missing: frozenset[str]
) -> bool:
    """Whether a row just above the regular ones is a row of data with a gap or a fault in it."""
    record = records[index]
    if record.comment or record.is_filler:
        return False
    cells = [record.cells[k] for k in numeric if k < len(record.cells)]
    present = [cell for cell in cells if not is_missing(cell, missing)]
    if not present:
        return len(cells) == len(numeric) and (
            all(cells) or _under_a_header(records, index, numeric)
        )
    if all(is_value(cell) or is_damaged_value(cell) for cell in present):
        fused = "***" in record.cells[-1]
        whole = len(record.cells) >= width or fused or all(map(is_value, present))
        return whole or (
            _under_a_header(records, index, numeric) and not any(map(str.isalpha, present[0]))
        )
    whole = len(record.cells) == width and any(map(is_value, present))
    if whole and is_value(record.cells[0]):
        return True
    # Labels such as A9 may come before ones that look like numbers.
    while whole and index and _is_row(records[index - 1], numeric[1:] or numeric, width):
        index -= 1
    return whole and _under_a_header(records, index, numeric)


def _under_a_header(records: Sequence[Record], index: int, numeric: list[int]) -> bool:
    above = records[index - 1].cells if index else []
    return len(above) > numeric[-1] and all(above[k] and not is_value(above[k]) for k in numeric)
