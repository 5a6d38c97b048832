"""Merge the cells that are offered in bulk with the rows that are read one by one.

The readers of long files and of workbooks offer whole columns. Whatever is not plainly a row among
those goes back to the row reader as a record, so no rule of reading is here.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.arrays import Bools, Floats, Ints
from polyfit_cli.data.table.columns import Unreadable
from polyfit_cli.data.table.grammar import Dates, Grammar, Numbers
from polyfit_cli.data.table.records import Record
from polyfit_cli.data.table.rows import RowReader

Records = Callable[[range], Iterable[Record]]  # those of a run of lines
_strip = np.frompyfunc(str.strip, 1, 1)


class Texts(NamedTuple):
    """The column `cells[codes]`, so that a label which repeats is looked at once."""

    cells: Any
    codes: Ints | slice = slice(None)


Offer = Mapping[int, Floats | Texts]  # by column, with NaN for what the offer could not tell


class Merger:
    """Keeps the rows of one row reader, in the order of their lines."""

    def __init__(self, reader: RowReader, capacity: int) -> None:
        self.reader, self._count = reader, 0
        self._ordinary: dict[int, set[Any]] = defaultdict(set)  # labels already seen, by column
        kinds = [float if isinstance(g, Numbers) else object for g in reader.grammars]
        # The lines, and then the columns.
        self._kept: list[Any] = [np.empty(capacity, kind) for kind in (np.int32, *kinds)]

    def read(self, lines: range, records: Records) -> None:
        self._keep(self._arrays(self.reader.read(records(lines))))

    def read_bulk(self, lines: range, offered: Ints, cells: Offer, records: Records) -> None:
        """Read these lines, of which the `offered` have a row's fields, and those are `cells`."""
        values, doubtful = self._values(cells, len(offered))
        part = [offered, *values]
        if doubtful.any():
            part = [array[~doubtful] for array in part]
        if len(part[0]) == len(lines):
            self.reader.meet_row()
        elif rows := self._rows_between(lines, part[0], records):
            others = self._arrays(rows)
            places = np.searchsorted(part[0], others[0])
            part = [np.insert(a, places, b) for a, b in zip(part, others, strict=True)]
        self._keep(part)

    def finish(self) -> tuple[Ints, list[Any]]:
        """The lines and the columns of the rows."""
        lines, *values = (array[: self._count] for array in self._kept)
        self._kept = []
        return self.reader.finish(lines, values)

    def _keep(self, part: list[Any]) -> None:
        if not len(part[0]):
            return
        start, self._count = self._count, self._count + len(part[0])
        if not start and 2 * self._count > len(self._kept[0]) > 0:
            self._kept = part  # most of the file, so not copied; the arrays may be read-only
            return
        for k, array in enumerate(part):
            if self._count > len(self._kept[k]):
                longer = np.empty(max(self._count, 2 * start), self._kept[k].dtype)
                longer[:start] = self._kept[k][:start]
                self._kept[k] = longer
            self._kept[k][start : self._count] = array

    def _arrays(self, rows: list[tuple[Any, ...]]) -> list[Any]:
        return [np.array([row[k] for row in rows], a.dtype) for k, a in enumerate(self._kept)]

    def _rows_between(self, lines: range, taken: Ints, records: Records) -> list[tuple[Any, ...]]:
        """The rows among the lines that were not `taken` in bulk."""
        edges = np.concatenate([[lines.start - 1], taken, [lines.stop]])
        rows, reached = [], lines.start
        for k in np.flatnonzero(np.diff(edges) > 1).tolist():
            run = range(int(edges[k]) + 1, int(edges[k + 1]))
            if run.start > reached:
                self.reader.meet_row()
            rows += self.reader.read(records(run))
            reached = run.stop
        if lines.stop > reached:
            self.reader.meet_row()
        return rows

    def _values(self, cells: Offer, count: int) -> tuple[list[Any], Bools]:
        """The columns of the offered lines, and which of those lines may not be plain rows."""
        reader, values, doubtful = self.reader, [], np.zeros(count, bool)
        for position, grammar in reader.used:
            column, doubts = self._column(position, cells[position], grammar)
            values.append(column)
            doubtful |= doubts
        for position in reader.watched - dict(reader.used).keys():
            if isinstance(texts := cells.get(position), Texts):
                doubtful |= self._odd(position, texts.cells.tolist())[texts.codes]
        for header in reader.headers_like_rows():
            doubtful |= np.all([a == b for a, b in zip(values, header, strict=True)], axis=0)
        return values, doubtful

    def _column(self, position: int, offer: Floats | Texts, grammar: Grammar) -> tuple[Any, Bools]:
        """The values of one column's cells, and which are in doubt."""
        if not isinstance(offer, Texts):
            return offer, ~np.isfinite(offer)
        values, unsure = offer.cells.copy(), np.ones(len(offer.cells), bool)
        if isinstance(grammar, Dates) and not self.reader.has_missing_dates:
            unsure = ~np.char.isdigit(values.astype("U1"))
            _strip(values, out=values, where=~unsure)
        cells, doubtful = values[unsure].tolist(), np.zeros(len(values), bool)
        values[unsure] = [self.reader.value_of(cell, grammar) for cell in cells]
        doubtful[unsure] = values[unsure] != values[unsure]
        if position in self.reader.watched:
            doubtful[unsure] |= self._odd(position, cells)
        if isinstance(grammar, Numbers):
            values = values.astype(float)
        return values[offer.codes], doubtful[offer.codes]

    def _odd(self, position: int, labels: list[Any]) -> Bools:
        ordinary = self._ordinary[position]
        new = set(labels) - ordinary
        odd = {label for label in new if self.reader.is_odd(position, label)}
        if len(ordinary) <= limits.GROUPS:
            ordinary |= new - odd
        if odd:
            return np.array([label in odd for label in labels])
        return np.zeros(len(labels), bool)


class Mergers:
    """Gives one pass over a table to several row readers, which share its layout.

    One that meets a fault drops out of `active`, and the fault of the last is raised.
    """

    def __init__(self, readers: Sequence[RowReader], capacity: int) -> None:
        self.active = [Merger(reader, capacity) for reader in readers]
        self.layout, self.missing = readers[0].layout, readers[0].missing
        self.used = [pair for reader in readers for pair in reader.used]
        self.watched = {k for reader in readers for k in reader.watched} - dict(self.used).keys()

    def read(self, lines: range, records: Records) -> None:
        self._each(lambda merger: merger.read(lines, records))

    def read_bulk(self, lines: range, offered: Ints, cells: Offer, records: Records) -> None:
        self._each(lambda merger: merger.read_bulk(lines, offered, cells, records))

    def _each(self, step: Callable[[Merger], None]) -> None:
        for merger in list(self.active):
            try:
                step(merger)
            except Unreadable:
                self.active.remove(merger)
                if not self.active:
                    raise
