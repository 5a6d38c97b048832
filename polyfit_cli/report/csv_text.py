"""Tables as CSV, with numbers that read back to the same float."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from polyfit_cli.core.arrays import blocks
from polyfit_cli.results.results import Table

ROWS = 20_000


def csv_pieces(table: Table) -> Iterator[bytes]:
    """The header, then the rows a block at a time. An undefined number is an empty cell."""
    yield (",".join(table) + "\n").encode()
    for rows in blocks(len(next(iter(table.values()))), ROWS):
        runs = itertools.groupby(
            table.items(), key=lambda item: (item[1].dtype.kind, item[0] == "iterations")
        )
        parts = [_cells([column[rows] for _, column in run], *kind) for kind, run in runs]
        yield (
            b"\n".join(parts[0] if len(parts) == 1 else map(b",".join, zip(*parts, strict=True)))
            + b"\n"
        )


def _cells(columns: list[Any], kind: str, counts: bool) -> list[bytes]:
    """Neighbouring columns of one type, joined row by row."""
    if kind in "OU":
        return [",".join(map(_quoted, row)).encode() for row in zip(*columns, strict=True)]
    # A JSON array of rows is CSV but for its brackets, and is written ten times as fast as repr.
    text = orjson.dumps(np.column_stack(columns), option=orjson.OPT_SERIALIZE_NUMPY)
    if counts:
        text = text.replace(b".0]", b"]")
    return text[2:-2].replace(b"null", b"").split(b"],[")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text
