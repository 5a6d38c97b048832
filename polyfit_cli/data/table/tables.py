"""Split a file into its tables, each of which starts at a header between rows."""

import contextlib
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from polyfit_cli.data.table.cells import DATE, affix_of, is_damaged_value, is_value
from polyfit_cli.data.table.header import Header, Shape, find_headers
from polyfit_cli.data.table.records import Record
from polyfit_cli.errors import quoted
from polyfit_cli.wording import first_few

EVERY_LINE = range(1, sys.maxsize)


class Table(NamedTuple):
    header: Header | None
    spans: list[range]  # of lines; stretches under the same header are one table
    is_sure: bool = True  # that its header is no damaged row of the table above

    def has(self, names: Iterable[str]) -> bool:
        header = self.header
        return bool(header and all(header.find(n) or header.find_start(n) for n in names))

    def __str__(self) -> str:
        if not self.header:
            return "no header"
        names = first_few([quoted(name) for name in self.header.names], 6)
        return f"line {self.header.line}: {names}"


def find_tables(outline: Iterable[Record], spaced: bool) -> list[Table]:
    """The outline has each line without a number, the two lines above it and the one below."""
    tables: dict[object, Table] = {}
    current: Table | None = None
    before: deque[Record] = deque(maxlen=2)
    text: list[Record] = []
    for record in outline:
        if record.comment or not any(map(_holds_number, record.cells)):
            text.append(record)
            continue
        if text and (header := _header(text, before, record, spaced)):
            if not current and before and _is_all_numbers(before[-1]):
                current = tables[None] = Table(None, [EVERY_LINE])
            is_sure = not current or _stands_apart(header, current.header, text, before[-1], record)
            if is_sure or not _carries_on([*before, record]):
                # Its units are part of a header, so that volts are not joined to millivolts.
                below = [r for r in text if r.line > header.line and r.filled == len(header.names)]
                key = tuple(header.names), *(tuple(r.cells) for r in below if not r.comment)
                table = tables.setdefault(key, Table(header, [], is_sure))
                if table is not current:
                    start = text[0].line if current else 1
                    if current:
                        current.spans[-1] = range(current.spans[-1].start, start)
                    table.spans.append(range(start, EVERY_LINE.stop))
                    current = table
        before.append(record)
        text = []
    return list(tables.values())


def _holds_number(cell: str) -> bool:
    return is_value(cell) or is_damaged_value(cell) or affix_of(cell) is not None


def _is_all_numbers(record: Record) -> bool:
    return record.filled > 1 and all(map(is_value, record.cells[: record.filled]))


def _header(
    text: list[Record], before: Sequence[Record], row: Record, spaced: bool
) -> Header | None:
    if sum(map(_holds_number, row.cells)) < 2:
        return None
    if before and len(before[-1].cells) == len(row.cells):  # a comment changes no columns
        text = [record for record in text if not record.comment]
    shape = Shape(range(row.filled, len(row.cells) + 1), spaced=spaced, named=row.named)
    headers = find_headers(text, shape)
    return headers[0] if headers and headers[0].fits else None


def _stands_apart(
    header: Header, last: Header | None, text: list[Record], above: Record, below: Record
) -> bool:
    if len(above.cells) != len(below.cells) or any(record.is_filler for record in text):
        return True
    return bool(last and set(last.names) & set(header.names))


def _carries_on(rows: list[Record]) -> bool:
    """A line such as `TARE DONE` has as many words as a header, but the rows go on past it."""
    cells = [next(filter(is_value, row.cells), "") for row in rows]
    if DATE.fullmatch(cells[-1]) or len(cells) < 3:
        return len(cells) < 3 or cells[-1] >= cells[-2]
    with contextlib.suppress(ValueError):
        a, b, c = (float(cell.replace(",", ".")) for cell in cells)
        return 0 <= (c - b) / (b - a) <= 5 if a != b else c >= b
    return False
