"""The cells of a spreadsheet, as the records that a text file would give."""

import datetime
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from polyfit_cli import memory
from polyfit_cli.core.arrays import Floats
from polyfit_cli.data.table.cells import Stored
from polyfit_cli.data.table.columns import Unreadable
from polyfit_cli.data.table.grammar import Numbers
from polyfit_cli.data.table.layout import SAMPLE_LINES
from polyfit_cli.data.table.merge import Mergers, Texts
from polyfit_cli.data.table.records import Record, is_comment, is_numbered
from polyfit_cli.data.table.tables import EVERY_LINE
from polyfit_cli.errors import quoted

CELL_BYTES = 40
_NO_STORED_VALUE = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


class SheetLines:
    spaced = has_nuls = False
    delimiter = encoding = None

    def __init__(self, name: str, cells: list[list[Any]]) -> None:
        self.name, self.count, self._cells = name, len(cells), cells

    def sample(self, spans: Sequence[range], every: bool) -> list[Record]:
        return list(self._records(spans[0][: SAMPLE_LINES * (10 if every else 1)]))

    def outline(self) -> Iterator[Record]:
        return self._records(EVERY_LINE)

    def feed(self, rows: Mergers, spans: Sequence[range]) -> None:
        """Stored numbers are offered as they are."""
        as_text = {k for k, grammar in rows.used if not isinstance(grammar, Numbers)}
        for span in spans:
            body = self._cells[span.start - 1 : span.stop - 1]
            cells: dict[int, Floats | Texts] = {
                k: Texts(np.array([row[k] for row in body], object)) for k in rows.watched
            }
            for k in dict(rows.used):
                if k in as_text:
                    cells[k] = Texts(np.array([_text(row[k]) for row in body], object))
                else:
                    cells[k] = np.array([r[k] if type(r[k]) is float else np.nan for r in body])
            lines = span[: len(body)]
            rows.read_bulk(lines, np.arange(lines.start, lines.stop), cells, self._records)

    def _records(self, lines: range) -> Iterator[Record]:
        for line, row in enumerate(self._cells[lines.start - 1 : lines.stop - 1], lines.start):
            cells = [_text(cell) for cell in row]
            if cells and is_comment(cells[0]) and cells[0] != "#":
                yield Record(line, [cells[0].lstrip("# "), *cells[1:]], True, is_numbered(cells[0]))
            else:
                yield Record(line, cells)


def sheets(file: IO[bytes], wanted: str | None) -> Iterator[SheetLines]:
    """The wanted sheet, or else each visible sheet in turn."""
    try:
        book = CalamineWorkbook.from_filelike(file)
        names = [sheet.name for sheet in book.sheets_metadata]
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for name in visible if wanted is None else [_find(names, wanted)]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            height, width = (last + 1 for last in sheet.end or (0, 0))
            memory.require(
                height * (width * CELL_BYTES + 100),
                f"The sheet {quoted(name)}, of {height:,} rows and {width:,} columns,",
                "Clear any stray cell far from the table, or save the table as CSV.",
            )
            yield SheetLines(name, sheet.to_python(skip_empty_area=False))
    except CalamineError as error:
        raise Unreadable(
            f"it is not a workbook that can be opened ({error}). Save it as .xlsx or CSV."
        ) from None


def has_uncomputed_formulas(file: IO[bytes]) -> bool:
    """A program that writes formulas may store no values, and such cells read as empty."""
    if not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as book:
        parts = [name for name in book.namelist() if name.startswith("xl/worksheets/")]
        return any(_NO_STORED_VALUE.search(book.open(part).read(2**20)) for part in parts)


def _find(names: list[str], wanted: str) -> str:
    for name in sorted(names, key=lambda name: name != wanted):
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted in [str(number + 1) for number in range(len(names))]:
        return names[int(wanted) - 1]
    raise Unreadable(
        f"`sheet`: there is no sheet {quoted(wanted)}. It has {', '.join(map(quoted, names))}."
    )


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, datetime.timedelta):
        cell = cell / datetime.timedelta(days=1)
    return Stored(str(cell).removesuffix(".0")) if type(cell) in (int, float) else str(cell)
