"""Points that share an x. They are pooled, so that the order of the rows plays no part."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, squares
from polyfit_cli.core.passes import each_block
from polyfit_cli.core.record import record


class Pooled(NamedTuple):
    means: Floats  # of each level, weighted
    errors: Floats  # of each mean, in units of y_err
    pure_error: float  # the sum of squares within levels, which no curve can reduce


@record
class Levels:
    """The distinct x of points that are in order of x."""

    x: Floats  # of every point

    @cached_property
    def starts(self) -> Ints | None:
        """The first row of each level, or None if no x repeats."""
        new = np.ones(len(self.x), bool)
        np.not_equal(self.x[1:], self.x[:-1], out=new[1:])
        if new.all():
            return None
        parts = each_block(lambda rows: rows.start + np.flatnonzero(new[rows]), len(new))
        return np.concatenate(list(parts))

    @property
    def repeats(self) -> bool:
        return self.starts is not None

    @property
    def count(self) -> int:
        return len(self.x if self.starts is None else self.starts)

    @property
    def repeated(self) -> int:
        """The number of levels that have more than one row."""
        if (starts := self.starts) is None:
            return 0
        return int(np.count_nonzero(np.diff(starts) > 1) + (starts[-1] < len(self.x) - 1))

    @cached_property
    def distinct(self) -> Floats:
        return self.x if self.starts is None else self.x[self.starts]

    def sizes(self, levels: Ints) -> Ints:
        """The number of rows at each of these levels."""
        x = self.distinct[levels]
        return np.searchsorted(self.x, x, "right") - np.searchsorted(self.x, x, "left")

    def pooled(self, values: Floats, y_err: Floats | None = None) -> Pooled:
        if (starts := self.starts) is None:
            return Pooled(values, np.broadcast_to(1.0, values.shape) if y_err is None else y_err, 0)
        means, errors = np.empty((2, self.count))

        def of_block(levels: slice) -> float:
            rows, sizes = self._rows_of(levels)
            level = np.repeat(np.arange(len(sizes)), sizes)
            # Starting each level from its first value makes exact duplicates give exactly 0.
            firsts = values.take(starts[levels])
            within = values[rows] - firsts.take(level)
            weight = None if y_err is None else 1 / np.square(y_err[rows])
            total = (sizes if weight is None else np.bincount(level, weight)).astype(np.float64)
            beyond = np.bincount(level, within if weight is None else within * weight)
            beyond /= total
            np.add(firsts, beyond, out=means[levels])
            np.divide(1, np.sqrt(total, out=total), out=errors[levels])
            within -= beyond.take(level)
            if y_err is not None:
                within /= y_err[rows]
            return float(squares(within))

        return Pooled(means, errors, sum(each_block(of_block, self.count, width=16)))

    def _rows_of(self, levels: slice) -> tuple[slice, Ints]:
        """And how many of those rows each level has."""
        assert self.starts is not None
        starts = self.starts[levels]
        stop = self.starts[levels.stop] if levels.stop < self.count else len(self.x)
        return slice(starts[0], stop), np.diff(starts, append=stop)
