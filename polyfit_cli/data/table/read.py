"""Read chosen columns from a file as it was saved: text in any layout, or a workbook.

A file is split into tables at its headers (`tables`). A sample of the wanted table gives its
columns (`layout`) and one grammar for each (`grammar`). Every line is then a row, a row with a gap,
a remark or a fault (`rows`, `lines`), and the rows are kept as columns (`merge`).
"""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import field, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from polyfit_cli import memory
from polyfit_cli.core.arrays import Ints
from polyfit_cli.core.record import record
from polyfit_cli.data.table.columns import Column, Unreadable
from polyfit_cli.data.table.grammar import Dates
from polyfit_cli.data.table.layout import Layout
from polyfit_cli.data.table.merge import Merger, Mergers
from polyfit_cli.data.table.options import ReadOptions
from polyfit_cli.data.table.reader import Choose, Lines, NoTable, Sample, reader_for
from polyfit_cli.data.table.rows import Passed, RowReader
from polyfit_cli.data.table.source import Survey, examined, open_source
from polyfit_cli.data.table.tables import EVERY_LINE, Table, find_tables
from polyfit_cli.data.table.text import TextLines, bulk_reader
from polyfit_cli.errors import PolyfitError
from polyfit_cli.wording import counted, first_few, listed
lazy from polyfit_cli.data.table.workbook import has_uncomputed_formulas, sheets

WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Request(NamedTuple):
    choose: Choose
    names: Sequence[str]  # that pick one of several tables
    dated: bool | None  # whether the first chosen column holds dates; None to find out
    excluded: frozenset[int] = frozenset()  # lines that need not be readable


@record
class Columns:
    """What was read from a file."""

    layout: Layout
    columns: list[Column]
    values: list[Any]  # an array for each column: floats, or text
    lines: Ints
    passed: dict[Passed, list[int]]
    gaps: list[list[str]]  # the cells of rows with a gap, where labels are read
    tables: list[Table] = field(default_factory=list)  # where there are several
    table: int = 1
    sheet: str | None = None
    sha256: str | None = None
    piped: bytes | None = None

    @property
    def warnings(self) -> list[str]:
        """Of the lines that might have been data."""
        return [
            f"{'Skipped' if why in (Passed.GAP, Passed.OVERLOAD) else 'Left out'} "
            f"{counted(len(at), why.value[0])} {why.value[1]}: {listed('line', at)}."
            for why, at in self.passed.items()
            if why.value[2]
        ]

    @property
    def passed_over(self) -> list[str]:
        """Every line that is not a row, but for the header and empty lines."""
        others = [counted(len(self.tables) - 1, "other table")] if self.tables else []
        return others + [
            f"{counted(len(at), why.value[0])} {why.value[1]} ({listed('line', at)})"
            for why, at in self.passed.items()
            if why is not Passed.EXCLUDED
        ]


def read_table(options: ReadOptions, request: Request) -> Columns:
    with _opened(options) as source:
        if source.is_workbook:
            return source.signed(_from_workbook(source.file, options, request))
        with closing(TextLines(source.file, options, source.survey)) as lines:
            return source.signed(_from_lines(lines, options, request))


def read_together(options: ReadOptions, requests: Sequence[Request]) -> dict[int, Columns]:
    """By its position, what `read_table` would give each request that one pass can answer.

    Those that meet a fault, or may mean another table or sheet, are left for `read_table`.
    """
    found: dict[int, Columns] = {}
    if options.table is not None or not _can_be_read_again(options):
        return found
    with suppress(PolyfitError), _opened(options) as source:
        if source.is_workbook:
            if sheet := next(sheets(source.file, options.sheet), None):
                found = _in_one_pass(sheet, options, requests)
                found = {k: replace(table, sheet=sheet.name) for k, table in found.items()}
        else:
            with closing(TextLines(source.file, options, source.survey)) as lines:
                found = _in_one_pass(lines, options, requests)
        found = {k: source.signed(table) for k, table in found.items()}
    return found


