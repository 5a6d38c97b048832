"""The cells of a spreadsheet, as the records that a text file would give."""

from collections.abc import Iterator
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook

from polyfit_cli.data.columns import Unreadable
from polyfit_cli.data.records import Record, is_comment
from polyfit_cli.errors import quoted


def sheets(file: IO[bytes], wanted: str | None) -> Iterator[tuple[str, Iterator[Record]]]:
    """The wanted sheet, or else each sheet in turn."""
    try:
        book = CalamineWorkbook.from_filelike(file)
        names = [sheet.name for sheet in book.sheets_metadata]
        for name in names if wanted is None else [_find(names, wanted)]:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            yield name, (_record(line, row) for line, row in enumerate(rows, 1))
    except CalamineError as error:
        raise Unreadable(
            f"it is not a workbook that can be opened ({error}). Save it as .xlsx or CSV."
        ) from None


def _find(names: list[str], wanted: str) -> str:
    for name in sorted(names, key=lambda name: name != wanted):
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted in [str(number + 1) for number in range(len(names))]:
        return names[int(wanted) - 1]
    raise Unreadable(
        f"`sheet`: there is no sheet {quoted(wanted)}. It has {', '.join(map(quoted, names))}."
    )


def _record(line: int, row: list[Any]) -> Record:
    cells = [
        cell.strip() if isinstance(cell, str) else str(cell).removesuffix(".0") for cell in row
    ]
    if cells and is_comment(cells[0]) and cells[0] != "#":
        return Record(line, [cells[0].lstrip("# "), *cells[1:]], comment=True)
    return Record(line, cells)
