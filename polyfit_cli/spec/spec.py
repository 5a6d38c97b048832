"""The Spec: all the keys, and what each part of polyfit takes from them."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from polyfit_cli.core.solvers.solver import descents
from polyfit_cli.data.dataset import Copy, Dataset
from polyfit_cli.data.drawn import HOLDOUTS, Population
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.axes import AxisValues
from polyfit_cli.fitting.options import Options
from polyfit_cli.spec.fit_keys import FitKeys
from polyfit_cli.spec.keys import Key
from polyfit_cli.spec.source_keys import SourceKeys
from polyfit_cli.spec.stored import record_beside
from polyfit_cli.spec.study_keys import StudyKeys

Part = TypeVar("Part", Options, Population)


@dataclass(frozen=True)
class Spec(SourceKeys, FitKeys, StudyKeys):
    measured: bool = False  # the points are the user's, and are not drawn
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
        return () if self.measured else HOLDOUTS

    @property
    def score(self) -> str:
        """The column of metrics.csv that selects."""
        return self.options.criterion.column

    @property
    def budgets(self) -> list[int]:
        """The solvers of the first descent that has several values of max_iter, shortest first."""
        shared = [members for members in descents(self.solver).values() if len(members) > 1]
        return shared[0] if shared else []

    def read(self, frame: Any = None) -> Dataset:
        """The points of the file that `data` names, or of a DataFrame in its place."""
        from polyfit_cli.data.table.columns import Wanted
        from polyfit_cli.data.table.read import ReadOptions

        options = ReadOptions(str(self.data), *(self[f.name] for f in fields(ReadOptions)[1:]))
        wanted = Wanted(*(self[role] for role in Wanted._fields))
        if frame is None:
            from polyfit_cli.data.files import from_file

            return self._recorded(from_file(options, wanted))
        from polyfit_cli.data.frames import from_frame

        return from_frame(frame, options, wanted)

    def with_noise(self, dataset: Dataset, sigma: int = 0) -> Dataset:
        """With the noise that is stated at this position on the sigma axis."""
        if dataset.sample.y_err is not None:
            return dataset if self.scale_errors else replace(dataset, sigma=1.0)
        return replace(dataset, sigma=self.sigma[sigma]) if self.sigma else dataset

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Add to a fault in a key the file and line, or the override, that gave it."""
        try:
            yield
        except KeyFault as fault:
            raise KeyFault(fault.key, fault.problem, self.origins.get(fault.key, "")) from None

    def _recorded(self, dataset: Dataset) -> Dataset:
        """With what the results folder must say or keep of its file."""
        source, path = dataset.source, Path(str(self.data))
        assert source
        if self.earlier_sha256 not in (None, source.sha256):
            changed = f"The data in {source.name} has changed since this spec was first run."
            source = replace(source, warnings=[changed, *source.warnings])
        if not source.copy and record_beside(path):  # one results folder never depends on another
            name = path.name if path.stem in ("stdin", "frame", "input") else f"input{path.suffix}"
            source = replace(source, copy=Copy(name, path.resolve().read_bytes, {}))
        return replace(dataset, source=source)

    def _part(self, kind: type[Part]) -> Part:
        return kind(*(getattr(self, f.name) for f in fields(kind)))


KEYS: dict[str, Key] = {f.name.rstrip("_"): f.metadata["key"] for f in fields(Spec) if f.metadata}


def attribute(name: str) -> str:
    return "lambda_" if name == "lambda" else name