def read_layout(options: ReadOptions, request: Request) -> Layout:
    """From the head of a text file alone, if that is plainly one table."""
    if _can_be_read_again(options):
        with suppress(Unreadable, OSError, UnicodeError), Path(options.path).open("rb") as file:
            if not _is_workbook(file):
                with closing(TextLines(file, options, Survey(), head_only=True)) as lines:
                    found = _from_lines(lines, options, request)
                if not found.tables:
                    return found.layout
    return read_table(options, request).layout


def _can_be_read_again(options: ReadOptions) -> bool:
    with suppress(OSError):
        return options.path != "-" and Path(options.path).is_file()
    return False


def _is_workbook(file: IO[bytes]) -> bool:
    start = file.read(4)
    file.seek(0)
    return start.startswith(WORKBOOK_MARKS)


class _Opened(NamedTuple):
    file: IO[bytes]
    survey: Survey
    is_workbook: bool
    sha256: str
    piped: bytes | None

    def signed(self, found: Columns) -> Columns:
        return replace(found, sha256=self.sha256, piped=self.piped)


@contextmanager
def _opened(options: ReadOptions) -> Iterator[_Opened]:
    """Any fault that is met while it is open is given the file's name."""
    try:
        with open_source(options.path) as file:
            piped = file.getvalue() if isinstance(file, io.BytesIO) else None
            is_workbook = _is_workbook(file)
            survey, digest = examined(file, meanwhile=None if is_workbook else bulk_reader)
            yield _Opened(file, survey, is_workbook, digest, piped)
    except Unreadable as fault:
        raise options.fault(fault, fault.line) from None
    except OSError as error:
        raise options.fault(f"cannot read the file: {error.strerror}.") from None
    except UnicodeError as error:
        raise options.fault(f"cannot decode the file: {error}. Set `encoding`.") from None


def _from_workbook(file: IO[bytes], options: ReadOptions, request: Request) -> Columns:
    """From the first sheet that has the columns."""
    faults: list[tuple[str, Unreadable]] = []
    for sheet in sheets(file, options.sheet):
        try:
            return replace(_from_lines(sheet, options, request), sheet=sheet.name)
        except Unreadable as fault:
            faults.append((sheet.name, fault))
            if isinstance(fault, _InRows) and fault.line:
                raise
    if has_uncomputed_formulas(file):
        raise Unreadable(
            "its formulas have no stored values. Open it in a spreadsheet program and save it."
        )
    if not faults:
        raise Unreadable("it has no visible sheet. Name one with `sheet`.")
    name, first = min(faults, key=lambda pair: isinstance(pair[1], NoTable))
    raise Unreadable(f"on sheet `{name}`, {first}", first.line)


class _InRows(Unreadable):
    """A fault that was met after the table and its columns were found."""


def _from_lines(lines: Lines, options: ReadOptions, request: Request) -> Columns:
    """Most files are one table, so others are looked for only if reading it so leaves a doubt."""
    read = partial(_read_spans, lines, options, request)
    whole: Columns | Unreadable | None = None
    if options.table is None:
        try:
            whole, in_doubt = read([EVERY_LINE])
            if not in_doubt:
                return whole
        except Unreadable as fault:
            whole = fault
    tables = find_tables(lines.outline(), lines.spaced)
    if len(tables) < 2 and options.table in (None, 1):
        if isinstance(whole, Unreadable):
            raise whole
        return whole or read([EVERY_LINE])[0]
    number = options.table or _table_meant(tables, request.names, whole)
    if number > len(tables):
        raise Unreadable(f"`table`: it has only {counted(max(1, len(tables)), 'table')}.")
    return replace(read(tables[number - 1].spans)[0], tables=tables, table=number)


