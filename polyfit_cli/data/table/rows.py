"""Class each line of a table as a row, a row with a gap, a remark or a fault.

Every rule is here, and so is what `merge` asks to tell which lines need those rules.
"""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import Enum
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Bools, Ints
from polyfit_cli.data.table.cells import DATE, is_missing, is_value
from polyfit_cli.data.table.columns import Column, Unreadable
from polyfit_cli.data.table.grammar import Grammar, Numbers, Words
from polyfit_cli.data.table.header import is_rescaled
from polyfit_cli.data.table.layout import Layout, bare
from polyfit_cli.data.table.lines import first_cell, has_totals, is_note, is_remark, is_total
from polyfit_cli.data.table.records import Record, is_comment
from polyfit_cli.errors import quoted
from polyfit_cli.wording import counted

OVERLOADS = (9.9e37, 9.91e37)  # what a meter sends for a reading out of range, and for none


class Passed(Enum):
    """Why a line was passed over: what it is, the reason, and whether it might have been data."""

    GAP = "row", "with a missing value", True
    OVERLOAD = "row", "with a meter's mark for overload or no reading", True
    NUMBERS_ABOVE = "line", "of numbers above the table, in another layout", True
    COMMENTED = "row", "with a label that starts with #, as a comment does", True
    REMARK = "line", "of text among the rows", True
    FOOTER = "line", "of text below the table", True
    HEADER = "line", "repeating the header", False
    EXCLUDED = "row", "excluded", False
    TITLE = "line", "above the table", False
    COMMENT = "line", "of comment", False


