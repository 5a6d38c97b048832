"""Open a data file or a pipe, and refuse one that is too long before any of it is parsed."""

import io
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from polyfit_cli import limits, memory
from polyfit_cli.data.table.columns import Unreadable

PIECE = 2**21
COUNTED = 2**22  # bytes; the rows of a smaller file always fit
ROW_BYTES = 70  # of memory, from reading to residuals
TITLE_LINES = 1_000  # that are not rows


def open_source(path: str) -> IO[bytes]:
    """A pipe cannot be read twice, so it is returned as a copy in memory."""
    if path == "-":
        return _copied(sys.stdin.buffer) if sys.stdin else io.BytesIO()
    if Path(path).is_char_device():
        raise Unreadable("it is a device, not a file.")
    with Path(path).open("rb") as file:
        if not file.seekable():
            return _copied(file)
        if Path(path).stat().st_size > COUNTED:
            deque(_counted(file), maxlen=0)
    return Path(path).open("rb")


def _copied(pipe: IO[bytes]) -> IO[bytes]:
    copy = io.BytesIO()
    for piece in _counted(pipe):
        memory.require(copy.tell(), "Keeping the piped data", "Save it to a file.")
        copy.write(piece)
    copy.seek(0)
    return copy


def _counted(file: IO[bytes]) -> Iterator[bytes]:
    lines = unbroken = 0
    while piece := file.read(PIECE):
        mark = "\n" if b"\n" in piece else "\r"
        found = int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord(mark)))
        lines, unbroken = lines + found, 0 if found else unbroken + len(piece)
        if lines > limits.POINTS + TITLE_LINES:
            raise Unreadable(f"it has more rows than the limit of {limits.POINTS:,}.")
        if unbroken > 4 * limits.LINE_LENGTH:
            raise too_long()
        yield piece
    memory.require(lines * ROW_BYTES, f"A file of {lines:,} rows", "Fit a sample of them.")


def too_long() -> Unreadable:
    return Unreadable(f"it has a line longer than the limit of {limits.LINE_LENGTH:,} characters.")
