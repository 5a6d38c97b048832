"""Write a file so that no reader, and no interruption, finds half of it."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path


def is_stream(path: Path) -> bool:
    return path.is_char_device() or path.is_fifo()


def write_whole(path: Path, pieces: Iterable[bytes]) -> None:
    """A file appears whole or not at all. A device, a pipe or a link is written through."""
    if is_stream(path):
        path.write_bytes(b"".join(pieces))
        return
    path = Path(os.path.realpath(path)) if path.is_symlink() else path
    temporary = path.with_name(f".{path.name}.partial")
    try:
        with temporary.open("wb") as file:
            file.writelines(pieces)
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
