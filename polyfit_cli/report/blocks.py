"""The pieces of a summary, which the terminal and report.md each set in their own way."""

import math
from typing import NamedTuple


class Paragraph(NamedTuple):
    text: str
    strong: bool = False


class Code(NamedTuple):
    """Text to be copied, such as an equation. Its pieces may go on separate lines."""

    pieces: list[str]


class Listing(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    marked: int | None = None  # the selected row
    caption: str = ""
    essential: int = 99  # a narrow terminal may drop the columns after these


Block = Paragraph | Code | Listing
TEXT_COLUMNS = ("solver", "basis", "status", "term")


def number(value: object, digits: int = 3) -> str:
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return ""
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e6 else f"{value:.{digits}g}"


def wrap(pieces: list[str], width: int) -> list[str]:
    """Lines that break only between pieces."""
    lines = pieces[:1]
    for piece in pieces[1:]:
        if len(lines[-1]) + 1 + len(piece) > width:
            lines.append(f"    {piece}")
        else:
            lines[-1] += f" {piece}"
    return lines


def metric(name: str, value: object) -> str:
    """A value from a column of metrics.csv, to the digits that tell its rows apart."""
    if isinstance(value, float) and math.isfinite(value):
        if name == "iterations":
            return f"{value:,.0f}"
        if name == "r2":
            return f"{round(value, 7) + 0.0:.7f}"
        if name in ("mdl", "aicc", "bic", "log_evidence"):
            return f"{value:.2f}"
    return number(value, {"gap": 2, "seconds": 2, "loo_rmse": 4, "residual_sd": 4}.get(name, 3))
