"""Points in order of x, each with the scale that its error is divided by."""

from dataclasses import field

import numpy as np

from polyfit_cli.core.arrays import BLOCK, Floats, Ints, blocks
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.record import record


@record
class Points:
    x: Floats
    y: Floats
    scale: Floats
    sites: Floats  # the distinct x
    starts: Ints  # the first row at each site, and then the number of rows
    # Of the pieces that have been fitted alone, by their order and their first and last sites.
    least_errors: dict[tuple[int, ...], float] = field(default_factory=dict)

    @classmethod
    def of(cls, x: Floats, y: Floats, scale: Floats | None) -> Points:
        starts = np.flatnonzero(np.concatenate([[True], x[1:] != x[:-1], [True]]))
        sites = x if len(starts) > len(x) else x[starts[:-1]]
        return cls(x, y, np.broadcast_to(1.0, x.shape) if scale is None else scale, sites, starts)

    @property
    def space(self) -> Space:
        return Space(float(self.x[0]), float(self.x[-1]))

    def between(self, first: int, last: int) -> Points:
        """Those at these two sites, and at all between."""
        starts = self.starts[first : last + 2]
        rows, sites = slice(starts[0], starts[-1]), self.sites[first : last + 1]
        return Points(self.x[rows], self.y[rows], self.scale[rows], sites, starts - starts[0])

    def system(self, space: Space, size: int, rows: Ints) -> tuple[Floats, Floats]:
        weight = 1 / self.scale[rows]
        return space.matrix(self.x[rows], size, weight).T, self.y[rows] * weight

    def errors(self, space: Space, chebyshev: Floats) -> Floats:
        """The size of each scaled error."""
        sizes = np.empty(len(self.x))
        for rows in blocks(len(sizes), BLOCK):
            values = chebyshev @ space.matrix(self.x[rows], len(chebyshev))
            sizes[rows] = np.abs(values - self.y[rows]) / self.scale[rows]
        return sizes
