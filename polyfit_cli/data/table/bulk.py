"""Read the body of a long file with pandas, and hand every doubtful row to the row reader."""

import io
import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from polyfit_cli.data.table.cells import MISSING, Style
from polyfit_cli.data.table.records import SPACES, split_lines
from polyfit_cli.data.table.rows import RowReader

SMALLEST_PIECE = 100_000  # characters; below this, reading row by row is as quick as retrying
_MAY_BE_COMMENT = re.compile(r'#(?<![^\s"]#)(?<![^\s\d."] #)(?!N/A)')  # not `run#1` or `run #1`


def read_piece(rows: RowReader, text: str, first: int, delimiter: str) -> int:
    """Read whole lines, the first of which has the number `first`, and return their count."""
    count = text.count("\n")
    if (parsed := _parse(rows, text, count, delimiter)) is None:
        # Bisect to find what pandas cannot read, so that one remark does not slow a million rows.
        middle = line_end(text, len(text) // 2)
        if len(text) < SMALLEST_PIECE or middle == len(text):
            rows.read(split_lines(text.split("\n")[:-1], first, delimiter))
        else:
            read_piece(
                rows,
                text[middle:],
                first + read_piece(rows, text[:middle], first, delimiter),
                delimiter,
            )
        return count
    values, doubtful = parsed
    split = text.split("\n") if doubtful.any() else []
    doubts = np.flatnonzero(doubtful).tolist()
    records = (next(split_lines(split[k : k + 1], first + k, delimiter)) for k in doubts)
    rows.merge(first, values, doubtful, records)
    return count


def line_end(text: str, near: int) -> int:
    """The end of a line at or after `near`, outside any quoted cell if one is close by."""
    end = first = text.find("\n", near) + 1 or len(text)
    inside = '"' in text and text.count('"', 0, end) % 2
    for _ in range(30 if inside else 0):
        start, end = end, text.find("\n", end) + 1 or len(text)
        if text.count('"', start, end) % 2:
            return end
    return first


def _parse(rows: RowReader, text: str, count: int, delimiter: str) -> tuple[list[Any], Any] | None:
    """The used columns and which rows need a closer look; None if pandas cannot be trusted here."""
    layout, styles = rows.layout, [style for style in rows.styles if style]
    if (
        "\0" in text
        or ("#" in text and _MAY_BE_COMMENT.search(text))
        or len({s.decimal for s in styles}) > 1
    ):
        return None
    decimal = styles[0].decimal if styles else "."
    dated = [c.position for c, style in zip(rows.columns, rows.styles, strict=True) if not style]
    # A first row of the right width makes pandas refuse any longer one.
    top = [delimiter.join(map(str, range(layout.width))), delimiter.join("0" * layout.width)]
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_csv(
                io.BytesIO("\n".join([*top, text]).encode()),
                sep=r"\s+" if delimiter == SPACES else delimiter,
                decimal=decimal,
                dtype=dict.fromkeys(map(str, dated), object),
                na_values=[*MISSING, *rows.missing, "***"],
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
            ).iloc[1:]
    except ValueError:
        return None
    if len(frame) != count:
        return None
    values = [
        _column(frame.iloc[:, column.position], style)
        for column, style in zip(rows.columns, rows.styles, strict=True)
    ]
    doubtful = (
        frame.iloc[:, layout.numeric[-1]].isna().to_numpy(copy=True)
    )  # the row may be cut short
    for column in values:
        doubtful |= pd.isna(column) if column.dtype == object else ~np.isfinite(column)
    return values, doubtful


def _column(cells: "pd.Series[Any]", style: Style | None) -> Any:
    """Dates as text, or else numbers, with NaN for what the row reader must judge."""
    if style is None or cells.dtype.kind in "if":
        return cells.to_numpy(dtype=np.float64 if style else object, copy=True)
    values = np.full(len(cells), np.nan)
    for k, cell in enumerate(cells.tolist()):
        try:
            values[k] = style.read(str(cell).strip())
        except ValueError:
            continue
    return values
