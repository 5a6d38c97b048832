"""The lines of a text file, read a piece at a time."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from polyfit_cli import encoding, limits
from polyfit_cli.data.table.columns import Unreadable
from polyfit_cli.data.table.layout import SAMPLE_LINES, find_delimiter
from polyfit_cli.data.table.merge import Mergers
from polyfit_cli.data.table.options import ReadOptions
from polyfit_cli.data.table.records import (
    SPACES,
    Piece,
    Record,
    RecordsOnDemand,
    records_in,
    split_lines,
    unfinished,
)
from polyfit_cli.data.table.source import PIECE, Survey, occurrences, too_long
from polyfit_cli.data.table.tables import EVERY_LINE
lazy from polyfit_cli.data.table.bulk import BulkReader

HEAD = 2**18  # characters; a file no longer is read row by row, and spared the wait for pandas
WHOLE = 2**23  # bytes; a shorter file is read as fast in pieces
WIDEST = 70  # bytes a line in a file that is read whole, as pandas maps all of it into memory


def bulk_reader() -> type[BulkReader]:
    """Naming it imports pandas, for a caller that wants that done early."""
    return BulkReader


class TextLines:
    def __init__(
        self, file: IO[bytes], options: ReadOptions, survey: Survey, head_only: bool = False
    ) -> None:
        if options.sheet is not None:
            raise Unreadable("`sheet` is for workbooks, and this is a text file.")
        head = file.read(HEAD)
        if len(head) == HEAD and b"\0" not in head and b"\n" in head:  # end on a whole character
            head = head[: head.rfind(b"\n") + 1]
        self.encoding = options.encoding or encoding.detect(head)
        if self.encoding is None:
            raise Unreadable("it is not text in a known encoding. Set `encoding`.")
        (self.count, self._numbers), self._head_only = survey, head_only
        self._text = io.TextIOWrapper(file, encoding=self.encoding, errors="replace")
        self._head = self._first_lines([EVERY_LINE])
        self.delimiter = options.delimiter or find_delimiter(self._head, options.marks)
        self.spaced, self.has_nuls = self.delimiter == SPACES, "\0" in "".join(self._head)

    def close(self) -> None:
        self._text.close()

    def sample(self, spans: Sequence[range], every: bool) -> list[Record]:
        """The first records; with `every`, as many as are at hand."""
        lines = self._head if spans[0] == EVERY_LINE else self._first_lines(spans[:1])
        return list(
            split_lines(lines if every else lines[:SAMPLE_LINES], spans[0].start, self.delimiter)
        )

    def feed(self, rows: Mergers, spans: Sequence[range]) -> None:
        if self._fed_whole(rows, spans):
            return
        pieces, head, size = self._pieces(spans), [], 0
        for first, count, piece in pieces:
            head.append((first, count, piece))
            if size >= HEAD // 2 or len(piece) >= 2 * HEAD:
                BulkReader(rows, self.delimiter).read(chain(head, pieces))
                return
            size += len(piece)
        for first, count, piece in head:
            rows.read(range(first, first + count), records_in(piece, first, self.delimiter))

    def outline(self) -> Iterator[Record]:
        """At least each line without a number, the two lines above it and the one below."""
        between = r"\s" if self.spaced else re.escape(self.delimiter)
        has_number = re.compile(rf'(?![\s"]*#)(?:.*?[{between}])??[ "]*[-+.]?\d').match
        for first, count, piece in self._pieces([EVERY_LINE]):
            lines = piece.split("\n")
            marked = [-1, *(k for k, line in enumerate(lines) if not has_number(line))]
            for k in sorted({k + step for k in marked for step in (-2, -1, 0, 1)}):
                if 0 <= k < count:
                    yield from split_lines(lines[k : k + 1], first + k, self.delimiter)

    def _fed_whole(self, rows: Mergers, spans: Sequence[range]) -> bool:
        """The fastest way, for a long file that holds only numbers below its header."""
        name, lines = getattr(self._text, "name", None), range(spans[0].start, self._numbers.stop)
        is_the_rest = lines.start in self._numbers and spans[0].stop >= lines.stop
        if not (name and is_the_rest and self._text.newlines in ("\n", "\r\n")):
            return False
        path, bulk = Path(name).absolute(), BulkReader(rows, self.delimiter)
        if not (bulk.can_read_whole and WHOLE < path.stat().st_size <= WIDEST * self.count):
            return False
        records = RecordsOnDemand(partial(self._pieces, spans), self.delimiter)
        return bulk.read_whole(path, lines, records, " " in self._head[-1])

    def _first_lines(self, spans: Sequence[range]) -> list[str]:
        lines: list[str] = []
        for first, _, piece in self._pieces(spans):
            lines += piece[: piece.find("\n", 2 * HEAD) + 1 or None].split("\n")[:-1]
            if first == 1 or len(lines) >= SAMPLE_LINES or len(piece) > 2 * HEAD:
                break
        return lines

    def _pieces(self, spans: Sequence[range]) -> Iterator[Piece]:
        """Runs of the lines in these spans."""
        first, left = 1, list(reversed(spans))
        for piece in self._whole_lines():
            count = occurrences("\n", piece.encode(errors="replace"))
            lines: list[str] = []
            while left and left[-1].start < first + count:
                start, stop = max(first, left[-1].start), min(first + count, left[-1].stop)
                if stop - start == count:
                    yield first, count, piece
                elif stop > start:
                    lines = lines or piece.split("\n")
                    yield start, stop - start, "\n".join(lines[start - first : stop - first]) + "\n"
                if left[-1].stop > stop:
                    break
                left.pop()
            first += count
            if not left:
                return

    def _whole_lines(self) -> Iterator[str]:
        """Runs of lines, which do not end inside a quoted cell."""
        self._text.seek(0)
        size, carried = HEAD, ""
        while piece := self._text.read(size):
            is_last = len(piece) < size
            piece = carried + piece + self._text.readline(limits.LINE_LENGTH)
            if len(piece) - piece.rfind("\n", 0, -1) > limits.LINE_LENGTH:
                raise too_long()
            # Byte-order marks, padding, and the end-of-file mark of DOS.
            piece = piece.replace("\ufeff", "").rstrip("\0\x1a")
            piece += "" if piece.endswith("\n") else "\n"
            size, carried = PIECE, "" if is_last else unfinished(piece)
            if len(carried) < len(piece):
                yield piece.removesuffix(carried)
                if self._head_only:
                    return
        if carried:
            yield carried