def _table_meant(tables: list[Table], names: Sequence[str], whole: object) -> int:
    """The one with those names; or else the one that holds all the rows of the file's main kind."""
    found = [k for k, table in enumerate(tables, 1) if names and table.has(names)]
    if len(found) != 1 and isinstance(whole, Columns):
        ends = int(whole.lines[0]), int(whole.lines[-1])
        found = [
            k
            for k, table in enumerate(tables, 1)
            if any(ends[0] in span and ends[1] in span for span in table.spans)
        ]
    if len(found) == 1 and all(table.is_sure for table in tables[found[0] :]):
        return found[0]
    listing = first_few([f"{k} ({table})" for k, table in enumerate(tables, 1)], 10)
    problem = f"it has {len(tables)} tables: {listing}. Choose one, as in `table=1`."
    if doubted := next((t.header for t in tables if not t.is_sure), None):
        raise Unreadable(f"{problem} If this line is no header, mend it.", doubted.line)
    raise Unreadable(problem)


def _read_spans(
    lines: Lines, options: ReadOptions, request: Request, spans: Sequence[range]
) -> tuple[Columns, bool]:
    """Also whether the lines may hold another table."""
    rows = _reader(Sample(lines, spans, options), request)
    try:
        [merger] = _fed(lines, [rows], spans)
        return _finished(merger)
    except Unreadable as fault:
        raise _InRows(str(fault), fault.line) from None


def _in_one_pass(
    lines: Lines, options: ReadOptions, requests: Sequence[Request]
) -> dict[int, Columns]:
    """For the requests that agree on the layout, and on which columns are text."""
    sample = Sample(lines, [EVERY_LINE], options)
    readers: dict[RowReader, int] = {}
    kinds: dict[int, type] = {}
    for k, request in enumerate(requests):
        with suppress(Unreadable):
            rows = _reader(sample, request)
            if rows.layout is next(iter(readers), rows).layout and all(
                kinds.setdefault(position, type(g)) is type(g) for position, g in rows.used
            ):
                readers[rows] = k
    row_bytes = sum(8 * (1 + len(rows.used)) for rows in readers)
    memory.require(lines.count * row_bytes, "Reading the columns at once", "Read fewer.")
    found = {}
    for merger in _fed(lines, list(readers), [EVERY_LINE]) if readers else []:
        with suppress(Unreadable):
            table, in_doubt = _finished(merger)
            if not in_doubt:
                found[readers[merger.reader]] = table
    return found


def _reader(sample: Sample, request: Request) -> RowReader:
    rows = reader_for(sample, request.choose, request.dated)
    rows.excluded = request.excluded
    return rows


def _fed(lines: Lines, readers: list[RowReader], spans: Sequence[range]) -> list[Merger]:
    """Those that met no fault."""
    mergers = Mergers(readers, lines.count)
    lines.feed(mergers, [range(mergers.layout.start, spans[0].stop), *spans[1:]])
    return mergers.active


def _finished(merger: Merger) -> tuple[Columns, bool]:
    rows, (numbers, values) = merger.reader, merger.finish()
    layout, columns = rows.layout, rows.columns
    if len(columns) > 1 and isinstance(rows.grammars[-1], Dates):
        columns, values = columns[:-1], [values[0] + " " + values[-1], *values[1:-1]]
    passed = _passed(rows, int(numbers[-1]))
    in_doubt = rows.met_names or Passed.NUMBERS_ABOVE in passed or Passed.HEADER in passed
    return Columns(layout, columns, values, numbers, passed, rows.gaps), in_doubt


def _passed(rows: RowReader, last: int) -> dict[Passed, list[int]]:
    layout, passed = rows.layout, rows.passed
    passed[Passed.FOOTER] += [line for line in passed[Passed.REMARK] if line > last]
    passed[Passed.REMARK] = [line for line in passed[Passed.REMARK] if line < last]
    passed[Passed.NUMBERS_ABOVE] = layout.numbers_above()
    named = {*passed[Passed.NUMBERS_ABOVE], *(h.line for h in layout.headers[:1] if h.fits)}
    passed[Passed.TITLE] = [r.line for r in layout.above if not r.is_filler and r.line not in named]
    return {why: sorted(passed[why]) for why in Passed if passed[why]}
