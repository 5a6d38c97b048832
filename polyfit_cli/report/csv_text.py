"""Tables as CSV, with numbers that read back to the same float."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from polyfit_cli.core.arrays import blocks
from polyfit_cli.results.results import Table

ROWS = 20_000
BREAK = b"],["  # what JSON puts between rows


def csv_pieces(table: Table) -> Iterator[bytes]:
    """The header, then the rows a block at a time. An undefined number is an empty cell."""
    yield (",".join(table) + "\n").encode()
    for rows in blocks(len(next(iter(table.values()))), ROWS):
        yield _lines({name: column[rows] for name, column in table.items()})


def _lines(table: Table) -> bytes:
    # Leading columns that do not change, as most axes do not, are written once.
    fixed = list(itertools.takewhile(lambda k: (table[k] == table[k][0]).all(), list(table)[:-1]))
    start = b"".join(run + b"," for run in _runs({name: table.pop(name)[:1] for name in fixed}))
    runs = _runs(table)
    if len(runs) == 1:
        return start + runs[0].replace(BREAK, b"\n" + start) + b"\n"
    rows = zip(*(run.split(BREAK) for run in runs), strict=True)
    return start + (b"\n" + start).join(map(b",".join, rows)) + b"\n"


def _runs(table: Table) -> list[bytes]:
    """The rows of each run of neighbouring columns of one type."""
    runs = itertools.groupby(table, key=lambda name: (table[name].dtype.kind, name == "iterations"))
    return [_rows([table[name] for name in names], *kind) for kind, names in runs]


def _rows(columns: list[Any], kind: str, counts: bool) -> bytes:
    if kind in "OU":  # polyfit's own words: no table holds a user's text
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return BREAK.join(",".join(map(_quoted, row)).encode() for row in rows)
    # A JSON array of rows is CSV but for its brackets, and is written ten times as fast as repr.
    text = orjson.dumps(np.column_stack(columns), option=orjson.OPT_SERIALIZE_NUMPY)
    if counts:
        text = text.replace(b".0]", b"]")
    return text[2:-2].replace(b"null", b"") if b"n" in text else text[2:-2]


def _quoted(text: str) -> str:
    return f'"{text}"' if "," in text else text
