"""Join the rows that were read into columns, and account for every line that was left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Ints
from polyfit_cli.data.cells import Style
from polyfit_cli.data.columns import Column, Unreadable
from polyfit_cli.data.rows import Rows


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    values: list[Any]  # an array for each column: floats, or the text of dates
    lines: Ints
    warnings: list[str]
    sheet: str | None = None
    sha256: str | None = None
    piped: bytes | None = None


def finish(rows: Rows) -> Table:
    # A column at a time, dropping its parts, so that only one column is ever held twice.
    lines, *values = (
        np.concatenate([part.pop(0) for part in rows.parts]) for _ in range(len(rows.columns) + 1)
    )
    skipped = rows.skipped
    for mark in rows.missing:  # -999 also stands for -999.0
        try:
            number = Style("," if "," in mark else ".", grouped=False).read(mark)
        except ValueError:
            continue
        marked = np.any([column == number for column in values], axis=0)
        skipped += lines[marked].tolist()
        lines, values = lines[~marked], [column[~marked] for column in values]
    if not len(lines):
        raise Unreadable(f"no row has a value in {' and '.join(map(str, rows.columns))}.")
    left_out = {
        "Skipped {} row{} with a missing value": sorted(skipped),
        "Left out {} line{} of numbers above the table, in another layout": rows.layout.passed_over,
        "Left out {} row{} with a label that starts with #, as a comment does": rows.commented,
        "Left out {} line{} of text below the table": [fault.line for fault in rows.footer],
    }
    warnings = [_account(text, at) for text, at in left_out.items() if at]
    return Table(rows.columns, values, lines, rows.notes + warnings)


def _account(text: str, lines: list[int]) -> str:
    plural, first = "s" * (len(lines) > 1), ", ".join(map(str, lines[:8]))
    what = text.format(f"{len(lines):,}", plural)
    return f"{what}: line{plural} {first}{', ...' * (len(lines) > 8)}."
