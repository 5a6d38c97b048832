"""Least squares at one order, straight from the triangle, and refined when that is asked for."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats, norm
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.powers import exact_powers, in_powers
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.refinement import Refined, refine
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.core.ridge.estimate import Estimate
from polyfit_cli.core.sample import Sample

# Rounding moves a curve by at most EPS (2 k + k^2) of its size, where k is T's condition number.
SOUND = 1e3  # up to this k a fit is sure to be `optimal`
EASY = 20.0  # and up to this, refining would move only the last digit or two


@dataclass(frozen=True)
class LeastSquares:
    """Of one draw, whose points determine all `size` weights."""

    sample: Sample
    space: Space
    reduced: Reduced
    size: int
    refines: bool

    @cached_property
    def curve(self) -> Curve:
        """With the covariance that a sigma of 1 would give it."""
        series = self._unrefined if self._is_easy else self._unrefined + self._refined.correction
        return Curve(self.space, series, self._inverse.T)

    def estimate(self, sigma: float | None) -> Estimate:
        space, (correction, rss, _) = self.space, self._refined
        if sigma is None:
            freedom = self.reduced.rows - self.size
            sigma = math.sqrt(rss / freedom) if freedom > 0 else math.nan
        factor = sigma * self._inverse.T
        powers = exact_powers(space, [self._unrefined, correction])
        errors = norm((factor @ in_powers(space.centre, space.half, self.size)).T)
        if space.through_origin:
            powers, errors = np.append(0.0, powers), np.append(0.0, errors / space.unit)
        curve = Curve(space, self.curve.chebyshev, factor)
        return Estimate(curve, powers, errors, rss, float(self.size), sigma)

    @property
    def _inverse(self) -> Floats:
        return self.reduced.r_inverse[0, : self.size, : self.size]

    @cached_property
    def _unrefined(self) -> Floats:
        return self._inverse @ self.reduced.z[0, : self.size]

    @property
    def _is_easy(self) -> bool:
        """Whether the curve needs no refining. It does if rounding could show beside a large offset
        of y, or in residuals that are next to nothing.
        """
        tail = self.reduced.tail[0].tolist()
        varies = self.space.through_origin or self.size == 1 or tail[1] > 1e-4 * tail[0]
        misses = tail[self.size] > 1e-12 * tail[0]
        return varies and misses and self.reduced.condition(self.size) <= EASY

    @cached_property
    @np.errstate(all="ignore")
    def _refined(self) -> Refined:
        if self.refines:
            found = refine(self.sample, self.space, self.reduced, self._unrefined)
            if np.isfinite(found.correction).all():  # extended precision overflows sooner
                return found
        return Refined(np.zeros(self.size), float(self.reduced.tail[0, self.size]), False)
