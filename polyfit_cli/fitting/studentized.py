"""Each residual against the scatter of the other points, and the outliers that stand out by it."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import EPS, EXACT, Floats, Ints
from polyfit_cli.core.design import Design
from polyfit_cli.core.distributions import f_above, two_sided
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.piecewise import in_pieces
from polyfit_cli.core.record import record
from polyfit_cli.core.ridge.estimate import estimate
from polyfit_cli.core.ridge.leverage import each_q_block
from polyfit_cli.core.sample import Sample
from polyfit_cli.core.sizes import Sizes
from polyfit_cli.fitting.automatic import trimming
from polyfit_cli.fitting.automatic.account import Points
from polyfit_cli.fitting.automatic.decisions import FEWEST_ROWS
from polyfit_cli.fitting.automatic.noise_search import PILOT
from polyfit_cli.fitting.automatic.outliers import GROSS, NONE, proposals
from polyfit_cli.fitting.patterns import typical
from polyfit_cli.model.fitted import FittedCurve

RISK = 0.01  # that a clean file has any point flagged, however many rows it has


@record
class Studentized:
    """For the points that were fitted, in order of x. Nothing is kept for each of very many."""

    used: Sample
    residuals: Floats
    design: Design  # of the model's one order and lambda
    model: FittedCurve
    random: Callable[[], np.random.Generator]

    @property
    def freedom(self) -> float:
        return self.used.rows - self.model.dof

    @cached_property
    def rss(self) -> float:
        """Of the residuals over their y_err."""
        return self._sizes.total

    @property
    def exact(self) -> bool:
        """Whether the residuals are only rounding, or too few to say anything."""
        return not (self.rss > self._rounding and self.freedom > 1.001)

    @cached_property
    def threshold(self) -> float:
        """Bonferroni's, for the size of a studentized residual."""
        return np.inf if self.exact else two_sided(RISK / self.used.rows, self.freedom - 1)

    @cached_property
    @np.errstate(all="ignore")
    def outliers(self) -> Ints:
        if self.exact:
            return NONE
        # Among many points, few residuals are large enough to need their leverage.
        sigma = math.sqrt(self.rss / (self.freedom + self.threshold**2))
        sigma = self.model.noise.sigma if self.used.correlation else sigma
        least = 0.99 * self.threshold * sigma * math.sqrt(max(0.0, 1 - self._largest_leverage))
        suspects = [NONE if self.used.correlation else self._masked[0]]
        suspects += self._sizes.at_least(least)
        found = [at[np.abs(self.at(at)[1]) > self.threshold] for at in suspects]
        return np.unique(np.concatenate(found))

    def at(self, rows: Ints) -> tuple[Floats, Floats]:
        """The leverage and the studentized residual of these points."""
        slack, r = self._slack(rows), self._scaled(rows)
        leverage, slack = 1 - np.nan_to_num(slack), np.where(slack > 1e-12, slack, np.nan)
        if self.exact:
            return leverage, np.nan * r
        if self.used.correlation:  # the residuals' covariance is the noise's less the curve's
            return leverage, r / (self.model.noise.sigma * np.sqrt(slack))
        others = np.maximum(self.rss - r * r / slack, self._rounding + EPS * self.rss)
        values = r / np.sqrt(others / (self.freedom - 1) * slack)
        masked, distances = self._masked
        if len(masked):
            among = np.isin(rows, masked)
            values[among] = distances[np.searchsorted(masked, rows[among])]
        # A curve that swings far between the points misses each of them by its own rounding.
        swing = max(np.abs(piece.chebyshev).sum() for piece in in_pieces(self.model.curve).pieces)
        is_rounding = np.abs(self.residuals[rows]) < 16 * EPS * swing
        return leverage, np.where(is_rounding & (np.abs(values) > self.threshold), np.nan, values)

    def largest(self, most: int) -> Ints:
        """The points whose residuals over their y_err are largest, with the very largest first."""
        return self._sizes.largest(most)

    @cached_property
    def _sizes(self) -> Sizes:
        return Sizes(self.residuals, self.used.y_err)

    @property
    def _rounding(self) -> float:
        return EXACT**2 * float(self.design.reduced.tail[0, 0])

    def _scaled(self, rows: Ints | slice) -> Floats:
        y_err = self.used.y_err
        return self.residuals[rows] if y_err is None else self.residuals[rows] / y_err[rows]

    def _slack(self, rows: Ints) -> Floats:
        """1 - leverage."""
        if self.used.rows <= PILOT and not self.used.correlation:
            return self._every_slack[rows]
        error = self._unit_curve.std_error(self.used.x[0, rows])
        return 1 - np.square(error if self.used.y_err is None else error / self.used.y_err[rows])

    @property
    def _largest_leverage(self) -> float:
        """A bound, as no Chebyshev polynomial is above 1 in size."""
        if self.used.rows <= PILOT:
            return 1.0
        error = math.hypot(*np.abs(self._unit_curve.covariance_factor).sum(axis=1).tolist())
        return float(np.square(error if self.used.y_err is None else error / self.used.y_err.min()))

    @cached_property
    def _every_slack(self) -> Floats:
        """Accurate even for an isolated point, whose leverage is all but 1."""
        ridge = self.design.ridge
        fits = ridge.groups[0][1]
        parts = each_q_block(lambda q: q.residuals(fits)[1][0, 0], self.used, ridge)
        return np.concatenate(list(parts))

    @cached_property
    def _unit_curve(self) -> Curve:
        return estimate(self.design.ridge, 1.0).curve

    @cached_property
    def _masked(self) -> tuple[Ints, Floats]:
        """Outliers that hide each other by inflating the scatter, and their true distances."""
        n = self.used.rows
        if n <= PILOT:
            points = Points(self.used, self.model.curve.space.through_origin, self.design.sizes)
            rss = float(self.design.reduced.tail[0, self.design.sizes[0]])
            return (
                _by_trimming(points, rss, self.random())
                if n >= FEWEST_ROWS
                else (NONE, np.zeros(0))
            )
        scatter = typical(self._scaled(slice(None, None, 1 + n // 20_000)))
        if not 0 < scatter < math.sqrt(self.rss / n) / 1.5:
            return NONE, np.zeros(0)
        at = np.flatnonzero(np.abs(self._scaled(slice(None))) > GROSS * scatter)
        return at, self._scaled(at) / scatter


def _by_trimming(points: Points, rss: float, random: np.random.Generator) -> tuple[Ints, Floats]:
    n, size = points.sample.rows, int(points.sizes[-1])
    for at, _ in proposals(points, False, random, _limit, protect=False):
        t, y = (part[0] for part in points.sample.system(points.space, size))
        misses, leverage, scatter = trimming.against(t, y, ~np.isin(np.arange(n), at))
        scatter, freedom = max(scatter, EXACT * typical(y), 1e-150), n - len(at) - size
        distances = misses[at] / (scatter * np.sqrt(1 + leverage[at]))
        # An F test of them all together, allowing for every set of that many that could be tried.
        f = (rss - freedom * scatter**2) / len(at) / scatter**2
        chance = math.log(f_above(f, len(at), freedom) + 1e-300) + math.log(math.comb(n, len(at)))
        if (len(at) > 1 and chance < math.log(RISK / 4)) or np.abs(distances).min() > 100:
            return at, distances
    return NONE, np.zeros(0)


def _limit(rows: int, freedom: int) -> float:
    return two_sided(RISK / rows, freedom)
