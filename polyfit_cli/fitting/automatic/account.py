"""An account of some points: a noise pattern, the order that suits it, and how long it is.

Accounts are compared by their description length. That is `mdl` of the whitened points, plus
1/2 ln |C| for the whitening, plus ln |R_00| so that the constant costs the same under any C.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import EXACT, Floats, Ints
from polyfit_cli.core.levels import Levels
from polyfit_cli.core.memo import memo
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.record import record
from polyfit_cli.core.reduce.triangle import Reduced, reduce
from polyfit_cli.core.ridge.estimate import spare
from polyfit_cli.core.sample import Sample
from polyfit_cli.fitting.automatic.order import GRID, RIVALS, WILD, Orders, rivals
from polyfit_cli.fitting.criteria.information import description_length
from polyfit_cli.fitting.scores import rounding_rss
from polyfit_cli.model.noise import Pattern

# What leaving constant noise adds to the length. Serial noise could swallow a weak term.
PRICES = {"constant": 0.0, "proportional": 4.0, "shared": 4.0, "serial": 10.0}


@record
class Points:
    """Points in order of x, and the numbers of weights to choose among, in ascending order."""

    sample: Sample
    through_origin: bool
    wanted: Ints

    @cached_property
    def space(self) -> Space:
        return Space(float(self.sample.x[0, 0]), float(self.sample.x[0, -1]), self.through_origin)

    @property
    def levels(self) -> Levels:
        return self.sample.levels

    @cached_property
    def rank(self) -> int:
        return self.sample.rank(self.through_origin, self.top)

    @property
    def top(self) -> int:
        return int(self.wanted[-1]) + RIVALS

    @cached_property
    def are_copies(self) -> bool:
        """Whether x repeats, and always with the same y: a coarse display, or rows pasted twice."""
        return self.levels.repeats and self.sample.pure_error == 0

    @cached_property
    def sizes(self) -> Ints:
        """Those wanted that the points determine; else the nearest that they do."""
        most = self.rank
        if self.are_copies:  # a curve through every level would seem to be exact
            most = min(most, max(self.levels.count // 2 + 1, int(self.wanted[0])))
        return self.wanted[self.wanted <= most] if self.wanted[0] <= most else np.array([most])

    @cached_property
    def grid(self) -> tuple[Floats, Floats]:
        """x all over the range, and the features there."""
        x = np.linspace(self.space.low, self.space.high, GRID)
        return x, self.space.matrix(x, self.rank)

    def take(self, rows: Ints) -> Points:
        return replace(self, sample=self.sample.take(rows))

    def without(self, rows: Ints) -> Points:
        if not len(rows):
            return self
        kept = np.ones(self.sample.rows, bool)
        kept[rows] = False
        return replace(self, sample=self.sample.take(kept))


def lengths(
    sizes: Ints,
    rows: int,
    tail: Floats,
    r00: Floats,
    log_determinant: Floats | float,
    *,
    constant: bool = True,
) -> Floats:
    """For each row of `tail` and each size; infinite where it is undefined."""
    floored = np.maximum(tail, rounding_rss(tail)[:, None])
    rss, null_rss = floored[:, sizes], floored[:, [int(constant)]]
    length = description_length(rss, sizes.astype(float), null_rss, rows, constant)
    length += np.reshape(log_determinant, (-1, 1)) / 2
    if constant:
        length += np.log(r00)
    return np.where(np.isnan(length), np.inf, length)


@record
class Account:
    points: Points
    pattern: Pattern
    sample: Sample  # the points, with the pattern's weights or correlation
    reduced: Reduced
    wild: float = WILD
    misfits: Floats | None = None  # in place of the tail, where the curves are constrained

    @cached_property
    def lengths(self) -> Floats:
        sample, log_determinant = self.sample, 0.0
        if sample.y_err is not None:
            log_determinant = 2 * float(np.log(sample.y_err).sum())
        if sample.correlation:
            log_determinant += sample.correlation.log_determinant(sample.x[0])
        by_size = self._judged.tail, np.abs(self.reduced.r[:, :1, 0]), log_determinant
        sizes, constant = self.points.sizes, not self.points.through_origin
        return np.asarray(lengths(sizes, self.reduced.rows, *by_size, constant=constant)[0])

    @cached_property
    def leverage(self) -> Floats:
        """Entry j: the largest variance anywhere of a curve of j + 1 weights, over the noise's."""
        x, features = self.points.grid
        q = self.reduced.r_inverse[0].T @ features[: self.reduced.rank]
        if (y_err := self.sample.y_err) is not None:
            q /= np.interp(x, self.sample.x[0], y_err)
        return np.asarray(np.cumsum(q * q, axis=0).max(axis=1))

    @cached_property
    def orders(self) -> Orders:
        freedom = np.array([self.freedom(size) for size in range(len(self._rss))])
        by_size = self.lengths[None], self._rss[None], self.leverage[None], freedom
        correlated = bool(self.pattern.share)
        return Orders(self.points.sizes, self.reduced.rows, *by_size, correlated, self.wild)

    @property
    def admitted(self) -> Floats:
        return np.asarray(self.orders.admitted[0])

    @cached_property
    def length(self) -> float:
        return float(self.admitted.min()) + sum(PRICES[kind] for kind in self.pattern.kinds)

    @property
    def shortest(self) -> int:
        return int(self.orders.shortest[0])

    @cached_property
    @np.errstate(all="ignore")
    def size(self) -> int:
        return int(self.orders.size[0])

    def p_value(self, size: int, wider: int) -> float:
        """Of the F test that the further weights explain no more than noise would."""
        return float(self.orders.p_values(np.array([0]), np.array([size]), np.array([wider]))[0, 0])

    def freedom(self, dof: float) -> float:
        """About how many independent residuals a fit of that many weights leaves."""
        space, pattern, independent = self.points.space, self.pattern, float(self.reduced.rows)
        if pattern.share:
            independent = self.points.levels.count
        if pattern.length:  # one for each stretch over which the noise is alike
            stretches = (space.high - space.low) / (2 * pattern.length)
            return max(1.0, min(independent - dof, 1.5 + stretches))
        return max(independent - dof, min(1.0, self.reduced.rows - dof))

    @property
    def exact(self) -> bool:
        """Whether the curve meets the points to rounding."""
        return bool(self.reduced.tail[0, self.size] <= EXACT**2 * self.reduced.tail[0, 0])

    @cached_property
    def sigma(self) -> float:
        return float(
            np.sqrt(self._rss[self.size] / spare(np.array(self.reduced.rows - self.size, float)))
        )

    @cached_property
    def curve(self) -> Curve:
        """With the covariance that a sigma of 1 would give it."""
        inverse = self.reduced.r_inverse[0, : self.size, : self.size]
        return Curve(self.points.space, inverse @ self.reduced.z[0, : self.size], inverse.T)

    @property
    def residuals(self) -> Floats:
        values = self.curve(self.sample.x[0])
        np.subtract(self.sample.y[0], values, out=values)
        return values

    @property
    def level_misses(self) -> tuple[Floats, Floats]:
        return self.sample.level_misses(self.curve)

    @property
    def rivals(self) -> Floats:
        z, inverse, sigma = self.reduced.z, self.reduced.r_inverse, np.array([self.sigma])
        return np.asarray(rivals(self.size, z, inverse, sigma, self.leverage[None])[0])

    @property
    def _judged(self) -> Reduced:
        return self.reduced if self.misfits is None else replace(self.reduced, tail=self.misfits)

    @cached_property
    def _rss(self) -> Floats:
        return np.asarray(np.maximum(self._judged.tail[0], rounding_rss(self.reduced.tail)))


def account(points: Points, pattern: Pattern, curve: Curve | None = None) -> Account:
    """Proportional noise needs a first `curve` to be proportional to."""
    sample = points.sample.correlated(pattern.correlation)
    if curve:
        sample = replace(sample, y_err=pattern.y_err(curve(sample.x[0])))
    # The checks of an automatic fit ask again for the triangle that chose its order.
    known = memo(sample).get(key := ("reduced", points.space))
    if known is None or known.z.shape[1] < points.top:
        known = memo(sample)[key] = reduce(sample, points.space, points.top)
    return Account(points, pattern, sample, known.leading(points.top))
