"""The SHA-256 of a data file. That of a long one can be worked out while the libraries load."""

import contextlib
import hashlib
import os
import threading
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import IO
lazy from concurrent.futures import Future

LONG = 2**22  # bytes
AT_ONCE = 2**23  # bytes; after each step on them, a thread must wait for the interpreter

_begun: dict[tuple[int, ...], Future[str]] = {}


def sha256(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()


def begin(path: Path) -> None:
    """Any fault in the file is left for its reader to report, and no exit waits for the thread."""

    def work(found: Future[str]) -> None:
        try:
            with path.open("rb", buffering=0) as file:
                found.set_result(sha256(iter(partial(file.read, AT_ONCE), b"")))
        except (OSError, MemoryError) as error:
            found.set_exception(error)

    with contextlib.suppress(OSError):
        if path.is_file() and (status := path.stat()).st_size > LONG:
            found = _begun[_state(status)] = Future()
            threading.Thread(target=work, args=[found], daemon=True).start()


def begun(file: IO[bytes]) -> Future[str] | None:
    """None unless it was begun on this very file, which has not changed since."""
    with contextlib.suppress(OSError):  # a copy in memory has no descriptor
        return _begun.pop(_state(os.fstat(file.fileno())), None)
    return None


def _state(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
