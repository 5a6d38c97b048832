"""Open a data file or a pipe, and refuse one that is too long before any of it is parsed."""

import hashlib
import io
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO

import numpy as np

from polyfit_cli import limits, memory
from polyfit_cli.data.table.columns import Unreadable

PIECE = 2**20
COUNTED = 2**22  # bytes; the rows of a smaller file always fit
HASHED = 2**23  # bytes at a time; after each, a thread must wait for the interpreter
ROW_BYTES = 70  # of memory, from reading to residuals
TITLE_LINES = 1_000  # that are not rows


def open_source(path: str) -> tuple[IO[bytes], int]:
    """Also its count of lines, or 0 for a small file. A pipe is returned as a copy in memory."""
    if path == "-":
        return _copied(sys.stdin.buffer) if sys.stdin else (io.BytesIO(), 0)
    if Path(path).is_char_device():
        raise Unreadable("it is a device, not a file.")
    with Path(path).open("rb") as file:
        if not file.seekable():
            return _copied(file)
        count = _counted(file) if Path(path).stat().st_size > COUNTED else 0
    return Path(path).open("rb"), count


def sha256(file: IO[bytes], meanwhile: Callable[[], object] | None = None) -> str:
    """Hashing lets go of the interpreter, so a thread can do it while other work is done."""
    digest, given_up = hashlib.sha256(), threading.Event()

    def hash_all() -> None:
        while not given_up.is_set() and (piece := file.read(HASHED)):
            digest.update(piece)

    file.seek(0)
    if meanwhile is None:
        hash_all()
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as pool:
            try:
                hashed = pool.submit(hash_all)
                meanwhile()
                hashed.result()
            finally:
                given_up.set()
    file.seek(0)
    return digest.hexdigest()


def occurrences(mark: str, piece: bytes) -> int:
    """Several times as fast as `count`."""
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord(mark)))


def lines_of_numbers(path: Path, first: int) -> int:
    """The count of lines from this one on, or 0 if they hold a word, a quote or a comment."""
    lines, last = 0, b"\n"
    with path.open("rb") as file:
        for _ in range(first - 1):
            file.readline(4 * limits.LINE_LENGTH)
        while piece := file.read(PIECE):
            if _has_word(piece) or any(mark in piece for mark in b'"#\0\x1a'):
                return 0
            lines, last = lines + occurrences("\n", piece), piece
    return lines + (not last.endswith(b"\n"))


def _has_word(piece: bytes) -> bool:
    """Of what numbers and delimiters are written with, only e, E and | come after `;` in ASCII."""
    later = int(np.count_nonzero(np.frombuffer(piece, np.uint8) > ord(";")))
    for mark in "eE|":
        later -= occurrences(mark, piece) if later else 0
    return later > 0


def _copied(pipe: IO[bytes]) -> tuple[IO[bytes], int]:
    copy = io.BytesIO()

    def keep(piece: bytes) -> None:
        memory.require(copy.tell(), "Keeping the piped data", "Save it to a file.")
        copy.write(piece)

    count = _counted(pipe, keep)
    copy.seek(0)
    return copy, count


def _counted(file: IO[bytes], keep: Callable[[bytes], None] | None = None) -> int:
    lines = unbroken = 0
    while piece := file.read(PIECE):
        found = occurrences("\n" if b"\n" in piece else "\r", piece)
        lines, unbroken = lines + found, 0 if found else unbroken + len(piece)
        if lines > limits.POINTS + TITLE_LINES:
            raise Unreadable(f"it has more rows than the limit of {limits.POINTS:,}.")
        if unbroken > 4 * limits.LINE_LENGTH:
            raise too_long()
        if keep:
            keep(piece)
    memory.require(lines * ROW_BYTES, f"A file of {lines:,} rows", "Fit a sample of them.")
    return lines + 1


def too_long() -> Unreadable:
    return Unreadable(f"it has a line longer than the limit of {limits.LINE_LENGTH:,} characters.")
