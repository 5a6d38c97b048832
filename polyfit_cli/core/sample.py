"""Points to fit or to score against."""

from dataclasses import dataclass

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints
from polyfit_cli.core.polynomial.space import Space


@dataclass(frozen=True)
class Sample:
    x: Floats  # (draws or 1, points)
    y: Floats  # (draws, points)
    y_err: Floats | None = None  # (points,)

    @property
    def rows(self) -> int:
        return int(self.y.shape[1])

    def take(self, rows: slice | Ints | Bools) -> "Sample":
        y_err = None if self.y_err is None else self.y_err[rows]
        if isinstance(rows, slice) or len(self.y) > 1:
            return Sample(self.x[:, rows], self.y[:, rows], y_err)
        return Sample(self.x[0][rows][None], self.y[0][rows][None], y_err)  # flat picks are faster

    def first_draw(self) -> "Sample":
        return Sample(self.x[:1].copy(), self.y[:1].copy(), self.y_err) if len(self.y) > 1 else self

    def system(self, space: Space, size: int) -> tuple[Floats, Floats]:
        """T transposed and y, with each point divided by its y_err."""
        if self.y_err is None:
            return space.matrix(self.x, size), self.y
        return space.matrix(self.x, size, 1 / self.y_err), self.y / self.y_err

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
