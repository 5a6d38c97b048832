"""Each point's residual, and which points stand out from the others."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import EPS, Floats, Ints, Table, squares
from polyfit_cli.core.design import Design
from polyfit_cli.core.distributions import f_above, two_sided
from polyfit_cli.core.reduce.triangle import reduce
from polyfit_cli.core.ridge.leverage import row_blocks
from polyfit_cli.core.sample import Sample
from polyfit_cli.data.dataset import Dataset, Source
from polyfit_cli.fitting.automatic import trimming
from polyfit_cli.fitting.automatic.account import EXACT, Points
from polyfit_cli.fitting.automatic.decisions import FEWEST_ROWS, Decisions, random_starts
from polyfit_cli.fitting.automatic.noise_search import PILOT
from polyfit_cli.fitting.automatic.outliers import GROSS, NONE, proposals
from polyfit_cli.fitting.options import Options
from polyfit_cli.fitting.patterns import typical
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.prediction import x_for

OUTLIER_RISK = 0.01  # that a clean file has any point flagged, however many rows it has


@dataclass(frozen=True)
class Residuals:
    """Arrays have an entry for every point that was given, in order of x."""

    given: Dataset
    used: Sample  # the points that were fitted, in order of x
    model: FittedCurve
    values: Floats
    leverage: Floats
    studentized: Floats
    dropped: Ints
    outliers: Ints  # that were kept
    threshold: float  # for the size of a studentized residual
    exact: bool  # they are only rounding, or there are too few to say anything

    @cached_property
    def source(self) -> Source:
        return self.given.source or Source("Drawn points", "position")

    @property
    def points(self) -> Sample:
        return self.given.sample.ascending.sample

    @property
    def y_err(self) -> Floats | None:
        """What each point's noise is in proportion to: its stated y_err, or the noise pattern's."""
        if self.points.y_err is not None or self.used.y_err is None:
            return self.points.y_err
        return self.model.noise.pattern.y_err(self.points.y[0] - self.values)

    @property
    def of_used(self) -> Floats:
        return np.delete(self.values, self.dropped) if len(self.dropped) else self.values

    @cached_property
    def largest(self) -> int:
        """The point whose residual has the largest size, dropped or not."""
        return max([self.largest_used, *self.dropped.tolist()], key=lambda k: abs(self.values[k]))

    @cached_property
    def largest_used(self) -> int:
        sizes = np.abs(self.values)
        sizes[self.dropped] = -1
        return int(sizes.argmax())

    def numbers(self, at: Ints) -> Ints:
        """The lines, or positions, of these points."""
        return np.asarray(self.source.number(self.given.sample.ascending.original(at)))

    def place(self, at: int) -> str:
        """Such as `line 12`."""
        return f"{self.source.place} {self.numbers(np.array([at]))[0]}"

    def table(self, most: int | None = None) -> Table:
        """In the points' own order: all of them, or the `most` with the largest residuals."""
        if most and self.points.rows > most:
            sizes = np.abs(self.values)
            if (y_err := self.y_err) is not None:
                sizes /= y_err
            sizes[self.dropped] = np.inf
            at = np.flatnonzero(sizes >= np.partition(sizes, -most)[-most])
            at = at[np.argsort(-sizes[at], kind="stable")[:most]]
        else:
            at = np.arange(self.points.rows)
        at = at[np.argsort(self.numbers(at))]
        x, y, dropped = self.points.x[0, at], self.points.y[0, at], np.isin(at, self.dropped)
        table: Table = {
            self.source.place: self.numbers(at),
            "x": x,
            "y": y,
            "fitted": self.model.curve(x),
            "residual": self.values[at],
            "studentized": self.studentized[at],
            "leverage": self.leverage[at],
            "outlier": np.isin(at, self.outliers) | dropped,
            "used": ~dropped,
        }
        if len(self.model.shape.inside) == 1:
            table["x_found"] = x_for(self.model, y, extrapolate=True)[0]
        return table


