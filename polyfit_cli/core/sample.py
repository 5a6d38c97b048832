"""Points to fit or to score against."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints, blocks
from polyfit_cli.core.correlation import Correlation, Whitener
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.record import record
lazy from polyfit_cli.core.levels import Levels, Pooled
lazy from polyfit_cli.core.sorting import in_full_order, sorted_by_first

SORTED_BY_Y_TOO = 20_000  # rows; beyond this it takes too long to be worth an exact tie-break


@record
class Sample:
    x: Floats  # (draws or 1, points)
    y: Floats  # (draws, points)
    y_err: Floats | None = None  # (points,)
    correlation: Correlation | None = None  # of the noise, for one draw in order of x
    x_err: Floats | None = None  # (points,)

    @property
    def rows(self) -> int:
        return int(self.y.shape[1])

    @property
    def is_plain(self) -> bool:
        return self.y_err is None and self.correlation is None

    def take(self, rows: slice | Ints | Bools) -> Sample:
        y_err, x_err = (None if e is None else e[rows] for e in (self.y_err, self.x_err))
        if isinstance(rows, slice) or len(self.y) > 1:
            return Sample(self.x[:, rows], self.y[:, rows], y_err, self.correlation, x_err)
        # Indexing a flat array is faster.
        return Sample(self.x[0][rows][None], self.y[0][rows][None], y_err, self.correlation, x_err)

    def first_draw(self) -> Sample:
        return replace(self, x=self.x[:1].copy(), y=self.y[:1].copy()) if len(self.y) > 1 else self

    def system(self, space: Space, size: int) -> tuple[Floats, Floats]:
        """T transposed and y, whitened: divided by y_err, and with any correlation taken out."""
        if self.is_plain:
            return space.matrix(self.x, size), self.y
        return next(self.systems(space, size, self.rows))

    def systems(self, space: Space, size: int, block: int) -> Iterator[tuple[Floats, Floats]]:
        """The same, for a block of rows at a time."""
        whiten = Whitener(self.correlation) if self.correlation else None
        for rows in blocks(self.rows, block):
            x, y = self.x[:, rows], self.y[:, rows]
            if self.y_err is None:
                t = space.matrix(x, size)
            else:
                t, y = space.matrix(x, size, 1 / self.y_err[rows]), y / self.y_err[rows]
            if whiten:
                both = whiten(x[0], np.vstack([t[0], y]))
                t, y = both[None, :-1], both[-1:]
            yield t, y

    def correlated(self, correlation: Correlation | None) -> Sample:
        """Itself if nothing changes, as it keeps what has been worked out."""
        return self if correlation == self.correlation else replace(self, correlation=correlation)

    @property
    def ascending(self) -> Ascending:
        """The first draw in order of x, which no order of the rows can change."""
        return self._sorted or Ascending(self, None)

    @cached_property
    def is_ascending(self) -> bool:
        """Whether the first draw's x never falls. Its first few values nearly always settle it."""
        return all((x[1:] >= x[:-1]).all() for x in (self.x[0, :64], self.x[0]))

    @cached_property
    def _sorted(self) -> Ascending | None:
        """None if the points are in order already."""
        x, y = self.x[0], self.y[0]
        if (x[1:] > x[:-1]).all():
            return None
        if self.rows <= SORTED_BY_Y_TOO:
            rows = in_full_order(x, y, self.y_err)
            return Ascending(self.take(rows), rows)
        if self.is_ascending:
            return None
        given = [x, y, *(errors for errors in (self.y_err, self.x_err) if errors is not None)]
        rows, x, y, *errors = sorted_by_first(given)
        y_err, x_err = (None if e is None else errors.pop(0) for e in (self.y_err, self.x_err))
        return Ascending(Sample(x[None], y[None], y_err, self.correlation, x_err), rows)

    @cached_property
    def levels(self) -> Levels:
        """Of points that are in order of x, as are the next four."""
        return Levels(self.x[0])

    @cached_property
    def pooled(self) -> Pooled:
        return self.levels.pooled(self.y[0], self.y_err)

    @property
    def pure_error(self) -> float:
        return self.pooled.pure_error

    def level_misses(self, curve: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
        """How far each level's mean is above the curve, and that mean's error in units of y_err."""
        values = curve(self.levels.distinct)
        return np.subtract(self.pooled.means, values, out=values), self.pooled.errors

    def level_scores(self, residuals: Floats) -> Floats:
        """Those misses over their errors, for a curve whose residuals are at hand."""
        if (starts := self.levels.starts) is None:
            return residuals if self.y_err is None else residuals / self.y_err
        misses = self.pooled.means - self.y[0].take(starts)
        misses += residuals.take(starts)
        return np.divide(misses, self.pooled.errors, out=misses)

    def rank(self, through_origin: bool, enough: int) -> int:
        """How many weights the x can determine, counted no further than `enough`."""
        # The first few rows nearly always settle it, which saves sorting them all.
        for x in (self.x[:, : 4 * enough], self.x):
            ordered = np.sort(x)
            distinct = 1 + (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1)
            if through_origin:
                distinct -= (x == 0).any(axis=1)
            if (count := int(distinct.min())) >= enough:
                break
        return min(count, enough)


class Ascending(NamedTuple):
    sample: Sample
    rows: Ints | None  # where each point stood before; None if none has moved

    def original(self, at: Ints) -> Ints:
        return at if self.rows is None else self.rows[at]
