"""Find the table in a sample of a file: its delimiter, its first row and its columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from polyfit_cli.data.table.cells import DATE, is_damaged_value, is_missing, is_value
from polyfit_cli.data.table.header import Header, find_headers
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
    passed_over: list[int]  # lines of numbers above the table, which do not fit it

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows if column < len(row.cells)]

    def may_be_labelled(self, record: Record) -> bool:
        """Whether a comment would be a row, if its # were part of a label."""
        return 0 not in self.numeric and _is_row(
            record._replace(comment=False), self.numeric, self.width
        )

    def holds_dates(self, column: int) -> bool:
        values = [cell for cell in self.cells(column) if is_value(cell)]
        return 2 * sum(bool(DATE.fullmatch(cell)) for cell in values) > len(values)


class Pattern(NamedTuple):
    """The commonest kind of row: which of its cells are text."""

    text: tuple[bool, ...]
    values: int  # 2 if it holds two or more values, 1 for one among other cells, 0 for one alone
    rows: list[Record]


def find_delimiter(lines: Sequence[str], missing: frozenset[str]) -> str:
    lines = lines[:SAMPLE_LINES]
    text = "".join(lines)
    patterns = {
        delimiter: pattern
        for delimiter in DELIMITERS
        if (delimiter in text or delimiter == SPACES)
        and (
            pattern := _pattern(
                [r.as_numbered() for r in split_lines(lines, 1, delimiter)], missing
            )
        )
    }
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
    passed_over = [
        r.line
        for r in records[:start]
        if r.filled > 1 and _is_row(r, range(r.filled), len(r.cells))
    ]
    rows = [row for row in records[start:] if not (row.comment or row.is_filler)]
    filled = Counter(row.filled for row in pattern.rows).most_common(1)[0][0]
    widths = {len(row.cells) for row in rows}
    headers = find_headers(records[:start], range(max(numeric) + 1, width + 1), widths, spaced)
    if headers and headers[0].fits:
        width = max(width, len(headers[0].names))
    return Layout(records[start].line, width, filled, numeric, headers, rows, passed_over)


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
        whole = len(record.cells) >= width or all(map(is_value, present))
        return whole or (
            _under_a_header(records, index, numeric) and not any(map(str.isalpha, present[0]))
        )
    whole = len(record.cells) == width and any(map(is_value, present))
    first_is_value = is_value(record.cells[0])
    return whole and (first_is_value or _under_a_header(records, index, numeric))


def _under_a_header(records: Sequence[Record], index: int, numeric: list[int]) -> bool:
    above = records[index - 1].cells if index else []
    return len(above) > numeric[-1] and all(above[k] and not is_value(above[k]) for k in numeric)
