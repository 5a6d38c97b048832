"""The Spec: all the keys, and what each part of polyfit takes from them."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from polyfit_cli.core.solvers.solver import descents
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.data.drawn import HOLDOUTS, Population
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.axes import AxisValues
from polyfit_cli.fitting.options import Options
from polyfit_cli.spec.fit_keys import FitKeys
from polyfit_cli.spec.keys import Key
from polyfit_cli.spec.pieces import leading_key
from polyfit_cli.spec.source_keys import SourceKeys
from polyfit_cli.spec.study_keys import StudyKeys


@dataclass(frozen=True)
class Spec(SourceKeys, FitKeys, StudyKeys):
    measured: bool = False  # the points are the user's, and are not drawn
    # All the values of `data` or `y`, where it was given a list. The field then holds the first.
    several: dict[str, tuple[str, ...]] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict, compare=False)  # of the keys given
    earlier_sha256: str | None = field(default=None, compare=False)  # of `data`, on a rerun

    def __getitem__(self, name: str) -> Any:
        return getattr(self, attribute(name))

    @cached_property
    def options(self) -> Options:
        return self._part(Options)

    @cached_property
    def population(self) -> Population:
        return self._part(Population)

    @cached_property
    def axes(self) -> AxisValues:
        """An unknown sigma counts as one value."""
        points = {name: np.array(self[name] or [np.nan]) for name in ("sample_size", "sigma")}
        return AxisValues(points | self.options.axes)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(length or 1 for length in self.axes.shape)

    @property
    def fits(self) -> int:
        return math.prod(self.shape) * self.repeats

    @property
    def holdouts(self) -> tuple[str, ...]:
        """The sets of points that fits are scored on, besides their own."""
        given = {"validation": self.validation_data or self.holdout, "test": self.test_data}
        return tuple(name for name in given if given[name]) if self.measured else HOLDOUTS

    @property
    def is_grouped(self) -> bool:
        return bool(self.by or self.several)

    @cached_property
    def pieces_key(self) -> str | None:
        """`tolerance`, `pieces` or `knots`, if one makes the run a search and not a study."""
        return leading_key(self)

    @property
    def resamples(self) -> bool:
        """Whether each fit has only some of a file's rows."""
        return self.measured and (bool(self.holdout) or "sample_size" in self.origins)

    @property
    def score(self) -> str:
        """The column of metrics.csv that selects."""
        return self.options.criterion.column

    @property
    def budgets(self) -> list[int]:
        """The solvers of the first descent that has several values of max_iter, shortest first."""
        shared = [members for members in descents(self.solver).values() if len(members) > 1]
        return shared[0] if shared else []

    def with_noise(self, dataset: Dataset, sigma: int = 0) -> Dataset:
        """With the noise that is stated at this position on the sigma axis."""
        if dataset.sample.y_err is not None and self.weights is None:
            return dataset if self.scale_errors else replace(dataset, sigma=1.0)
        return replace(dataset, sigma=self.sigma[sigma]) if self.sigma else dataset

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Add to a fault in a key the file and line, or the override, that gave it."""
        try:
            yield
        except KeyFault as fault:
            raise KeyFault(fault.key, fault.problem, self.origins.get(fault.key, "")) from None

    def _part[Part: (Options, Population)](self, kind: type[Part]) -> Part:
        return kind(*(getattr(self, f.name) for f in fields(kind)))


KEYS: dict[str, Key] = {f.name.rstrip("_"): f.metadata["key"] for f in fields(Spec) if f.metadata}


def attribute(name: str) -> str:
    return "lambda_" if name == "lambda" else name
