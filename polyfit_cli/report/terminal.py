"""Set a summary in the terminal."""

import io
from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from polyfit_cli.report.blocks import TEXT_COLUMNS, Block, Code, Listing, Paragraph, wrap
from polyfit_cli.wording import printable

STYLES = {
    "optimal": "green",
    "min_norm": "green",
    "stopped_early": "yellow",
    "max_iter": "yellow",
    "inaccurate": "red",
    "diverged": "red",
}
GAP = 2


def show(blocks: Iterable[Block]) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.on_broken_pipe = _raise_broken_pipe  # type: ignore[method-assign]
    _print(console, blocks)


def as_text(blocks: Iterable[Block]) -> str:
    file = io.StringIO()
    _print(Console(file=file, width=80, color_system=None, force_jupyter=False), blocks)
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())


def _print(console: Console, blocks: Iterable[Block]) -> None:
    # Everything is printed as Text, so that a user's `[s]` is never taken for markup.
    for block in blocks:
        if isinstance(block, Listing):
            console.print(_table(block, console.width), crop=False)
            if block.caption:
                console.print(Text(block.caption + ".", "dim"))
        elif isinstance(block, Code):
            for line in wrap(block.pieces, console.width):
                console.print(Text(printable(line)), soft_wrap=True)
        elif isinstance(block, Paragraph):
            console.print(Text(printable(block.text), "bold" if block.strong else ""))


def _raise_broken_pipe() -> None:
    raise BrokenPipeError  # rich would exit with 1, which here means a failed check


def _table(listing: Listing, width: int) -> Table:
    """Drop the last columns and fold a long solver label before ever cutting a number."""
    header, marks = listing.header, listing.marked is not None
    mark_width = 1 + GAP if marks else 0
    columns = list(zip(header, *listing.rows, strict=True))
    widths = [max(map(cell_len, column)) for column in columns]
    label = header.index("solver") if "solver" in header else None
    slack = (
        0
        if label is None
        else widths[label] - max(len(w) for cell in columns[label] for w in cell.split())
    )

    def excess() -> int:
        return sum(widths) + GAP * (len(widths) - 1) + mark_width - width

    while excess() > slack and len(widths) > listing.essential:
        widths.pop()
    if label is not None and excess() > 0:
        widths[label] -= min(slack, excess())

    # The gaps are part of the cells, as versions of rich measure a table's padding differently.
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0, width=width + excess())
    gaps = [GAP - 1 if k or marks else 0 for k in range(len(widths))]

    def spaced(cells: list[str]) -> list[Padding]:
        return [
            Padding(Text(printable(cell), STYLES.get(cell, "")), (0, 0, 0, gap))
            for cell, gap in zip(cells, gaps, strict=False)
        ]

    if marks:
        table.add_column(width=1)
    for name, title, size, gap in zip(header, spaced(header), widths, gaps, strict=False):
        justify: JustifyMethod = "left" if name in TEXT_COLUMNS else "right"
        table.add_column(title, justify=justify, width=size + gap, overflow="fold")
    for index, row in enumerate(listing.rows):
        mark = ["*" if index == listing.marked else ""] if marks else []
        table.add_row(*mark, *spaced(row), style="bold" if index == listing.marked else "")
    return table
