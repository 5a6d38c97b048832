"""Open a data file or a pipe, and refuse one that is too long before any of it is parsed."""

import io
import sys
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from polyfit_cli import digests, limits, memory
from polyfit_cli.data.table.columns import Unreadable

PIECE = 2**20
COUNTED = 2**22  # bytes; the rows of a smaller file always fit
TOP = 2**16  # bytes, in which a header ends if the rest is to count as numbers
ROW_BYTES = 70  # of memory, from reading to residuals
TITLE_LINES = 1_000  # that are not rows
_MARKS = b'"#\0\x1a'  # a quote, a comment, padding, and the end-of-file mark of DOS


class Survey(NamedTuple):
    """What the bytes of a file show, before any is decoded."""

    lines: int = 0  # about how many; 0 for a small file
    numbers: range = range(0)  # the last lines, which hold no word, quote or comment


def open_source(path: str) -> IO[bytes]:
    """A pipe is returned as a copy in memory."""
    if path == "-":
        return _copied(sys.stdin.buffer) if sys.stdin else io.BytesIO()
    if Path(path).is_char_device():
        raise Unreadable("it is a device, not a file.")
    with Path(path).open("rb") as file:
        if not file.seekable():
            return _copied(file)
    return Path(path).open("rb")


def examined(file: IO[bytes], meanwhile: Callable[[], object] | None) -> tuple[Survey, str]:
    """And its SHA-256. Both let go of the interpreter, so for a long file each has a thread."""
    given_up, turn = threading.Event(), threading.Lock()

    def pieces() -> Iterator[bytes]:
        start = 0
        while not given_up.is_set():
            with turn:
                file.seek(start)
                piece = file.read(digests.AT_ONCE if start else TOP)
                file.seek(0)  # for the reader, which comes after both
            if not piece:
                return
            yield piece
            start += len(piece)

    if file.seek(0, io.SEEK_END) <= COUNTED:
        return Survey(), digests.sha256(pieces())
    with ThreadPoolExecutor(2) as pool:
        try:
            surveyed = pool.submit(_survey, pieces())
            hashed = digests.begun(file) or pool.submit(digests.sha256, pieces())
            if meanwhile:
                meanwhile()
            rows = surveyed.result().lines - 1
            memory.require(rows * ROW_BYTES, f"A file of {rows:,} rows", "Fit a sample of them.")
            return surveyed.result(), hashed.result()
        finally:
            given_up.set()


def occurrences(mark: str, piece: bytes) -> int:
    """Several times as fast as `count`."""
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord(mark)))


def _survey(pieces: Iterable[bytes]) -> Survey:
    breaks = unbroken = first = 0
    piece = b""
    for k, piece in enumerate(pieces):
        found = occurrences("\n" if b"\n" in piece else "\r", piece)
        breaks, unbroken = breaks + found, 0 if found else unbroken + len(piece)
        if breaks > limits.POINTS + TITLE_LINES:
            raise Unreadable(f"it has more rows than the limit of {limits.POINTS:,}.")
        if unbroken > 4 * limits.LINE_LENGTH:
            raise too_long()
        if k == 0:
            first = 1 + _lines_with_words(piece)
        elif first and _has_word(piece):
            first = 0
    last = breaks + (not piece.endswith(b"\n"))
    return Survey(breaks + 1, range(first, last + 1) if first else range(0))


def _lines_with_words(piece: bytes) -> int:
    """The number of the last line that has one, or 0."""
    end = bisect_left(range(len(piece)), True, key=lambda k: not _has_word(piece[k:]))
    return piece.count(b"\n", 0, end) + 1 if end else 0


def _has_word(piece: bytes) -> bool:
    """Of what numbers and delimiters are written with, only e, E and | come after `;` in ASCII."""
    codes = np.frombuffer(piece, np.uint8)
    later = int(np.count_nonzero(codes > ord(";"))) if codes.max(initial=0) > ord(";") else 0
    for mark in "eE|":
        later -= occurrences(mark, piece) if later else 0
    return later > 0 or any(mark in piece for mark in _MARKS)


def _copied(pipe: IO[bytes]) -> IO[bytes]:
    copy = io.BytesIO()

    def pieces() -> Iterator[bytes]:
        while piece := pipe.read(PIECE):
            memory.require(copy.tell(), "Keeping the piped data", "Save it to a file.")
            copy.write(piece)
            yield piece

    _survey(pieces())  # so that one without end is refused
    copy.seek(0)
    return copy


def too_long() -> Unreadable:
    return Unreadable(f"it has a line longer than the limit of {limits.LINE_LENGTH:,} characters.")
