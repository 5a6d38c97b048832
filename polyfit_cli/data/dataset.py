"""The points to fit, with what is known of their noise and where they came from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, replace
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.record import record
from polyfit_cli.core.sample import Sample
from polyfit_cli.data.transform import Transform


class Labels(NamedTuple):
    x: str = "x"
    y: str = "y"
    date_origin: str | None = None  # x counts days since this time
    date_format: str | None = None
    x_transform: Transform | None = None  # from the column's own units to those that are fitted
    y_transform: Transform | None = None
    y_err_formula: str | None = None  # of the fitted x and y, where they alone set each y_err

    @property
    def since(self) -> str:
        """The words that follow a value of x."""
        return f" days since {self.date_origin}" if self.date_origin else ""


class Copy(NamedTuple):
    """Input that cannot be read again, as a file for the results folder."""

    name: str
    contents: Callable[[], bytes]
    keys: Mapping[str, Any]  # what changes in the spec, to read that file


@record
class Source:
    """Where a user's points came from."""

    name: str
    place: str = "line"  # what a point's number counts: a file's lines, or `position`s from 0
    numbers: Ints | None = None  # None where they are 0, 1, 2, ...
    y_err_name: str = "y_err"
    warnings: Sequence[str] = ()
    passed_over: Sequence[str] = ()  # the lines that are not rows, by kind
    tables: Sequence[str] = ()  # a description of each that the file holds
    hint: str = ""
    groups: Mapping[str, Any] = field(default_factory=dict)  # each point's label, by column
    gap_labels: Sequence[tuple[str, ...]] = ()  # the same, of the rows that have a gap
    sheet: str | None = None
    sha256: str | None = None
    copies: Sequence[Copy] = ()
    index: Any = None  # the pandas index of the points
    unchanged: Callable[[], bool] | None = None  # for arrays that are shared with their owner

    def number(self, rows: Any) -> Any:
        return rows if self.numbers is None else self.numbers[rows]


@record
class Dataset:
    """A stack of point sets. The sample's y_err only weights the points; `sigma` states noise."""

    sample: Sample
    domain: tuple[float, float]  # the range of x that is mapped to [-1, 1]
    sigma: float | None = None  # the noise's standard deviation, in units of y_err, if it is known
    holdouts: Mapping[str, Sample] = field(default_factory=dict)  # validation, test and true
    labels: Labels = field(default_factory=Labels)
    source: Source | None = None  # None for drawn points
    is_subset: bool = False  # of the user's points, whose whole range is still the domain

    @property
    def x_range(self) -> tuple[float, float]:
        """The domain, and any drawn x that noise has carried beyond it."""
        (low, high), x = self.domain, self.sample.x
        if self.is_subset:
            return float(x.min()), float(x.max())
        return self.domain if self.source else (min(low, float(x.min())), max(high, float(x.max())))

    def subset(self, rows: Ints) -> Dataset:
        assert self.source
        index = None if self.source.index is None else self.source.index[rows]
        source = replace(self.source, numbers=self.source.number(rows), index=index)
        return replace(self, sample=self.sample.take(rows), source=source, is_subset=True)

    def first_draw(self) -> Dataset:
        if len(self.sample.y) == 1 and not self.holdouts:
            return self
        return replace(self, sample=self.sample.first_draw(), holdouts={})


class Unusable(Exception):
    """A value that cannot be fitted. Whoever catches this knows the column and the line."""

    def __init__(self, role: str, row: int, problem: str) -> None:
        super().__init__(problem)
        self.role, self.row = role, row


def measured(columns: Mapping[str, Floats], labels: Labels, source: Source) -> Dataset:
    """The dataset of a user's x, y and any y_err, which are checked."""
    ranges = {role: _checked_range(role, values) for role, values in columns.items()}
    sample = Sample(
        columns["x"][None], columns["y"][None], columns.get("y_err"), x_err=columns.get("x_err")
    )
    return Dataset(sample, ranges["x"], labels=labels, source=source)


def _checked_range(role: str, values: Floats) -> tuple[float, float]:
    limit = limits.MAGNITUDE
    low = {"y_err": 1 / limit, "x_err": 0.0}.get(role, -limit)
    smallest, largest = map(float, np.minmax(values))
    if smallest >= low and largest <= limit:
        if 0 < max(-smallest, largest) < 1 / limit and role != "x_err":
            problem = f"every value is below the limit of {1 / limit:g}. Use other units."
            raise Unusable(role, 0, problem)
        return smallest, largest
    row = int(np.argmin((values >= low) & (values <= limit)))
    value = values[row]
    if not np.isfinite(value):
        problem = f"{value} is not a finite number. Leave that point out."
    elif role == "y_err" and value <= 0:
        problem = f"{value:g} cannot be a standard deviation. Each `y_err` must be above 0."
    elif role == "x_err" and value < 0:
        problem = f"{value:g} cannot be a standard deviation. No `x_err` can be below 0."
    else:
        problem = f"{value:g} is beyond the limit of {limit:g} in size. Use other units."
    raise Unusable(role, row, problem)
