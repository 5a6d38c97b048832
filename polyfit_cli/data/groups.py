"""Sets of points that are each fitted alone: by label, by file or by column of y."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.arrays import Floats, Ints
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
    def dataset(self) -> Dataset:
        """What `where` would give for these rows alone."""
        assert self.whole
        source = self.whole.source
        assert source
        sample, labels = self.whole.sample.take(self.rows), self.whole.labels
        if labels.date_origin:
            times = dates.exact_times(sample.x[0], labels.date_origin)
            origin = dates.origin_of(times, labels.date_origin.endswith("Z"))
            sample = replace(sample, x=dates.days_since(times, origin)[None])
            labels = labels._replace(date_origin=origin)
        labels = labels._replace(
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


@dataclass(frozen=True)
class Groups:
    names: tuple[str, ...]  # of the labels
    members: list[Group]
    wholes: list[Dataset]


def grouped(names: Sequence[str], parts: Iterable[tuple[tuple[str, ...], Dataset | str]]) -> Groups:
    """Each part is a dataset, or why it could not be read, under labels of those names."""
    parts = list(parts)
    wholes = [part for _, part in parts if isinstance(part, Dataset)]
    by = tuple(wholes[0].source.groups) if wholes and wholes[0].source else ()
    members: list[Group] = []
    for labels, part in parts:
        if isinstance(part, str):
            members.append(Group((*labels, *[""] * len(by)), None, NO_ROWS, part))
        else:
            assert part.source
            found = dict(split(part.source.groups.values(), part.sample.rows))
            members += [Group((*labels, *own), part, rows) for own, rows in found.items()]
            # A unit that gave no reading must fail, and not vanish.
            empty = (own for own in dict.fromkeys(part.source.gap_labels) if own not in found)
            members += [
                Group((*labels, *own), None, NO_ROWS, ONLY_GAPS) for own in empty if any(own)
            ]
        _require_few(len(members))
    return Groups((*names, *by), members, wholes)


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


def split(labels: Iterable[Any], count: int) -> Iterator[tuple[tuple[str, ...], Ints]]:
    """The rows of each combination of labels, in the order in which those first appear."""
    columns = [column.tolist() for column in labels]
    if not columns:
        yield (), np.arange(count)
        return
    keys = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
    first_rows: dict[Any, int] = {}
    codes = np.fromiter(map(first_rows.setdefault, keys, range(count)), np.int64, count)
    _require_few(len(first_rows))
    order = np.argsort(codes, kind="stable")
    ends = np.cumsum(np.bincount(codes)[list(first_rows.values())]).tolist()
    for key, start, end in zip(first_rows, [0, *ends], ends, strict=False):
        yield (key,) if len(columns) == 1 else key, order[start:end]


def _require_few(count: int) -> None:
    if count > limits.GROUPS:
        raise KeyFault("by", f"it makes {count:,} groups, above the limit of {limits.GROUPS:,}.")
