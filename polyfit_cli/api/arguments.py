"""Checks of a Python caller's arguments, which name the keyword."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from polyfit_cli.errors import KeyFault, quoted, suggest


def is_path(value: object) -> bool:
    """One, or a list of them."""
    paths = value if isinstance(value, list | tuple) and value else [value]
    return all(isinstance(path, str | os.PathLike) for path in paths)


def path_of(value: Any, keyword: str) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value) or not str(value):
        raise KeyFault(keyword, f"must be a path, not {quoted(repr(value))}.")
    return Path(value).expanduser()


@contextlib.contextmanager
def writing(keyword: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise KeyFault(keyword, f"cannot write {error.filename}: {error.strerror}.") from None


def drawn[Value](plan: Mapping[str, Callable[[], Value]], figure: str | None) -> Value:
    """The named figure, or the first."""
    name = next(iter(plan)) if figure is None else str(figure).replace("_", "-")
    if name not in plan:
        problem = f"there is no figure {quoted(figure)} here. {suggest(name, plan)}"
        raise KeyFault("figure", problem)
    return plan[name]()
