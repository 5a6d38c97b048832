"""A position in a study's grid."""

from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.fitting.axes import EVERY, Candidate
from polyfit_cli.spec.spec import attribute


class Cell(NamedTuple):
    """A position on each axis: first those of the points, then those of the candidate."""

    sample_size: int = 0
    sigma: int = 0
    basis: int = 0
    order: int = 0
    lambda_: int = 0
    solver: int = 0
    objective: int = 0

    @property
    def points(self) -> tuple[int, int]:
        return self.sample_size, self.sigma

    @property
    def candidate(self) -> Candidate:
        return Candidate(*self[2:])

    @property
    def contest(self) -> tuple[int, ...]:
        """Its position on every axis but order and lambda, among which a winner is selected."""
        return *self.points, *self.candidate.variant

    def on(self, axis: str) -> int:
        return int(getattr(self, attribute(axis)))

    def moved(self, axis: str, position: int) -> Cell:
        return self._replace(**{attribute(axis): position})

    def where(self, **positions: Any) -> tuple[Any, ...]:
        """An index through this cell, with slices or lists of positions on the named axes."""
        return tuple(self._replace(**{attribute(axis): at for axis, at in positions.items()}))

    def across(self, *axes: str) -> tuple[Any, ...]:
        """An index through this cell that takes the whole of the named axes."""
        return self.where(**dict.fromkeys(axes, EVERY))


def cell_at(flat: Any, shape: tuple[int, ...]) -> Cell:
    return Cell(*map(int, np.unravel_index(flat, shape)))


def spread[Item](items: list[Item], count: int, through: Item | None) -> list[Item]:
    """At most `count` evenly spaced items, with `through` among them if it is in the list."""
    positions = np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)
    if through in items and (wanted := items.index(through)) not in positions:
        inner = np.arange(len(positions))[1:-1] if len(positions) > 2 else np.arange(len(positions))
        positions[inner[np.abs(positions[inner] - wanted).argmin()]] = wanted
    return [items[k] for k in np.sort(positions)]
