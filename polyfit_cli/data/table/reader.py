"""Set up the reader of one table: its layout, the chosen columns and the grammar of each."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Protocol

from polyfit_cli.data.table.columns import Column, NoColumn, Unreadable, at
from polyfit_cli.data.table.grammar import (
    SAY_DECIMAL,
    Dates,
    Grammar,
    Words,
    find_numbers,
    thousands_points,
)
from polyfit_cli.data.table.layout import Layout, find_affixed_layout, find_layout
from polyfit_cli.data.table.merge import Mergers
from polyfit_cli.data.table.options import ReadOptions
from polyfit_cli.data.table.records import Record
from polyfit_cli.data.table.rows import RowReader
from polyfit_cli.errors import quoted

Choose = Callable[[Layout], list[Column]]


class Lines(Protocol):
    """A text file or a sheet."""

    @property
    def spaced(self) -> bool: ...
    @property
    def has_nuls(self) -> bool: ...
    @property
    def delimiter(self) -> str | None: ...
    @property
    def encoding(self) -> str | None: ...
    @property
    def count(self) -> int:
        """About how many there are, or 0 if that is not known."""

    def sample(self, spans: Sequence[range], every: bool) -> list[Record]: ...
    def outline(self) -> Iterator[Record]: ...
    def feed(self, rows: Mergers, spans: Sequence[range]) -> None: ...


class NoTable(Unreadable):
    pass


class Sample:
    """The first lines of a table. What they show is found once, whichever columns are chosen."""

    def __init__(self, lines: Lines, spans: Sequence[range], options: ReadOptions) -> None:
        self.lines, self.spans, self.options = lines, spans, options
        self._records = lines.sample(spans, every=False)
        self.plain = find_layout(self._records, options.marks, lines.spaced)
        self._grammars: dict[tuple[bool, Column], Grammar] = {}

    def grammar(self, layout: Layout, column: Column) -> Grammar:
        if (key := (layout is self.plain, column)) not in self._grammars:
            self._grammars[key] = _grammar(layout, column, self.lines, self.options)
        return self._grammars[key]

    @cached_property
    def widest(self) -> Layout | None:
        """With cells such as `3.0V` as numbers, or else from more lines."""
        lines, marks = self.lines, self.options.marks
        layout = find_affixed_layout(self._records, marks, lines.spaced) or self.plain
        return layout or find_layout(lines.sample(self.spans, every=True), marks, lines.spaced)


def reader_for(sample: Sample, choose: Choose, dated: bool | None) -> RowReader:
    """`dated` says whether the first chosen column holds dates, or is None to find out.

    The time of day that stands beside a date is read as one more column, the last.
    """
    lines, options = sample.lines, sample.options
    try:
        layout, columns = _chosen(sample, choose)
    except NoColumn as fault:
        guessed = options.encoding is None and not str(lines.encoding or "utf").startswith("utf")
        if guessed and not str(fault).isascii():
            raise Unreadable(f"{fault} If those names look wrong, set `encoding`.") from None
        raise
    grammars = [sample.grammar(layout, column) for column in columns]
    first = columns[0].position
    if not columns[0].as_text and (layout.holds_dates(first) if dated is None else dated):
        grammars[0] = Dates()
        # A format that was given for one of the two columns is for that column alone.
        form = options.date_format or "%d:"
        if ":" in form and "%d" in form and (pair := layout.day_and_time(first)):
            columns = [at(layout, pair[0]), *columns[1:], at(layout, pair[1])]
            grammars.append(Dates())
    return RowReader(layout, columns, grammars, options.marks)


def _chosen(sample: Sample, choose: Choose) -> tuple[Layout, list[Column]]:
    """Cells such as `3.0V` count as numbers only where the plain numbers will not do."""
    plain = sample.plain
    with contextlib.suppress(Unreadable):
        columns = choose(plain) if plain else []
        if plain and all(c.as_text or c.position in plain.numeric for c in columns):
            return plain, columns
    if (layout := sample.widest) is None:
        if sample.lines.has_nuls:
            raise NoTable("it is not a text file or a workbook. If it is text, set `encoding`.")
        raise NoTable("it has no rows of numbers. If it has, set `delimiter` or `encoding`.")
    return layout, choose(layout)


def _grammar(layout: Layout, column: Column, lines: Lines, options: ReadOptions) -> Grammar:
    if column.as_text:
        return Words()

    cells, table = layout.written(column.position), layout.written_numbers
    if options.decimal is None and lines.delimiter and (pointed := thousands_points(cells, table)):
        # `1.500` may be a thousand and a half beside a 500, or where semicolons suggest a locale.
        whole = [int(cell) for cell in cells if cell.isdecimal() and len(cell) == 3]
        if lines.delimiter == ";" or max(whole, default=0) > 10 * min(
            abs(float(c)) for c in pointed
        ):
            line = next(row.line for row in layout.rows if pointed[0] in row.cells)
            doubt = f"{quoted(pointed[0])} could have a decimal or a thousands `.`"
            raise Unreadable(f"in {column}, {doubt}. {SAY_DECIMAL}.", line)
    numbers = find_numbers(cells, table, options.decimal)
    return numbers._replace(affix=layout.affixes.get(column.position))
