"""The pieces of a summary, which the terminal, Markdown and HTML each set in their own way."""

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


class Verbatim(NamedTuple):
    source: str
    language: str = ""


class Bullets(NamedTuple):
    items: list[str]


class Picture(NamedTuple):
    file: str
    image: bytes  # as a page shows it: PNG, or SVG if the file is

    @property
    def title(self) -> str:
        return self.file.rpartition(".")[0].replace("-", " ")


Block = Paragraph | Code | Listing | Verbatim | Bullets | Picture


class Section(NamedTuple):
    title: str
    blocks: list[Block]


TEXT_COLUMNS = (
    *("solver", "basis", "objective", "status", "run", "folder", "name", "weight"),
    *("check", "verdict", "finding", "variation", "note"),
)


def number(value: object, digits: int = 3) -> str:
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return ""
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e6 else f"{value:.{digits}g}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "\u2026"


def wrap(pieces: list[str], width: int) -> list[str]:
    """Lines that break only between pieces."""
    lines = pieces[:1]
    for piece in pieces[1:]:
        if len(lines[-1]) + 1 + len(piece) > width:
            lines.append(f"    {piece}")
        else:
            lines[-1] += f" {piece}"
    return lines
