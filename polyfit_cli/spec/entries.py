"""Collect a spec's keys from a file, from overrides or from Python, each with its origin."""

import numbers
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from polyfit_cli import encoding, latest, limits
from polyfit_cli.errors import PolyfitError, quoted
from polyfit_cli.spec import bundled, document
from polyfit_cli.spec.document import normal_key
from polyfit_cli.spec.spec import KEYS
from polyfit_cli.spec.stored import stored_data

PATHS = ("data", "validation_data", "test_data")
SIZES = ("y_err", "x_err", "weights")


class Entry(NamedTuple):
    key: str
    value: Any
    source: str = ""  # a file or an override; empty for a Python keyword
    line: int = 0
    folder: Path = Path()  # what a relative path starts from
    sha256: str | None = None  # of the file that it names, when a stored spec was first run

    def origin(self, line: int = 0) -> str:
        return f"{self.source}, line {line or self.line}" if self.line else self.source


def from_file(path: str | os.PathLike[str]) -> list[Entry]:
    path = latest.resolved(path)
    try:
        with path.open("rb") as file:
            raw = file.read(limits.SPEC_BYTES + 1)
    except OSError as error:
        hint = _where_else(path)
        raise PolyfitError(f"{path}: cannot read the spec: {error.strerror}.{hint}") from None
    if len(raw) > limits.SPEC_BYTES:
        raise PolyfitError(f"{path}: a spec is limited to {limits.SPEC_BYTES:,} bytes.")
    tree = document.parse(raw.decode(encoding.detect(raw) or "utf-8", errors="replace"), str(path))
    if not tree:
        raise PolyfitError(
            f"{path}: the spec is empty. Give at least one key, such as `order: 0..9`."
        )
    if not isinstance(tree, dict):
        raise PolyfitError(
            f"{path}, line {getattr(tree, 'line', 1)}: a spec is lines of `key: value`, with a "
            "space after the colon. To fit a data file, use `polyfit fit`."
        )
    given = [
        Entry(normal_key(key), value, str(path), key.line, path.parent)
        for key, value in tree.items()
    ]
    given = [_relocated(entry, path) for entry in given]
    named = any(entry.key == "name" and entry.value is not None for entry in given)
    return given if named else [*given, Entry("name", path.stem)]


def _where_else(path: Path) -> str:
    """The end of a message about a spec that cannot be read."""
    usual = Path("configs", f"{path.stem}.yaml")
    if usual != path and os.path.isfile(usual):  # noqa: PTH113
        return f" Did you mean {usual}?"
    if path.parent.name == "configs" or os.path.isfile(bundled.FOLDER / usual.name):  # noqa: PTH113
        return " `polyfit init` writes the bundled specs to configs/."
    return ""


def _relocated(entry: Entry, spec: Path) -> Entry:
    if (
        entry.key not in PATHS
        or not isinstance(entry.value, str)
        or entry.value in ("", "-")
        or "\0" in entry.value
    ):
        return entry
    path, sha256 = stored_data(spec, entry.value)
    return entry._replace(value=str(path), sha256=sha256)


def from_mapping(mapping: Mapping[str, Any]) -> list[Entry]:
    given = (Entry(normal_key(key), value) for key, value in mapping.items())
    return [_as_constant(entry) if entry.key in SIZES else entry for entry in given]


def _as_constant(entry: Entry) -> Entry:
    """From Python 2 is a number, as beside arrays, and only "2" is the second column."""
    is_whole = isinstance(entry.value, numbers.Integral) and not isinstance(entry.value, bool)
    return entry._replace(value=f"{entry.value}.0") if is_whole else entry


def from_overrides(overrides: Iterable[str]) -> list[Entry]:
    return [_override(text, f"override {quoted(text)}") for text in overrides]


def from_option(key: str, value: str) -> Entry:
    source = f"--{key.replace('_', '-')}"
    return (
        Entry(key, value, source)
        if KEYS[key].kind.verbatim
        else _override(f"{key}={value}", source)
    )


def _override(text: str, source: str) -> Entry:
    name, equals, value = text.partition("=")
    if not equals:
        raise PolyfitError(f"{source}: write KEY=VALUE with no spaces, such as `order=0..9`.")
    key = normal_key(name)
    takes_list = key in ("missing", "expect", "by", "y", "data")
    is_yaml = value.startswith(("'", '"')) or (takes_list and value.startswith("["))
    if key in KEYS and KEYS[key].kind.verbatim and not is_yaml:
        return Entry(key, value.split(",") if key in ("missing", "by") else value or None, source)
    if "," in value and re.match(r"\s*[^\s'\"\[{]", value):
        # Only an axis or the domain can be a list; elsewhere the comma earns its own message.
        schema = KEYS[key].kind.schema if key in KEYS else {"anyOf": ()}
        value = f"[{value}]" if "anyOf" in schema or "items" in schema else value
    return Entry(key, document.parse(value, source), source)
