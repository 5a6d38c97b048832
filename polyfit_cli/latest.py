"""`results/latest`: a link where the system allows one, or else a note of the folder's name."""

import contextlib
import os
from pathlib import Path

NAME, NOTE = "latest", "latest.txt"


def mark(folder: Path) -> None:
    """The note is there only while there is no true link, so it is read first."""
    link, note = folder.with_name(NAME), folder.with_name(NOTE)
    temporary = folder.with_name(f".{NAME}-{folder.name}")
    try:
        if link.is_symlink() or not link.exists():  # never a user's own file
            _link(link, folder.name, temporary)
        note.unlink(missing_ok=True)
    except OSError:  # Windows allows links only to some users
        with contextlib.suppress(OSError):
            link.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            temporary.write_text(folder.name, encoding="utf-8")
            temporary.replace(note)


def resolved(path: str | os.PathLike[str]) -> Path:
    """The path, with any `latest` in it as the folder that it stands for."""
    given = Path(path)
    for place in (given, *given.parents):
        if place.name == NAME and (place.is_symlink() or not os.path.lexists(place)):
            with contextlib.suppress(OSError, ValueError):
                name = place.with_name(NOTE).read_text(encoding="utf-8")
                return place.with_name(name) / given.relative_to(place)
    return given


def _link(link: Path, target: str, temporary: Path) -> None:
    temporary.symlink_to(target, target_is_directory=True)
    try:
        temporary.replace(link)
    except OSError:  # Windows cannot rename over a link to a folder
        link.unlink(missing_ok=True)
        temporary.replace(link)
    finally:
        temporary.unlink(missing_ok=True)
