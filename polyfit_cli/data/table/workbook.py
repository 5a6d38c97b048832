"""The cells of a spreadsheet, as the records that a text file would give."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from polyfit_cli import memory
from polyfit_cli.data.table.columns import Unreadable
from polyfit_cli.data.table.records import Record, is_comment, is_numbered
from polyfit_cli.data.table.rows import RowReader, is_total
from polyfit_cli.errors import quoted

CELL_BYTES = 40


def sheets(file: IO[bytes], wanted: str | None) -> Iterator[tuple[str, list[list[Any]]]]:
    """The wanted sheet, or else each sheet in turn."""
    try:
        book = CalamineWorkbook.from_filelike(file)
        names = [sheet.name for sheet in book.sheets_metadata]
        for name in names if wanted is None else [_find(names, wanted)]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            height, width = (last + 1 for last in sheet.end or (0, 0))
            memory.require(
                height * (width * CELL_BYTES + 100),
                f"The sheet {quoted(name)}, of {height:,} rows and {width:,} columns,",
                "Clear any stray cell far from the table, or save the table as CSV.",
            )
            yield name, sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise Unreadable(
            f"it is not a workbook that can be opened ({error}). Save it as .xlsx or CSV."
        ) from None


def read_body(rows: RowReader, cells: list[list[Any]], first: int) -> None:
    """Take stored numbers as they are, and hand every other row to the row reader."""
    doubtful = np.array([not _is_plain(row[0]) for row in cells], bool)
    values: list[Any] = []
    for column, style in zip(rows.columns, rows.styles, strict=True):
        stored = (row[column.position] for row in cells)
        numbers = np.array([v if style and type(v) is float else np.nan for v in stored])
        doubtful |= np.isnan(numbers)
        values.append(numbers if style else numbers.astype(object))
    doubts = (record(first + k, cells[k]) for k in np.flatnonzero(doubtful).tolist())
    rows.merge(first, values, doubtful, doubts)


def _is_plain(label: Any) -> bool:
    """Whether a row's first cell shows it to be neither a comment nor a total."""
    if not isinstance(label, str):
        return True
    return bool(label := label.strip()) and not is_comment(label) and not is_total(label)


def _find(names: list[str], wanted: str) -> str:
    for name in sorted(names, key=lambda name: name != wanted):
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted in [str(number + 1) for number in range(len(names))]:
        return names[int(wanted) - 1]
    raise Unreadable(
        f"`sheet`: there is no sheet {quoted(wanted)}. It has {', '.join(map(quoted, names))}."
    )


def record(line: int, row: list[Any]) -> Record:
    cells = [
        cell.strip() if isinstance(cell, str) else str(cell).removesuffix(".0") for cell in row
    ]
    if cells and is_comment(cells[0]) and cells[0] != "#":
        return Record(line, [cells[0].lstrip("# "), *cells[1:]], True, is_numbered(cells[0]))
    return Record(line, cells)
