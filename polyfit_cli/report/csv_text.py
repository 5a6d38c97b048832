"""Tables as CSV, with numbers that read back to the same float."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import orjson

from polyfit_cli.core.arrays import Table, blocks

ROWS = 20_000
# Held as floats, where they may be undefined.
WHOLE_NUMBERS = ("iterations", "nonzero", "order", "pieces")
FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")


def csv_pieces(table: Table) -> Iterator[bytes]:
    """The header, then the rows a block at a time. An undefined number is an empty cell."""
    yield b",".join(map(_text_cell, table)) + b"\n"
    for rows in blocks(len(next(iter(table.values()))), ROWS):
        yield _lines({name: column[rows] for name, column in table.items()})


def _lines(table: Table) -> bytes:
    # Leading columns that do not change, as most axes do not, are formatted once.
    fixed = list(itertools.takewhile(lambda k: (table[k] == table[k][0]).all(), list(table)[:-1]))
    start = b"".join(run[0] + b"," for run in _runs({name: table.pop(name)[:1] for name in fixed}))
    first, *others = _runs(table)
    rows = map(b",".join, zip(first, *others, strict=True)) if others else first
    return start + (b"\n" + start).join(rows) + b"\n"


def _runs(table: Table) -> list[list[bytes]]:
    """For each run of neighbouring columns of one type, its part of every row."""
    runs = []
    for (kind, whole), names in itertools.groupby(
        table, key=lambda name: (table[name].dtype.kind, name in WHOLE_NUMBERS)
    ):
        columns = [table[name] for name in names]
        if kind in "OU":
            runs += [list(map(_text_cell, column.tolist())) for column in columns]
        else:
            runs.append(_number_rows(columns, whole))
    return runs


def _number_rows(columns: list[Any], whole: bool) -> list[bytes]:
    """A JSON array of rows is CSV but for its brackets, and is ten times as fast as repr."""
    text = orjson.dumps(np.column_stack(columns), option=orjson.OPT_SERIALIZE_NUMPY)
    if whole:
        text = text.replace(b".0]", b"]").replace(b".0,", b",")
    if b"n" in text:
        text = text.replace(b"null", b"")
    return text[2:-2].split(b"],[")


@lru_cache(maxsize=4096)
def _text_cell(text: str) -> bytes:
    """Quoted where it must be. An apostrophe keeps a spreadsheet from running it as a formula."""
    line = io.StringIO()
    is_formula = text.startswith(FORMULA_MARKS) and not re.fullmatch(r"-\d+(\.\d+)?", text)
    csv.writer(line).writerow([f"'{text}" if is_formula else text, ""])
    return line.getvalue().removesuffix(",\r\n").encode(errors="backslashreplace")
