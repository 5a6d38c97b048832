"""How a key is declared. Its kind, default and meaning are stated there and nowhere else."""

from dataclasses import field
from typing import Any, NamedTuple

from polyfit_cli.spec.values import Kind

_SAME = object()


class Key(NamedTuple):
    kind: Kind
    meaning: str
    default: Any  # as a spec would write it
    file_default: Any
    only: str | None  # "drawn" or "file", for a key that belongs to one source of data


def key(
    kind: Kind, meaning: str, default: Any = None, *, file: Any = _SAME, only: str | None = None
) -> Any:
    return field(
        metadata={"key": Key(kind, meaning, default, default if file is _SAME else file, only)}
    )


def drawn(kind: Kind, meaning: str, default: Any) -> Any:
    return key(kind, meaning, default, only="drawn")


def of_file(kind: Kind, meaning: str, default: Any = None) -> Any:
    return key(kind, meaning, default, only="file")
