"""Sets of points that are each fitted alone: by label, by file or by column of y."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.record import record
from polyfit_cli.core.sample import Sample
from polyfit_cli.data import dates
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.data.transform import Transform, with_width
from polyfit_cli.errors import KeyFault

NO_ROWS = np.zeros(0, np.int64)
ONLY_GAPS = "Every row has a missing value."


class Group(NamedTuple):
    labels: tuple[str, ...]
    whole: Dataset | None  # that its rows are among; None if that could not be read
    rows: Ints
    note: str = ""  # why not

    @property
    def points(self) -> tuple[Sample, str | None]:
        """And, if x holds dates, the origin from which this group counts its days."""
        assert self.whole
        sample, origin = self.whole.sample.take(self.rows), self.whole.labels.date_origin
        if not origin:
            return sample, None
        days, [earliest] = dates.from_earliest(sample.x, origin)
        return replace(sample, x=days), earliest

    @property
    def dataset(self) -> Dataset:
        """What `where` would give for these rows alone."""
        assert self.whole
        source = self.whole.source
        assert source
        (sample, origin), labels = self.points, self.whole.labels
        labels = labels._replace(
            date_origin=origin,
            x_transform=_narrowed(labels.x_transform, sample.x),
            y_transform=_narrowed(labels.y_transform, sample.y),
        )
        source = replace(
            source,
            numbers=source.number(self.rows),
            index=None if source.index is None else source.index[self.rows],
            warnings=(),
            passed_over=(),
            copies=(),
            groups={},
            gap_labels=(),
            unchanged=None,
        )
        domain = float(sample.x.min()), float(sample.x.max())
        return Dataset(sample, domain, labels=labels, source=source)


@record
class Groups:
    """Each array but `rows` has an entry for each group, as there may be very many."""

    names: tuple[str, ...]  # of the labels
    labels: Any  # (groups, names) of text
    wholes: list[Dataset]
    whole: Ints  # which of those its rows are among, or -1
    rows: Ints  # of the wholes in turn, with each group's together
    starts: Ints  # into `rows`
    counts: Ints
    notes: dict[int, str]  # why a group has no rows

    def __len__(self) -> int:
        return len(self.whole)

    def __getitem__(self, k: int) -> Group:
        whole = self.wholes[self.whole[k]] if self.whole[k] >= 0 else None
        rows = self.rows[self.starts[k] : self.starts[k] + self.counts[k]]
        return Group(tuple(self.labels[k]), whole, rows, self.notes.get(k, ""))


def grouped(names: Sequence[str], parts: Iterable[tuple[tuple[str, ...], Dataset | str]]) -> Groups:
    """Each part is a dataset, or why it could not be read, under labels of those names."""
    parts = list(parts)
    wholes = [part for _, part in parts if isinstance(part, Dataset)]
    by = tuple(wholes[0].source.groups) if wholes and wholes[0].source else ()
    labels: list[Any] = []
    entries: list[Ints] = []  # rows of whole, start and count
    rows, notes, count, offset = [NO_ROWS], {}, 0, 0
    for outer, part in parts:
        empty: list[tuple[str, ...]] = [("",) * len(by)]
        if isinstance(part, Dataset):
            assert part.source
            found = split(part.source.groups.values(), part.sample.rows)
            labels.append(
                np.hstack([np.full((len(found.labels), len(outer)), outer, object), found.labels])
            )
            place = np.full(len(found.labels), len(rows) - 1)
            entries.append(np.array([place, offset + found.starts, found.counts]))
            rows.append(found.rows)
            count, offset = count + len(place), offset + part.sample.rows
            # A unit that gave no reading must fail, and not vanish.
            gaps = dict.fromkeys(filter(any, part.source.gap_labels))
            present = set(map(tuple, found.labels.tolist())) if gaps else set()
            empty = [own for own in gaps if own not in present]
        for own in empty:
            labels.append(np.array([(*outer, *own)], object))
            entries.append(np.array([[-1], [0], [0]]))
            notes[count], count = part if isinstance(part, str) else ONLY_GAPS, count + 1
        _require_few(count)
    whole, starts, counts = np.hstack(entries)
    every = np.concatenate(rows)
    return Groups((*names, *by), np.vstack(labels), wholes, whole, every, starts, counts, notes)


def _narrowed(transform: Transform | None, fitted: Floats) -> Transform | None:
    if transform is None:
        return None
    low, high = own_range(transform, fitted.min(), fitted.max())
    return replace(transform, low=low, high=high)


def own_range(transform: Transform, low: float, high: float) -> tuple[float, float]:
    """Of fitted values. An end is 700 and not 699.9999999999998, if both give that value."""
    own = transform.inverse([low, high])
    short = np.array([float(f"{value:.13g}") for value in own.tolist()])
    return with_width(*sorted(np.where(transform(short) == [low, high], short, own).tolist()))


class Split(NamedTuple):
    """Each combination of labels, in the order in which those first appear."""

    labels: Any  # (combinations, columns) of text
    rows: Ints  # with each combination's together
    starts: Ints
    counts: Ints


def split(columns: Iterable[Any], count: int) -> Split:
    """Each column is an array of labels, or is Coded."""
    known = [column if isinstance(column, Coded) else coded(column) for column in columns]
    codes = known[0].codes if known else np.zeros(count, np.int64)
    for column in known[1:]:
        codes = np.unique(codes * len(column.texts) + column.codes, return_inverse=True)[1]
    counts = np.bincount(codes)
    _require_few(int(np.count_nonzero(counts)))
    rows = np.argsort(codes.astype(np.min_scalar_type(len(counts))), kind="stable")
    starts = (np.cumsum(counts) - counts)[counts > 0]
    order = np.argsort(rows[starts])
    labels = np.empty((len(order), len(known)), object)
    for k, column in enumerate(known):
        labels[:, k] = column.texts[column.codes[rows[starts[order]]]]
    return Split(labels, rows, starts[order], counts[counts > 0][order])


class Coded(NamedTuple):
    """The labels `texts[codes]`, where no two texts are the same."""

    texts: Any
    codes: Ints


def coded(labels: Any) -> Coded:
    first_rows: dict[str, int] = {}
    each = map(first_rows.setdefault, labels.tolist(), range(len(labels)), strict=True)
    first = np.fromiter(each, np.int64, len(labels))
    ranks = np.cumsum(first == np.arange(len(labels))) - 1
    return Coded(np.array(list(first_rows), object), ranks[first])


def _require_few(count: int) -> None:
    if count > limits.GROUPS:
        raise KeyFault("by", f"it makes {count:,} groups, above the limit of {limits.GROUPS:,}.")
