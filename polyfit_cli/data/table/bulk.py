"""Offer the body of a long file to the row reader in bulk, through pandas."""

import io
import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from polyfit_cli.core.arrays import Floats
from polyfit_cli.data.table.cells import MISSING
from polyfit_cli.data.table.grammar import Dates, Numbers, Words
from polyfit_cli.data.table.merge import Mergers, Records, Texts
from polyfit_cli.data.table.records import SPACES, Piece, records_in

_MAY_BE_COMMENT = re.compile(r'#(?<![^\s"]#)(?<![^\s\d."] #)(?!N/A)')  # not `run#1` or `run #1`
# Of the usual gaps. Any other costs time, as every line of its piece is sifted.
_SPELLINGS = {"NA", "N/A", "#N/A", "NaN", "NAN", "NULL", "None"}
THREADS = 2
JOINED = 2**22  # characters, the most that are parsed in one call
WORKSPACE = 30 * 2**20  # bytes, about the largest buffer that pandas fills for one piece

Parsed = tuple[Any, pd.DataFrame | None]  # the numbers of the lines that pandas read, and its table


class BulkReader:
    def __init__(self, rows: Mergers, delimiter: str) -> None:
        self.rows, self.delimiter, layout = rows, delimiter, rows.layout
        used = rows.used
        self.decimal = next((g.decimal for _, g in used if isinstance(g, Numbers)), ".")
        mark = re.escape(self.decimal)
        number = rf"[-+]?+(?:\d++{mark}?+\d*+|{mark}\d++)(?:[eE][-+]?+\d++)?+"
        plain = re.compile(number, re.ASCII).fullmatch

        def is_plain(k: int) -> bool:
            return sum(map(bool, map(plain, layout.cells(k)))) >= 0.8 * len(layout.cells(k))

        # The columns that pandas can read as floats. The row reader gets any other as text.
        self.floats = {
            k
            for k, grammar in used
            if isinstance(grammar, Numbers)
            and (grammar.decimal, grammar.affix) == (self.decimal, None)
            and is_plain(k)
        }
        self.texts = {k for k, _ in used} - self.floats
        looked_at = {*self.floats, *self.texts, *rows.watched, layout.numeric[-1]}
        self.can_read_whole = not self.texts and is_plain(layout.numeric[-1])
        # To leave a column out would hide rows that are too long. One byte of it costs least.
        types: dict[int, Any] = {k: "S1" for k in range(layout.width) if k not in looked_at}
        types |= dict.fromkeys(self.floats, float) | dict.fromkeys(self.texts, object)
        self.types = {str(k): np.dtype(kind) for k, kind in types.items()}
        words = {k for k, grammar in used if isinstance(grammar, Words)}
        marks = {*MISSING, *rows.missing, "***"}
        self.gaps = {
            str(k): [*(marks | _SPELLINGS if k in self.floats else marks)]
            for k in looked_at - words
        }
        self.dates = {k for k, grammar in used if isinstance(grammar, Dates)}
        self.irregular = self._irregular_lines(number)
        self.is_tidy = True  # whether the last piece needed no line taken out
        self.has_sifted = False

    def read_whole(self, path: Path, lines: range, records: Records, spaces: bool) -> bool:
        """pandas parses a named file on every core. False if that found no table.

        The lines must hold no words, as no column is watched for them.
        """
        layout = self.rows.layout
        # pandas would take an extra field on the first line for an index, and not refuse it.
        if any(len(record.cells) > layout.width for record in records(lines[:1])):
            return False
        numbers = {*self.floats, layout.numeric[-1]}
        types = {str(k): np.dtype(float if k in numbers else "S1") for k in range(layout.width)}
        own = {"names": list(types), "skiprows": lines.start - 1, "encoding_errors": "replace"}
        with warnings.catch_warnings(action="ignore"):
            frame = self._table(path, len(lines), spaces, dtype=types, compression=None, **own)
        if frame is not None:
            self._offer(lines, records, np.arange(lines.start, lines.stop, dtype=np.int32), frame)
        return frame is not None

    def read(self, pieces: Iterable[Piece]) -> None:
        """pandas lets go of the interpreter as it parses, so threads parse the next pieces."""
        ahead: deque[tuple[Piece, Future[Parsed]]] = deque()
        # Once glibc has freed a block this large, it reuses smaller ones. Otherwise it takes fresh
        # pages from the system for every piece, which costs as much as the parsing.
        np.empty(WORKSPACE, np.uint8)
        with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(THREADS) as pool:
            for piece in self._joined(pieces):
                ahead.append((piece, pool.submit(self._parsed, piece)))
                if len(ahead) > THREADS:
                    self._offer_piece(*ahead.popleft())
            while ahead:
                self._offer_piece(*ahead.popleft())

    def _joined(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """Longer pieces are parsed faster, but one odd line then costs more to sift out."""
        start = stop = seen = 0
        texts: list[str] = []
        for first, count, text in pieces:
            enough = 0 if self.has_sifted else min(JOINED, seen // 8)
            if texts and (first != stop or sum(map(len, texts)) >= enough):
                yield start, stop - start, "".join(texts)
                texts = []
            start, stop, seen = start if texts else first, first + count, seen + len(text)
            texts.append(text)
        if texts:
            yield start, stop - start, "".join(texts)

    def _parsed(self, piece: Piece) -> Parsed:
        first, count, text = piece
        numbers, frame = np.arange(first, first + count, dtype=np.int32), None
        commented = "#" in text and _MAY_BE_COMMENT.search(text)
        if self.is_tidy and not commented and "\0" not in text:
            frame = self._frame(text, count)
        if frame is None:
            self.has_sifted = True
            regular, others = self._sifted(text)
            numbers, self.is_tidy = np.delete(numbers, others), not others
            frame = self._frame(regular, len(numbers))
        return numbers, frame

    def _offer_piece(self, piece: Piece, parsed: Future[Parsed]) -> None:
        (first, count, text), (numbers, frame) = piece, parsed.result()
        lines, records = range(first, first + count), records_in(text, first, self.delimiter)
        if frame is None:
            self.rows.read(lines, records)
        else:
            self._offer(lines, records, numbers, frame)

    def _offer(self, lines: range, records: Records, numbers: Any, frame: pd.DataFrame) -> None:
        # Without its last number, a row may have been cut short.
        last = frame[str(self.rows.layout.numeric[-1])]
        whole = (last.notna() & (last != "") if last.dtype == object else last.notna()).to_numpy()
        if not whole.all():
            frame, numbers = frame[whole], numbers[whole]
        cells: dict[int, Floats | Texts] = {k: frame[str(k)].to_numpy(float) for k in self.floats}
        for k in (*self.texts, *self.rows.watched):
            if (column := frame[str(k)]).dtype.kind == "O":
                texts = np.asarray(column, object)
                cells[k] = Texts(texts) if k in self.dates else _factorized(texts)
        self.rows.read_bulk(lines, numbers, cells, records)

    def _frame(self, text: str, count: int) -> pd.DataFrame | None:
        width, delimiter = self.rows.layout.width, self.delimiter
        # A first row of the right width makes pandas refuse any longer one.
        top = [delimiter.join(map(str, range(width))), delimiter.join("0" * width)]
        file = io.BytesIO("\n".join([*top, text]).encode())
        frame = self._table(file, count + 1, " " in text, dtype=self.types, low_memory=False)
        return None if frame is None else frame.iloc[1:]

    def _table(self, file: Any, count: int, spaces: bool, **options: Any) -> pd.DataFrame | None:
        """None unless pandas finds one row on each line, and numbers where they belong.

        It is slower if it must skip `spaces`, which only a padded gap needs.
        """
        try:
            frame: pd.DataFrame = pd.read_csv(
                file,
                sep=r"\s+" if self.delimiter == SPACES else self.delimiter,
                decimal=self.decimal,
                na_values=self.gaps,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=spaces and self.delimiter != SPACES,
                **options,
            )
        except ValueError, OSError:
            return None
        return frame if len(frame) == count else None

    def _sifted(self, text: str) -> tuple[str, list[int]]:
        """The text without its irregular lines, and their positions."""
        parts = self.irregular.split(f"\n{text[:-1]}")
        positions = np.cumsum([part.count("\n") + 1 for part in parts[:-1]], dtype=int) - 1
        return f"{''.join(parts)}\n"[1:], positions.tolist()

    def _irregular_lines(self, number: str) -> re.Pattern[str]:
        """Matches a line, with the break before it, unless it has just the fields of a row."""
        layout = self.rows.layout
        if self.delimiter == SPACES:
            edge, between, other = r"[ \t]*+", r"[ \t]++", r'(?:[^\s"#\0][^\s"\0]*+|"[^"\n]*+")'
            numeric = number
        else:
            edge, between = "", re.escape(self.delimiter)
            free = rf'[^{between}"#\n\0]*+'
            other = rf'(?: *+"[^"\n\0]*+"|{free}(?:(?<=[^\s{between}])#{free})*+)'
            numeric = rf'(?: *+{number} *+|"{number}")'
        cells = [numeric if k in self.floats else other for k in range(layout.width)]
        least = max(layout.numeric[-1], *self.floats, *self.texts) + 1
        row = between.join(cells[:least]) + f"(?:{between}{other}){{0,{layout.width - least}}}+"
        return re.compile(rf"\n(?!{edge}{row}{edge}(?:\n|\Z))[^\n]*+", re.ASCII)


def _factorized(column: Any) -> Texts:
    codes, distinct = pd.factorize(column)
    return Texts(np.append(distinct, np.nan), codes)  # the code of a gap is -1
