"""An account of some points: a noise pattern, the order that suits it, and how long it is.

Accounts are compared by their description length. That is `mdl` of the whitened points, plus
1/2 ln |C| for the whitening, plus ln |R_00| so that the constant costs the same under any C.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import EPS, Floats, Ints
from polyfit_cli.core.distributions import f_above
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.triangle import Reduced, reduce
from polyfit_cli.core.ridge.estimate import spare
from polyfit_cli.core.sample import Sample
from polyfit_cli.fitting.criteria.information import description_length
from polyfit_cli.fitting.patterns import Levels
from polyfit_cli.fitting.scores import rounding_rss
from polyfit_cli.model.noise import Pattern

# What leaving constant noise adds to the length. Serial noise could swallow a weak term.
PRICES = {"constant": 0.0, "proportional": 4.0, "shared": 4.0, "serial": 10.0}
STEP_RISK = 0.012  # of going up one order in vain; j orders at once are tested at this over j^2
WILD = 4.0  # times a lower order's worst variance, above which an order is ruled out
DISCOUNTS = (0.25, 3.0)  # for each higher order that the intervals allow for, in noise variances
RIVALS = len(DISCOUNTS)
UNDETERMINED = 100.0  # a leverage above this between the points says that they do not fix the curve
GRID = 200
EXACT = 1000 * EPS  # residuals below this share of y are rounding, and say nothing


@dataclass(frozen=True)
class Points:
    """Points in order of x, and the numbers of weights to choose among, in ascending order."""

    sample: Sample
    through_origin: bool
    wanted: Ints

    @cached_property
    def space(self) -> Space:
        return Space(float(self.sample.x[0, 0]), float(self.sample.x[0, -1]), self.through_origin)

    @cached_property
    def levels(self) -> Levels:
        return Levels(self.sample.x[0])

    @cached_property
    def rank(self) -> int:
        return self.sample.rank(self.through_origin, self.top)

    @property
    def top(self) -> int:
        return int(self.wanted[-1]) + RIVALS

    @cached_property
    def are_copies(self) -> bool:
        """Whether x repeats, and always with the same y: a coarse display, or rows pasted twice."""
        x, y = self.sample.x[0], self.sample.y[0]
        again = x[1:] == x[:-1]
        return bool(again.any() and not (again & (y[1:] != y[:-1])).any())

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

    def take(self, rows: Ints) -> "Points":
        return replace(self, sample=self.sample.take(rows))

    def without(self, rows: Ints) -> "Points":
        if not len(rows):
            return self
        kept = np.ones(self.sample.rows, bool)
        kept[rows] = False
        return replace(self, sample=self.sample.take(kept))

    def lengths(self, reduced: Reduced, log_determinant: Floats | float) -> Floats:
        """For each whitening in the stack and each size; infinite where it is undefined."""
        constant, rounding = not self.through_origin, rounding_rss(reduced)[:, None]
        rss, null_rss = (
            np.maximum(reduced.tail[:, at], rounding) for at in (self.sizes, [int(constant)])
        )
        length = description_length(rss, self.sizes.astype(float), null_rss, reduced.rows, constant)
        length += np.reshape(log_determinant, (-1, 1)) / 2
        if constant:
            length += np.log(np.abs(reduced.r[:, :1, 0]))
        return np.where(np.isnan(length), np.inf, length)


@dataclass(frozen=True)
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
        return np.asarray(self.points.lengths(self._judged, log_determinant)[0])

    @cached_property
    def leverage(self) -> Floats:
        """Entry j: the largest variance anywhere of a curve of j + 1 weights, over the noise's."""
        x, features = self.points.grid
        q = self.reduced.r_inverse[0].T @ features[: self.reduced.rank]
        if (y_err := self.sample.y_err) is not None:
            q /= np.interp(x, self.sample.x[0], y_err)
        return np.asarray(np.cumsum(q * q, axis=0).max(axis=1))

    @cached_property
    def admitted(self) -> Floats:
        """The lengths, less those of orders that could blow up between the points."""
        sizes = self.points.sizes
        worst = (
            self._rss[sizes]
            / spare(self.reduced.rows - 1.0 * sizes)
            * (1 + self.leverage[sizes - 1])
        )
        return np.where(worst <= self.wild * np.fmin.accumulate(worst), self.lengths, np.inf)

    @cached_property
    def length(self) -> float:
        return float(self.admitted.min()) + sum(PRICES[kind] for kind in self.pattern.kinds)

    @property
    def shortest(self) -> int:
        return int(self.points.sizes[self.admitted.argmin()])

    @cached_property
    def size(self) -> int:
        """From the shortest description, go up while an F test finds a higher order better."""
        size, lowest = self.shortest, int(self.points.sizes[0])
        # mdl finds a slope in one sample of pure noise in ten, so it must pass the test as well.
        if self.reduced.rows >= 12 and size > lowest and self._by_chance(lowest, size):
            size = lowest
        higher = self.points.sizes[np.isfinite(self.admitted)].tolist()
        for wider in higher:
            if wider > size and self._is_better(size, wider):
                size = wider
        return size

    def _by_chance(self, lowest: int, size: int) -> bool:
        # Under a correlation the test has too few degrees of freedom to overrule mdl.
        plain = lowest == 1 and not self.pattern.share
        return plain and not self._is_better(lowest, size)

    def _is_better(self, size: int, wider: int) -> bool:
        return self.p_value(size, wider) < STEP_RISK / (wider - size) ** 2

    def p_value(self, size: int, wider: int) -> float:
        """Of the F test that the further weights explain no more than noise would."""
        rest = self._rss[wider] / (self.reduced.rows - wider)
        f = (self._rss[size] - self._rss[wider]) / (wider - size) / rest
        return f_above(f, wider - size, self.freedom(wider)) if f > 1.2 else 1.0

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
    def rivals(self) -> Floats:
        """What each of the next orders would add to the curve, as rows of Chebyshev coefficients.

        Had the choice gone up, the curve would have moved by that much, so its square is added
        to the variance. It is discounted by part of what noise alone would give.
        """
        rows, z = np.zeros((RIVALS, self.size + RIVALS)), self.reduced.z[0]
        for k, j in enumerate(range(self.size, min(self.size + RIVALS, self.reduced.rank))):
            if self.leverage[j] < UNDETERMINED and np.isfinite(self.sigma):
                amount = np.sqrt(max(0.0, float(z[j]) ** 2 - DISCOUNTS[k] * self.sigma**2))
                rows[k, : j + 1] = amount * self.reduced.r_inverse[0, : j + 1, j]
        return rows

    @property
    def _judged(self) -> Reduced:
        return self.reduced if self.misfits is None else replace(self.reduced, tail=self.misfits)

    @cached_property
    def _rss(self) -> Floats:
        return np.asarray(np.maximum(self._judged.tail[0], rounding_rss(self.reduced)))


def account(points: Points, pattern: Pattern, curve: Curve | None = None) -> Account:
    """Proportional noise needs a first `curve` to be proportional to."""
    sample = replace(points.sample, correlation=pattern.correlation)
    if curve:
        sample = replace(sample, y_err=pattern.y_err(curve(sample.x[0])))
    return Account(points, pattern, sample, reduce(sample, points.space, points.top))