class RowReader:
    def __init__(
        self,
        layout: Layout,
        columns: list[Column],
        grammars: list[Grammar],
        missing: frozenset[str],
    ) -> None:
        self.layout, self.columns, self.grammars, self.missing = layout, columns, grammars, missing
        self.passed: dict[Passed, list[int]] = defaultdict(list)
        self.excluded: frozenset[int] = frozenset()
        self.met_names = False  # whether some line could be the header of another table
        self._used = [column.position for column in columns]
        self.used = list(zip(self._used, grammars, strict=True))
        self._numbers = [column.position for column in columns if not column.as_text]
        self._notes: list[Unreadable] = []  # faults, if a row follows them
        self._last_break = -1  # the last line that was no row
        self._has_totals = has_totals(layout)
        self.gaps: list[list[str]] = []  # the cells of rows with a gap, where labels are read
        self._headers = {
            tuple(record.cells[: record.filled])
            for record in layout.above
            if record.filled > 1 and not any(map(is_value, record.cells[:1]))
        }
        self._units = {
            k + 1: Counter(layout.cells(k + 1)).most_common(1)[0][0]
            for k in self._numbers
            if k + 1 < layout.width and k + 1 not in layout.numeric and any(layout.cells(k + 1))
        }
        # The columns whose text can keep a line from being a row.
        self.watched = {*range(min(self._numbers, default=0) + 1), *self._units}
        self.has_missing_dates = any(map(DATE.fullmatch, missing))

    def finish(self, lines: Ints, values: list[Any]) -> tuple[Ints, list[Any]]:
        """The lines and the columns of the rows, less those with a number that is only a mark."""
        self._end_table()
        for why, is_mark in ((Passed.GAP, self._is_missing), (Passed.OVERLOAD, _is_overload)):
            marks = [
                m for column in values if column.dtype != object and (m := is_mark(column)).any()
            ]
            if marks:
                marked = np.any(marks, axis=0)
                self.passed[why] += lines[marked].tolist()
                lines, values = lines[~marked], [column[~marked] for column in values]
        if not len(lines):
            raise Unreadable(f"no row has a value in {' and '.join(map(str, self.columns))}.")
        return lines, values

    def read(self, records: Iterable[Record]) -> list[tuple[Any, ...]]:
        """The rows among these, each as its line and its values."""
        rows = []
        for record in records:
            if record.comment and self.layout.may_be_labelled(record):
                record = record.as_numbered()
            if record.comment or record.is_filler:
                self._pass_comment(record)
            elif self._has_totals and is_total(first_cell(record)):
                if record.line in self.excluded:
                    self.passed[Passed.EXCLUDED].append(record.line)
                    continue
                problem = "a row of totals stands among the data. Remove it, or start it with #."
                self._notes.append(Unreadable(problem, record.line))
                self._last_break = record.line
            elif self._headers and tuple(record.cells[: record.filled]) in self._headers:
                self._end_table()
                self.passed[Passed.HEADER].append(record.line)
            else:
                try:
                    values = self._values(record)
                except Unreadable as fault:
                    self._pass_text(record, fault)
                    continue
                if values is None:
                    self._pass_gap(record)
                else:
                    self.meet_row()
                    rows.append((record.line, *values))
        return rows

    def meet_row(self) -> None:
        if self._notes:
            raise self._notes[0]

    def value_of(self, cell: Any, grammar: Grammar) -> Any:
        """NaN if only the whole line can show what the cell is."""
        if not isinstance(cell, str):
            return np.nan
        if not isinstance(grammar, Words) and is_missing(cell.strip(), self.missing):
            return np.nan
        try:
            return grammar.read(cell.strip())
        except ValueError:
            return np.nan

    def is_odd(self, position: int, label: Any) -> bool:
        """Whether this text may keep its line from being a row."""
        if not isinstance(label, str) or (label := label.strip())[:1].isdigit():
            return False
        if position in self._units and is_rescaled(self._units[position], label):
            return True
        return is_comment(label) or (self._has_totals and is_total(label))

    def headers_like_rows(self) -> list[list[Any]]:
        """The values that a repeated header such as `id,400,500` would seem to have."""
        padded = ([*header, *[""] * self.layout.width] for header in self._headers)
        rows = ([self.value_of(cells[k], grammar) for k, grammar in self.used] for cells in padded)
        return [row for row in rows if all(value == value for value in row)]

    def _end_table(self) -> None:
        self.passed[Passed.FOOTER] += [note.line for note in self._notes]
        self._notes = []

    def _pass_gap(self, record: Record) -> None:
        self.passed[Passed.GAP].append(record.line)
        if len(self._numbers) < len(self._used) and record.line not in self.excluded:
            self.gaps.append(record.cells + [""] * (self.layout.width - len(record.cells)))

    def _pass_comment(self, record: Record) -> None:
        if record.comment:
            labelled = self.layout.may_be_labelled(record)
            self.passed[Passed.COMMENTED if labelled else Passed.COMMENT].append(record.line)
        if not record.comment or self._last_break == record.line - 1:
            self._last_break = record.line

    def _pass_text(self, record: Record, fault: Unreadable) -> None:
        record, apart = bare(record, self.layout.affixes), self._last_break == record.line - 1
        self.met_names |= record.filled > 1 and not any(map(is_value, record.cells))
        if is_remark(self.layout, record, self.missing):
            self.passed[Passed.REMARK].append(record.line)
        elif record.line in self.excluded:
            self.passed[Passed.EXCLUDED].append(record.line)
        elif is_note(self.layout, record, self._numbers, self.missing, apart or bool(self._notes)):
            self._notes.append(fault)
        else:
            raise self._notes[0] if self._notes else fault
        self._last_break = record.line

    def _values(self, record: Record) -> list[Any] | None:
        """None for a row with a gap."""
        cells, affixes = record.cells, self.layout.affixes
        if len(cells) != self.layout.width:
            cells = self._padded(record)
        values: list[Any] = []
        for column, grammar in zip(self.columns, self.grammars, strict=True):
            cell, k = cells[column.position], column.position
            plain = affixes[k].strip(cell) if k in affixes else cell
            if not column.as_text and is_missing(plain, self.missing):
                continue
            try:
                values.append(grammar.read(cell))
                if k + 1 in self._units and is_rescaled(unit := self._units[k + 1], cells[k + 1]):
                    raise ValueError(f"is in {cells[k + 1]}, and others in {unit}. Use one unit")
            except ValueError as reason:
                raise Unreadable(f"in {column}, {quoted(cell)} {reason}.", record.line) from None
        return values if len(values) == len(self.columns) else None

    def _padded(self, record: Record) -> list[str]:
        """The cells of a row of the wrong length, if it is clear which column each belongs to."""
        layout, cells = self.layout, bare(record, self.layout.affixes).cells
        counts = f"the row has {counted(len(cells), 'field')} where the table has {layout.width}"
        if len(cells) > layout.width and record.filled > layout.filled:
            extra = f"column {record.filled} holds {quoted(cells[record.filled - 1])}"
            raise Unreadable(
                f"{counts}: {extra}. Remove the extra field, or quote the cell that it belongs to.",
                record.line,
            )
        # A number that overflows its field is written as stars, which may join it to a neighbour.
        fused = next((k for k, cell in enumerate(cells) if "***" in cell), -1) > max(self._used)
        if len(cells) <= layout.numeric[-1] and not fused:
            complete = max(self._used) < len(cells)
            readable = all(
                is_value(cells[k]) or is_missing(cells[k], self.missing)
                for k in layout.numeric
                if k < len(cells)
            )
            if complete or not readable or not any(map(is_value, cells)):
                raise Unreadable(
                    f"{counts}: {quoted(' '.join(cells))}. Mark each missing value with NA, or "
                    "start the line with #.",
                    record.line,
                )
        return record.cells + [""] * (layout.width - len(cells))

    def _is_missing(self, column: Any) -> Bools:
        """A `missing` of -999 also stands for -999.0."""
        marked = np.zeros(len(column), bool)
        for mark in self.missing:
            with contextlib.suppress(ValueError):
                marked |= column == Numbers("," if "," in mark else ".", grouped=False).read(mark)
        return marked


def _is_overload(column: Any) -> Bools:
    if not len(column) or max(map(abs, np.minmax(column))) < 0.99 * OVERLOADS[0]:
        return np.zeros(len(column), bool)
    return np.asarray(np.isclose(np.abs(column)[:, None], OVERLOADS, rtol=1e-6).any(axis=1))
