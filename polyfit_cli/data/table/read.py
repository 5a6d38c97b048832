"""Read chosen columns from a file as it was saved: text in any layout, or a workbook."""

import hashlib
import io
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import IO

from polyfit_cli import encoding, limits
from polyfit_cli.data.table.cells import Style, find_style
from polyfit_cli.data.table.columns import Column, Unreadable
from polyfit_cli.data.table.layout import SAMPLE_LINES, Layout, find_delimiter, find_layout
from polyfit_cli.data.table.records import SPACES, split_lines
from polyfit_cli.data.table.rows import Columns, RowReader
from polyfit_cli.data.table.source import PIECE, open_source, too_long
from polyfit_cli.errors import PolyfitError

HEAD = 2**18  # characters that are read row by row, which spares a short file the wait for pandas
FOOTER_LINES = 50
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
NO_TABLE = "it has no rows of numbers. If it has, set `delimiter` or `encoding`."

ReaderFor = Callable[[Layout | None], RowReader]


@dataclass(frozen=True)
class ReadOptions:
    path: str
    missing: tuple[str, ...] = ()
    sheet: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None

    @property
    def marks(self) -> frozenset[str]:
        return frozenset(mark.strip().lower() for mark in self.missing)

    def fault(self, problem: object, line: int = 0) -> PolyfitError:
        name = "stdin" if self.path == "-" else self.path
        return PolyfitError(f"{name}, line {line}: {problem}" if line else f"{name}: {problem}")


def read_table(
    options: ReadOptions, choose: Callable[[Layout], list[Column]], dated: bool | None
) -> Columns:
    """`dated` says whether the first chosen column holds dates, or is None to find out."""
    reader_for = partial(_reader, options, choose, dated)
    try:
        with open_source(options.path) as file:
            piped = file.getvalue() if isinstance(file, io.BytesIO) else None
            digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            file.seek(0)
            head = file.read(HEAD)
            file.seek(0)
            if head.startswith(WORKBOOK_MARKS):
                table = _workbook(file, options, reader_for)
            else:
                with _decoded(file, head, options) as text:
                    table = _text(text, options, reader_for)
            return replace(table, sha256=digest, piped=piped)
    except Unreadable as fault:
        raise options.fault(fault, fault.line) from None
    except OSError as error:
        raise options.fault(f"cannot read the file: {error.strerror}.") from None
    except UnicodeError as error:
        raise options.fault(f"cannot decode the file: {error}. Set `encoding`.") from None


def _workbook(file: IO[bytes], options: ReadOptions, reader_for: ReaderFor) -> Columns:
    from polyfit_cli.data.table.workbook import read_body, record, sheets

    faults = []
    for name, cells in sheets(file, options.sheet):
        sample = [record(line, row) for line, row in enumerate(cells[:SAMPLE_LINES], 1)]
        try:
            rows = reader_for(find_layout(sample, options.marks, spaced=False))
        except Unreadable as fault:
            faults.append(Unreadable(f"on sheet `{name}`, {fault}", fault.line))
            continue
        start = rows.layout.start - 1
        end = max(start, len(cells) - FOOTER_LINES)
        read_body(rows, cells[start:end], start + 1)
        rows.read(record(line, row) for line, row in enumerate(cells[end:], end + 1))
        return replace(rows.finish(), sheet=name)
    raise min(faults, key=lambda fault: NO_TABLE in str(fault), default=Unreadable(NO_TABLE))


def _decoded(file: IO[bytes], head: bytes, options: ReadOptions) -> IO[str]:
    if options.sheet is not None:
        raise Unreadable("`sheet` is for workbooks, and this is a text file.")
    if len(head) == HEAD:  # end on a whole character
        head = head[: head.rfind(b"\n") + 1] if b"\0" not in head and b"\n" in head else head
    name = options.encoding or encoding.detect(head)
    if name is None:
        raise Unreadable("it is not text in a known encoding. Set `encoding`.")
    return io.TextIOWrapper(file, encoding=name, errors="replace")


def _text(text: IO[str], options: ReadOptions, reader_for: ReaderFor) -> Columns:
    pieces = _pieces(text)
    lines = next(pieces, "").lstrip("\ufeff").split("\n")[:-1]
    if any("\0" in line for line in lines):
        raise Unreadable("it is not a text file or a workbook. If it is text, set `encoding`.")
    delimiter = options.delimiter or find_delimiter(lines, options.marks)
    records = list(split_lines(lines, 1, delimiter))
    layout = find_layout(records[:SAMPLE_LINES], options.marks, delimiter == SPACES)
    rows = reader_for(layout or find_layout(records, options.marks, delimiter == SPACES))
    if options.decimal is None:
        rows.doubt_points(usual=delimiter != ";")
    rows.read(record for record in records if record.line >= rows.layout.start)

    line = len(lines) + 1
    for piece, following in itertools.pairwise(itertools.chain(pieces, [""])):
        from polyfit_cli.data.table.bulk import read_piece

        body, tail = (piece, "") if following else _split_footer(piece)
        line += read_piece(rows, body, line, delimiter) if body else 0
        rows.read(split_lines(tail.split("\n")[:-1], line, delimiter))
    return rows.finish()


def _pieces(text: IO[str]) -> Iterator[str]:
    """Runs of whole lines, which do not end inside a quoted cell."""
    size = HEAD
    while piece := text.read(size):
        piece += text.readline(limits.LINE_LENGTH)
        if len(piece) - piece.rfind("\n", 0, -1) > limits.LINE_LENGTH:
            raise too_long()
        inside = '"' in piece and piece.count('"') % 2
        for _ in range(30 if inside else 0):
            piece += (line := text.readline(limits.LINE_LENGTH))
            if line.count('"') % 2:
                break
        piece = piece.rstrip("\0\x1a")  # padding, and the end-of-file mark of DOS
        yield piece if piece.endswith("\n") else piece + "\n"
        size = PIECE


def _split_footer(piece: str) -> tuple[str, str]:
    from polyfit_cli.data.table.bulk import line_end

    end = len(piece)
    for _ in range(FOOTER_LINES):
        end = max(0, piece.rfind("\n", 0, end))
    end = line_end(piece, end) if end else 0
    return piece[:end], piece[end:]


def _reader(
    options: ReadOptions,
    choose: Callable[[Layout], list[Column]],
    dated: bool | None,
    layout: Layout | None,
) -> RowReader:
    if layout is None:
        raise Unreadable(NO_TABLE)
    columns = choose(layout)
    styles: list[Style | None] = []
    for column in columns:
        dates = layout.holds_dates(column.position) if dated is None else dated
        others = (cell for k in layout.numeric for cell in layout.cells(k))
        if dates and not styles:
            styles.append(None)
        else:
            styles.append(find_style(layout.cells(column.position), others, options.decimal))
    return RowReader(layout, columns, styles, options.marks)
