"""Read rows one at a time: each is used, skipped and counted, or refused with its line."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Ints
from polyfit_cli.data.table.cells import (
    Style,
    is_damaged_value,
    is_missing,
    is_value,
    thousands_points,
)
from polyfit_cli.data.table.columns import Column, Unreadable
from polyfit_cli.data.table.layout import Layout
from polyfit_cli.data.table.records import Record
from polyfit_cli.errors import quoted
from polyfit_cli.wording import counted, listed

_SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum(?:me)?|mean|average|avg|median|mittelwert|"
    r"std\.? ?(?:dev)?\.?|stdev"
    r"|min(?:imum)?|max(?:imum)?|count|rows|\u5408\u8ba1|\u603b\u8ba1|\u5e73\u5747\u503c?):?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Columns:
    """What was read from a file."""

    columns: list[Column]
    values: list[Any]  # an array for each column: floats, or the text of dates
    lines: Ints
    warnings: list[str]
    sheet: str | None = None
    sha256: str | None = None
    piped: bytes | None = None


@dataclass
class RowReader:
    """The rows read so far. A column whose style is None holds dates, which are kept as text."""

    layout: Layout
    columns: list[Column]
    styles: list[Style | None]
    missing: frozenset[str]
    parts: list[list[Any]] = field(default_factory=list)  # arrays: the lines, then each column
    notes: list[str] = field(default_factory=list)
    commented: list[int] = field(default_factory=list)  # comments that could be labelled rows
    skipped: list[int] = field(default_factory=list)
    footer: list[Unreadable] = field(default_factory=list)  # errors, if a row follows them

    def doubt_points(self, usual: bool) -> None:
        """Question cells such as `1.500`, whose point may mark thousands.

        It is an error if the column also holds a much larger whole number, such as 500. It is
        a warning if the delimiter is not `usual` in files with a decimal point.
        """
        table = [cell for k in self.layout.numeric for cell in self.layout.cells(k)]
        for column in self.columns:
            cells = self.layout.cells(column.position)
            if not (pointed := thousands_points(cells, table)):
                continue
            doubt = f"{column}, {quoted(pointed[0])} could have a decimal or a thousands `.`"
            advice = "Say which mark is decimal: `decimal=.` or `decimal=,`."
            whole = [int(cell) for cell in cells if cell.isdecimal() and len(cell) == 3]
            if max(whole, default=0) > 10 * min(abs(float(cell)) for cell in pointed):
                line = next(row.line for row in self.layout.rows if pointed[0] in row.cells)
                raise Unreadable(f"in {doubt}. {advice}", line)
            if not usual:
                self.notes.append(f"In {doubt}, and was read as decimal. {advice}")

    def read(self, records: Iterable[Record]) -> None:
        self.keep(*self.parse(records))

    def keep(self, lines: Any, *values: Any) -> None:
        if len(lines) and self.footer and lines[-1] > self.footer[0].line:
            raise self.footer[0]
        self.parts.append([lines.astype(np.int32), *values])

    def merge(self, first: int, values: list[Any], doubtful: Any, doubts: Iterable[Record]) -> None:
        """Keep columns that were read in bulk from line `first`, but for the doubtful rows."""
        lines = np.arange(first, first + len(doubtful))
        if doubtful.any():
            found, *others = self.parse(doubts)
            doubtful[found - first] = False
            for column, other in zip(values, others, strict=True):
                column[found - first] = other
            lines, values = lines[~doubtful], [column[~doubtful] for column in values]
        self.keep(lines, *values)

    def parse(self, records: Iterable[Record]) -> list[Any]:
        """The lines and the columns of the rows that are used."""
        used, after_gap = [], False
        has_totals = not _is_summary(self.layout.rows[0])  # else such words are the rows' labels
        for record in records:
            if record.comment and self.layout.may_be_labelled(record):
                record = record.as_numbered()
                if record.comment:
                    self.commented.append(record.line)
            if record.comment or record.is_filler:
                after_gap = after_gap or not record.comment
                continue
            try:
                if has_totals and _is_summary(record):
                    raise Unreadable(
                        "a row of totals stands among the data. Remove it.", record.line
                    )
                if values := self._values(record):
                    used.append((record.line, *values))
                elif not self.footer:
                    self.skipped.append(record.line)
                after_gap = False
            except Unreadable as fault:
                if not self._may_be_footer(record, after_gap):
                    raise (self.footer[0] if self.footer else fault) from None
                self.footer.append(fault)
        types = [np.int64, *(object if style is None else np.float64 for style in self.styles)]
        return [np.array([row[k] for row in used], dtype=kind) for k, kind in enumerate(types)]

    def finish(self) -> Columns:
        """Join the rows into columns, and account for every line that was left out."""
        # A column at a time, dropping its parts, so that only one column is ever held twice.
        lines, *values = (
            np.concatenate([part.pop(0) for part in self.parts])
            for _ in range(len(self.columns) + 1)
        )
        for mark in self.missing:  # -999 also stands for -999.0
            try:
                number = Style("," if "," in mark else ".", grouped=False).read(mark)
            except ValueError:
                continue
            marked = np.any([column == number for column in values], axis=0)
            self.skipped += lines[marked].tolist()
            lines, values = lines[~marked], [column[~marked] for column in values]
        if not len(lines):
            raise Unreadable(f"no row has a value in {' and '.join(map(str, self.columns))}.")
        above, below = self.layout.passed_over, [fault.line for fault in self.footer]
        left_out = [
            ("Skipped", "row", "with a missing value", sorted(self.skipped)),
            ("Left out", "line", "of numbers above the table, in another layout", above),
            (
                "Left out",
                "row",
                "with a label that starts with #, as a comment does",
                self.commented,
            ),
            ("Left out", "line", "of text below the table", below),
        ]
        warnings = [
            f"{verb} {counted(len(at), noun)} {why}: {listed('line', at)}."
            for verb, noun, why, at in left_out
            if at
        ]
        return Columns(self.columns, values, lines, self.notes + warnings)

    def _values(self, record: Record) -> list[Any] | None:
        cells = record.cells
        if len(cells) != self.layout.width:
            cells = self._padded(record)
        values: list[Any] = []
        for column, style in zip(self.columns, self.styles, strict=True):
            cell = cells[column.position]
            if is_missing(cell, self.missing):
                continue
            try:
                if style is None and not any(map(str.isdigit, cell)):
                    raise ValueError("is not a date. Mend it, or name it in `missing`")
                values.append(cell if style is None else style.read(cell))
            except ValueError as reason:
                raise Unreadable(f"in {column}, {quoted(cell)} {reason}.", record.line) from None
        return values if len(values) == len(self.columns) else None

    def _padded(self, record: Record) -> list[str]:
        """The cells of a row of the wrong length, if it is clear which column each belongs to."""
        layout, cells = self.layout, record.cells
        counts = f"the row has {counted(len(cells), 'field')} where the table has {layout.width}"
        if len(cells) > layout.width and record.filled > layout.filled:
            extra = f"column {record.filled} holds {quoted(cells[record.filled - 1])}"
            raise Unreadable(
                f"{counts}: {extra}. Remove the extra field, or quote the cell that it belongs to.",
                record.line,
            )
        if len(cells) <= layout.numeric[-1]:
            complete = all(column.position < len(cells) for column in self.columns)
            readable = all(
                is_value(cells[k]) or is_missing(cells[k], self.missing)
                for k in layout.numeric
                if k < len(cells)
            )
            if complete or not readable or not any(map(is_value, cells)):
                shown = quoted(" ".join(cells))
                raise Unreadable(
                    f"{counts}: {shown}. Mark each missing value with NA, or start the "
                    f"line with #.",
                    record.line,
                )
        return cells + [""] * (layout.width - len(cells))

    def _may_be_footer(self, record: Record, after_gap: bool) -> bool:
        """Whether a row that cannot be read could be a remark below the table."""
        first = next(cell for cell in record.cells if cell)
        if _is_summary(record) or (record.filled == 1 and re.search(r"\s[^\W\d]{3}", first)):
            return True
        if is_value(first) or is_damaged_value(first) or is_missing(first, self.missing):
            return False
        used = [record.cells[c.position] for c in self.columns if c.position < len(record.cells)]
        if not any(is_value(cell) or is_damaged_value(cell) for cell in used):
            return True
        apart = after_gap or bool(self.footer) or first.endswith(":")
        return 0 in self.layout.numeric and (apart or len(record.cells) != self.layout.width)


def _is_summary(record: Record) -> bool:
    first = record.cells[0] or next((cell for cell in record.cells if cell), "")
    return is_total(first)


def is_total(label: str) -> bool:
    return label[:1].isalpha() and bool(_SUMMARY.fullmatch(label))
