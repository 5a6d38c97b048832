"""The residual of every point that was given, whether it was fitted or dropped."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, Table
from polyfit_cli.core.design import Design
from polyfit_cli.core.record import record
from polyfit_cli.core.sample import Sample
from polyfit_cli.data.dataset import Dataset, Source
from polyfit_cli.fitting.automatic.decisions import Decisions
from polyfit_cli.fitting.automatic.outliers import NONE
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.fitting.studentized import Studentized
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.prediction import x_for
lazy from polyfit_cli.fitting.downweighted import Downweighted


@record
class Residuals:
    """A point is named by its position among all the given points, in order of x."""

    given: Dataset
    fitted: Studentized  # the points that were used
    dropped: Ints
    distances: Floats  # of each dropped point, in standard deviations

    @property
    def model(self) -> FittedCurve:
        return self.fitted.model

    @property
    def used(self) -> Sample:
        return self.fitted.used

    @property
    def points(self) -> Sample:
        return self.given.sample.ascending.sample

    @property
    def are_levelled(self) -> bool:
        """Minimax errors swing between two limits by design, so tests of noise do not apply."""
        return self.model.objective == "minimax"

    @cached_property
    def source(self) -> Source:
        return self.given.source or Source("Drawn points", "position")

    @cached_property
    def outliers(self) -> Ints:
        """Those that were kept."""
        return NONE if self.are_levelled else self._among_given(self.fitted.outliers)

    @cached_property
    def largest_used(self) -> int:
        """The point that was fitted whose residual has the largest size."""
        return self._furthest(self.fitted.residuals)

    @cached_property
    def worst_used(self) -> int:
        """The same, by its error in y's own units."""
        if self.model.labels.y_transform is None:
            return self.largest_used
        y = self.used.y[0]
        return self._furthest(self.model.y_scale.errors(y, y - self.fitted.residuals))

    @cached_property
    def worst(self) -> int:
        """The same, dropped or not."""
        rivals = np.append(self.worst_used, self.dropped)
        return int(rivals[np.abs(self.errors(rivals)).argmax()])

    def errors(self, points: Ints) -> Floats:
        """Each reading minus the curve, in y's own units."""
        curve = self.model.curve(self.points.x[0, points])
        return self.model.y_scale.errors(self.points.y[0, points], curve)

    def error(self, point: int) -> float:
        return float(self.errors(np.array([point]))[0])

    def at(self, points: Ints) -> Floats:
        return np.asarray(self.points.y[0, points] - self.model.curve(self.points.x[0, points]))

    def value(self, point: int) -> float:
        return float(self.at(np.array([point]))[0])

    def scaled(self, points: Ints) -> Floats:
        """Each over its stated y_err, or over the noise pattern's."""
        values, y_err = self.at(points), self.points.take(points).y_err
        if self.points.x_err is not None:  # both errors together
            y_err = self.used.take(points).y_err
        if y_err is None:
            y_err = self.model.noise.pattern.y_err(self.points.y[0, points] - values)
        return values if y_err is None else values / y_err

    @np.errstate(all="ignore")
    def standing(self, points: Ints) -> tuple[Floats, Floats]:
        """The leverage and the studentized residual. A dropped point has only its distance."""
        before, dropped = np.searchsorted(self.dropped, points), np.isin(points, self.dropped)
        leverage, studentized = np.full((2, len(points)), np.nan)
        leverage[~dropped], studentized[~dropped] = self.fitted.at((points - before)[~dropped])
        studentized[dropped] = self.distances[before[dropped]]
        return leverage, studentized

    def numbers(self, points: Ints) -> Ints:
        """Their lines, or their positions in the order in which they were given."""
        return np.asarray(
            self.source.number(self.given.sample.ascending.original(points)), np.int64
        )

    def place(self, point: int) -> str:
        """Such as `line 12`."""
        return f"{self.source.place} {self.numbers(np.array([point]))[0]}"

    def table(self, most: int | None = None) -> Table:
        """In the points' own order: all of them, or the `most` with the largest residuals."""
        at = (
            self._largest(most) if most and self.points.rows > most else np.arange(self.points.rows)
        )
        at = at[np.argsort(self.numbers(at))]
        x, y, dropped = self.points.x[0, at], self.points.y[0, at], np.isin(at, self.dropped)
        fitted, (leverage, studentized) = self.model.curve(x), self.standing(at)
        table: Table = {
            self.source.place: self.numbers(at),
            "x": x,
            "y": y,
            "fitted": fitted,
            "residual": y - fitted,
            "studentized": studentized,
            "leverage": leverage,
            "outlier": np.isin(at, self.outliers) | dropped,
            "used": ~dropped,
        }
        if len(self.model.shape.inside) == 1:
            table["x_found"] = x_for(self.model, y, extrapolate=True)[0]
        return table

    def _largest(self, most: int) -> Ints:
        """The dropped points, and then the largest of the others."""
        return np.append(self.dropped, self._among_given(self.fitted.largest(most)))[:most]

    def _furthest(self, values: Floats) -> int:
        ends = np.array([values.argmin(), values.argmax()])
        return int(self._among_given(ends)[np.abs(values[ends]).argmax()])

    def _among_given(self, used: Ints) -> Ints:
        before = self.dropped - np.arange(len(self.dropped))
        return used + np.searchsorted(before, used, "right")


def residuals_of(
    dataset: Dataset,
    decisions: Decisions | None,
    design: Design,
    model: FittedCurve,
    random: Callable[[], np.random.Generator],
) -> Residuals:
    """Of a model of one draw, fitted on a design of its one order and lambda."""
    used = dataset.sample if decisions else dataset.sample.ascending.sample
    values = model.curve(used.x[0])
    resistant = OBJECTIVES[model.objective].resistant and used.rows > design.sizes[0]
    kind = Downweighted if resistant else Studentized
    fitted = kind(used, np.subtract(used.y[0], values, out=values), design, model, random)
    if decisions:
        return Residuals(decisions.given, fitted, decisions.dropped, decisions.distances)
    return Residuals(dataset, fitted, NONE, np.zeros(0))
