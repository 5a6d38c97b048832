"""The outcome of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from polyfit_cli.core.arrays import Floats, Ints, Table
from polyfit_cli.data.measurements import Measurements
from polyfit_cli.results.checks import Checks
from polyfit_cli.results.gallery import Cell, Gallery
from polyfit_cli.results.model import Model
from polyfit_cli.spec.model import AXES, Spec

if TYPE_CHECKING:
    from pandas import DataFrame

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Each CSV file of a results folder is a DataFrame here, empty where it does not apply."""

    spec: Spec
    tables: dict[str, Table]
    model: Model | None  # None if every fit diverged, or no score is defined
    selected: Cell | None  # the model's cell
    choices: Ints  # (sample_size, sigma, basis, solver, repeats): into (order, lambda), or -1
    warnings: list[str]
    source: Measurements | None
    checks: Checks | None
    mine_fault: str | None  # why the solver that --mine named is not optimal
    gallery: Gallery | None
    _frames: dict[str, "DataFrame"] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Results {self.spec.name!r}: {', '.join(self.tables)}>"

    @property
    def metrics(self) -> "DataFrame":
        return self._frame("metrics")

    @property
    def selection(self) -> "DataFrame":
        return self._frame("selection")

    @property
    def coefficients(self) -> "DataFrame":
        return self._frame("coefficients")

    @property
    def data(self) -> "DataFrame":
        return self._frame("data")

    @property
    def residuals(self) -> "DataFrame":
        return self._frame("residuals")

    @property
    def history(self) -> "DataFrame":
        return self._frame("history")

    @property
    def timings(self) -> "DataFrame":
        return self._frame("timings")

    def grid(self, column: str, table: str = "metrics") -> Floats:
        """A column that has one row a cell, with one dimension for each of the spec's axes."""
        return self.tables[table][column].reshape(self.spec.shape)

    @cached_property
    def varying(self) -> list[str]:
        return [name for name, length in zip(AXES, self.spec.shape, strict=True) if length > 1]

    @property
    def focus(self) -> Cell:
        """The cell through which the summary and the figures cut the grid."""
        return self.selected or (0,) * len(AXES)

    def _frame(self, name: str) -> "DataFrame":
        import pandas as pd

        if name not in self._frames:
            self._frames[name] = pd.DataFrame(self.tables.get(name, {}))
        return self._frames[name]


def axis_values(spec: Spec, name: str) -> NDArray[Any]:
    """An axis as its CSV column writes it."""
    if name == "solver":
        return np.array([solver.label for solver in spec.solver], dtype=object)
    return np.array(spec[name] or [np.nan], dtype=object if name == "basis" else None)


def describe(spec: Spec, cell: Cell, names: Sequence[str]) -> str:
    """Such as `order 3, lambda 0.001`."""
    values = [axis_values(spec, name)[cell[AXES.index(name)]] for name in names]
    shown = [f"{value:.3g}" if isinstance(value, float) else value for value in values]
    return ", ".join(f"{name} {value}" for name, value in zip(names, shown, strict=True))


def spread(items: list[Item], count: int, through: Item | None) -> list[Item]:
    """At most `count` evenly spaced items, with `through` among them if it is in the list."""
    positions = np.unique(
        np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)
    )
    if through in items and (wanted := items.index(through)) not in positions:
        inner = np.arange(len(positions))[1:-1] if len(positions) > 2 else np.arange(len(positions))
        positions[inner[np.abs(positions[inner] - wanted).argmin()]] = wanted
    return [items[k] for k in np.sort(positions)]
