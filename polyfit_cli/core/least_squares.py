"""Least squares at one order, straight from the triangle, and refined when that is asked for."""

import math
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.powers import coefficients_of_x, in_powers
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.refinement import Refined, refine, unrefined
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.core.ridge.estimate import Estimate
from polyfit_cli.core.sample import Sample

# Rounding moves a curve by at most EPS (2 k + k^2) of its size, where k is T's condition number.
SOUND = 1e3  # up to this k a fit is sure to be `optimal`
EASY = 20.0  # and up to this, refining would move only the last digit or two
ALL_BUT_EXACT = 1e-12  # the share of y's sum of squares that such a fit leaves


class LeastSquares:
    """Of one draw, whose points determine all `size` weights."""

    def __init__(
        self, sample: Sample, space: Space, reduced: Reduced, size: int, refines: bool
    ) -> None:
        self.sample, self.space, self.reduced = sample, space, reduced
        self.size, self.refines = size, refines
        self.inverse = reduced.r_inverse[0, :size, :size]
        self.unrefined = self.inverse.dot(reduced.z[0, :size])
        # The curve, with the covariance that a sigma of 1 would give it.
        series = self.unrefined if self._is_easy else self.unrefined + self._refined.correction
        self.curve = Curve(space, series, self.inverse.T)

    def estimate(self, sigma: float | None) -> Estimate:
        space, (correction, rss, _) = self.space, self._refined
        if sigma is None:
            freedom = self.reduced.rows - self.size
            sigma = math.sqrt(rss / freedom) if freedom > 0 else math.nan
        curve = Curve(space, self.curve.chebyshev, sigma * self.inverse.T)
        powers = coefficients_of_x(space, [self.unrefined, correction])
        return Estimate(curve, powers, std_errors(curve), rss, float(self.size), sigma)

    @property
    def _is_easy(self) -> bool:
        """Whether the curve needs no refining. It does if rounding could show beside a large offset
        of y, or in residuals that are next to nothing.
        """
        tail = self.reduced.tail[0].tolist()
        varies = self.space.through_origin or self.size == 1 or tail[1] > 1e-4 * tail[0]
        misses = tail[self.size] > ALL_BUT_EXACT * tail[0]
        return varies and misses and self.reduced.condition(self.size) <= EASY

    @cached_property
    @np.errstate(all="ignore")
    def _refined(self) -> Refined:
        if self.refines:
            return refine(self.sample, self.space, self.reduced, self.unrefined)
        return unrefined(self.reduced, self.size)


def std_errors(curve: Curve) -> Floats:
    """Of its coefficients of x."""
    space, factor = curve.space, curve.covariance_factor
    parts = factor.dot(in_powers(space.centre, space.half, len(factor))).T.tolist()
    errors = np.array([math.hypot(*of_one) for of_one in parts])
    return np.append(0.0, errors / space.unit) if space.through_origin else errors
