"""Points that share an x. They are pooled, so that the order of the rows plays no part."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import BLOCK, Floats, Ints, blocks, squares


@dataclass(frozen=True)
class Levels:
    """The distinct x of points that are in order of x."""

    x: Floats  # of every point

    @cached_property
    def starts(self) -> Ints | None:
        """The first row of each level, or None if no x repeats."""
        new = np.ones(len(self.x), bool)
        np.not_equal(self.x[1:], self.x[:-1], out=new[1:])
        return None if new.all() else np.flatnonzero(new)

    @property
    def repeats(self) -> bool:
        return self.starts is not None

    @property
    def count(self) -> int:
        return len(self.x if self.starts is None else self.starts)

    @property
    def distinct(self) -> Floats:
        return self.x if self.starts is None else self.x[self.starts]

    @cached_property
    def sizes(self) -> Ints:
        if self.starts is None:
            return np.broadcast_to(np.int64(1), self.x.shape)
        return np.diff(self.starts, append=len(self.x))

    def pooled(self, values: Floats, y_err: Floats | None = None) -> tuple[Floats, Floats]:
        """Each level's weighted mean, and that mean's error in units of y_err."""
        if self.starts is None:
            return values, np.broadcast_to(1.0, values.shape) if y_err is None else y_err
        means, errors = np.empty((2, self.count))
        for levels, rows, level in self._blocks():
            weight = None if y_err is None else 1 / np.square(y_err[rows])
            means[levels], total = _means(level, values[rows], weight)
            errors[levels] = 1 / np.sqrt(total)
        return means, errors

    def pure_error(self, values: Floats, y_err: Floats | None = None) -> float:
        """The sum of squares within levels, which no curve can reduce."""
        if self.starts is None:
            return 0.0
        total = 0.0
        for levels, rows, level in self._blocks():
            # Starting each level from its first value makes exact duplicates give exactly 0.
            within = values[rows] - values[self.starts[levels]][level]
            weight = None if y_err is None else 1 / np.square(y_err[rows])
            within -= _means(level, within, weight)[0][level]
            total += float(squares(within if y_err is None else within / y_err[rows]))
        return total

    def _blocks(self) -> Iterator[tuple[slice, slice, Ints]]:
        """Some of the levels, their rows, and which of them each of those rows is at."""
        assert self.starts is not None
        for levels in blocks(self.count, BLOCK):
            starts = self.starts[levels]
            rows = slice(starts[0], starts[-1] + self.sizes[levels.stop - 1])
            level = np.zeros(rows.stop - rows.start, np.int64)
            level[starts[1:] - starts[0]] = 1
            yield levels, rows, np.cumsum(level, out=level)


def _means(level: Ints, values: Floats, weight: Floats | None) -> tuple[Floats, Floats]:
    """And the total weight of each."""
    total = np.bincount(level, weight).astype(np.float64, copy=False)
    return np.bincount(level, values if weight is None else values * weight) / total, total
