"""Split lines of text into cells."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from polyfit_cli.data.table.cells import DAY, TIME, is_value

SPACES = " "  # as a delimiter: any run of spaces and tabs
_WORD = re.compile(rf'"[^"]*"|(?:{DAY}) {TIME}(?!\S)|[^ \t\u3000]+', re.IGNORECASE)
_ERROR_VALUE = r"(?!N/A|NV\b|[A-Z/0]+[!?]|#{3,}[,;\t]\s*[-\d])"  # a spreadsheet's, such as #DIV/0!
_COMMENT = re.compile(rf'\s*"?#{_ERROR_VALUE}')
_TRAILING_COMMENT = re.compile(rf"(?<=[\d.]) +#{_ERROR_VALUE}(?![#\d]).*")
_RULE = re.compile(r"[-=_+:~\u2500\u2550]+")
_CLOSING_QUOTE = re.compile(r'(?:[^"]|"")*+" *(?:[,;\t|]|$)')
_OPEN_CELL = re.compile(r'(?:^|[,;\t|]) *"(?:[^"]|"")*+$')
_CELL_LINES = 30  # how far to look for the quote that closes a cell

Piece = tuple[int, int, str]  # the number of its first line, its count of lines, and their text


class Record(NamedTuple):
    line: int
    cells: list[str]
    comment: bool = False
    numbered: bool = False  # a comment that starts as `#12` does, with no space
    named: bool = False  # its first cell is quoted and others are not, as a row's name is

    @property
    def is_filler(self) -> bool:
        """An empty row or a ruled line."""
        text = "".join(self.cells)
        return not text or (bool(_RULE.fullmatch(text)) and max(map(len, self.cells)) > 2)

    def as_numbered(self) -> Record:
        """In a column of labels, `#12` is a label and starts no comment."""
        if self.numbered and len(self.cells) > 2 and self.cells[0].isdigit():
            return Record(self.line, [f"#{self.cells[0]}", *self.cells[1:]])
        return self

    @property
    def filled(self) -> int:
        """The number of cells, without empty ones at the end."""
        count = len(self.cells)
        while count and not self.cells[count - 1]:
            count -= 1
        return count


def split_lines(lines: Sequence[str], first: int, delimiter: str) -> Iterator[Record]:
    """A record for each line, the first of which has the number `first`."""
    resume = 0
    for index, line in enumerate(lines):
        if index < resume:
            continue
        line = line.strip("\0")
        if "#" in line:
            if is_comment(line):
                cells = split(re.sub(r'^\s*"(#\d+)"', r"\1", line).lstrip(' \t#"'), delimiter)
                yield Record(first + index, cells, True, is_numbered(line))
                continue
            line = line if '"' in line else _TRAILING_COMMENT.sub("", line)
        if _opens_cell(line):
            resume = _end_of_cell(lines, index, delimiter)
            line = " ".join([line, *lines[index + 1 : resume]])
        cells = split(line, delimiter)
        named = line.startswith('"') and line.count('"') < 2 * len(cells)
        yield Record(first + index, cells, named=named)


def records_in(text: str, first: int, delimiter: str) -> Callable[[range], Iterator[Record]]:
    """Gives the records of any run of these lines. The text is split only if one is asked for."""
    lines = cache(lambda: text.split("\n"))

    def records(run: range) -> Iterator[Record]:
        return split_lines(lines()[run.start - first : run.stop - first], run.start, delimiter)

    return records


class RecordsOnDemand:
    """The same, of lines that are read a piece at a time, and only as far as is asked for."""

    def __init__(self, pieces: Callable[[], Iterator[Piece]], delimiter: str) -> None:
        self._from_start, self._delimiter = pieces, delimiter
        self._pieces, self._held = pieces(), range(0)
        self._records = records_in("", 0, delimiter)

    def __call__(self, run: range) -> Iterator[Record]:
        if run.start < self._held.start:
            self._pieces, self._held = self._from_start(), range(0)
        while run:
            if run.start in self._held:
                yield from self._records(range(run.start, min(run.stop, self._held.stop)))
                run = range(self._held.stop, run.stop)
            else:
                first, count, text = next(self._pieces)
                self._held = range(first, first + count)
                self._records = records_in(text, first, self._delimiter)


def unfinished(text: str) -> str:
    """The last of these whole lines, from any that opens a cell which may go on beyond them."""
    lines = text[-_CELL_LINES * 1000 :].rsplit("\n", _CELL_LINES)[-_CELL_LINES:]
    return next(("\n".join(lines[k:]) for k, line in enumerate(lines) if _opens_cell(line)), "")


def _opens_cell(line: str) -> bool:
    return '"' in line and line.count('"') % 2 == 1 and bool(_OPEN_CELL.search(line))


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def is_numbered(line: str) -> bool:
    return bool(re.match(r'\s*"?#\d', line))


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        plain = line.isascii() and '"' not in line and ":" not in line
        return line.split() if plain else [word.strip('"') for word in _WORD.findall(line)]
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _end_of_cell(lines: Sequence[str], start: int, delimiter: str) -> int:
    """The line after a quoted cell with line breaks. A stray quote must not swallow rows."""
    for index in range(start + 1, min(len(lines), start + _CELL_LINES)):
        if sum(map(is_value, split(lines[index].partition('"')[0], delimiter))) > 1:
            break
        if _CLOSING_QUOTE.match(lines[index]):
            return index + 1
    return start + 1
