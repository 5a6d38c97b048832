"""Outliers about a constrained curve."""

from dataclasses import fields
from functools import cached_property

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.ridge.estimate import estimate
from polyfit_cli.fitting.studentized import Studentized


class Constrained(Studentized):
    """Points are judged by the free fit of the same order, for which the leverages hold."""

    @classmethod
    def of(cls, plain: Studentized) -> Constrained:
        return cls(*(getattr(plain, field.name) for field in fields(plain)))

    @cached_property
    def outliers(self) -> Ints:
        return self._free.outliers

    def at(self, rows: Ints) -> tuple[Floats, Floats]:
        return self._free.at(rows)

    @cached_property
    def _free(self) -> Studentized:
        curve = estimate(self.design.ridge, 1.0).curve
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        parts["residuals"] = self.used.y[0] - curve(self.used.x[0])
        return Studentized(**parts)