def residuals_of(
    dataset: Dataset,
    decisions: Decisions | None,
    design: Design,
    model: FittedCurve,
    options: Options,
) -> Residuals:
    """Of a model of one draw, fitted on a design of its one order and lambda."""
    given = decisions.given if decisions else dataset
    points = given.sample.ascending.sample
    used, dropped = (dataset.sample, decisions.dropped) if decisions else (points, NONE)
    values = model.curve(points.x[0])
    np.subtract(points.y[0], values, out=values)

    scaled = np.delete(values, dropped) if len(dropped) else values
    if used.y_err is not None:
        scaled = scaled / used.y_err
    rounding, freedom = EXACT**2 * float(design.reduced.tail[0, 0]), used.rows - model.dof
    exact = not (squares(scaled) > rounding and freedom > 1.001)
    leverage, studentized = _studentized(used, scaled, design, model, None if exact else rounding)
    threshold = np.inf if exact else two_sided(OUTLIER_RISK / used.rows, freedom - 1)
    if not (exact or used.correlation):
        own = Points(used, options.through_origin, design.sizes)
        at, distances = _masked(own, scaled, options)
        studentized[at] = distances
    if decisions and len(dropped):
        before = dropped - np.arange(len(dropped))
        leverage = np.insert(leverage, before, np.nan)
        studentized = np.insert(studentized, before, decisions.distances)
    outliers = np.flatnonzero((studentized > threshold) | (studentized < -threshold))
    outliers = np.setdiff1d(outliers, dropped) if len(dropped) else outliers
    return Residuals(
        given, used, model, values, leverage, studentized, dropped, outliers, threshold, exact
    )


def _studentized(
    used: Sample, scaled: Floats, design: Design, model: FittedCurve, rounding: float | None
) -> tuple[Floats, Floats]:
    """Each point's leverage, and its residual against the scatter of the others."""
    if used.correlation:  # the residuals' covariance is the noise's less the curve's
        leverage = np.square(model.curve.std_error(used.x[0]) / model.noise.sigma)
        studentized = np.subtract(1, leverage)
        np.sqrt(studentized, out=studentized)
        studentized *= model.noise.sigma
        return leverage, np.divide(scaled, studentized, out=studentized)
    rss, freedom, ridge = float(squares(scaled)), used.rows - model.dof, design.ridge
    leverage, studentized = np.empty(used.rows), np.full(used.rows, np.nan)
    for rows in row_blocks(used, ridge):
        slack = rows.residuals(ridge.groups[0][1])[1][0, 0]
        leverage[rows.where] = 1 - np.nan_to_num(slack)
        if rounding is not None:
            r, slack = scaled[rows.where], np.where(slack > 1e-12, slack, np.nan)
            others = np.maximum(rss - r * r / slack, rounding + EPS * rss) / (freedom - 1)
            studentized[rows.where] = r / np.sqrt(others * slack)
    return leverage, studentized


def _masked(points: Points, scaled: Floats, options: Options) -> tuple[Ints, Floats]:
    """Outliers that hide each other by inflating the scatter, and their distances without it."""
    n, size = points.sample.rows, int(points.sizes[-1])
    if n > PILOT:
        scatter = typical(scaled)
        if not 0 < scatter < math.sqrt(squares(scaled) / n) / 1.5:
            return NONE, np.zeros(0)
        at = np.flatnonzero((scaled > GROSS * scatter) | (scaled < -GROSS * scatter))
        return at, scaled[at] / scatter
    if n < FEWEST_ROWS:
        return NONE, np.zeros(0)

    def limit(rows: int, freedom: int) -> float:
        return two_sided(OUTLIER_RISK / rows, freedom)

    for at, _ in proposals(points, False, random_starts(options), limit, protect=False):
        t, y = (part[0] for part in points.sample.system(points.space, size))
        misses, leverage, scatter = trimming.against(t, y, ~np.isin(np.arange(n), at))
        scatter, freedom = max(scatter, EXACT * typical(y)), n - len(at) - size
        distances = misses[at] / (scatter * np.sqrt(1 + leverage[at]))
        # An F test of them all together, allowing for every set of that many that could be tried.
        rss = reduce(points.sample, points.space, size).tail[0, size]
        f = (rss - freedom * scatter**2) / len(at) / scatter**2
        chance = math.log(f_above(f, len(at), freedom) + 1e-300) + math.log(math.comb(n, len(at)))
        if (len(at) > 1 and chance < math.log(OUTLIER_RISK / 4)) or np.abs(distances).min() > 100:
            return at, distances
    return NONE, np.zeros(0)
