"""A fitted polynomial, held in the form in which it can be evaluated without losing digits."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from polyfit_cli.core.arrays import Floats, squares
from polyfit_cli.core.passes import fill_blocks
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.record import record


@record
class Curve:
    space: Space
    chebyshev: Floats
    covariance_factor: Floats  # F, with F'F the covariance of `chebyshev`

    def __call__(self, x: Floats) -> Floats:
        if len(x) == 1:
            return np.array([self._at(x.item())])
        values = np.empty(len(x))

        def fill(rows: slice) -> None:
            values[rows] = self.chebyshev @ self.space.matrix(x[rows], len(self.chebyshev))

        fill_blocks(fill, len(x), len(self.chebyshev))
        return values

    def _at(self, x: float) -> float:
        """Clenshaw's recurrence. For one value, plain floats are far faster than arrays."""
        space, (first, *others) = self.space, self.chebyshev.tolist()
        t, last, before = (x - space.centre) / space.half, 0.0, 0.0
        for coefficient in reversed(others):
            last, before = coefficient + 2 * t * last - before, last
        value: float = first + t * last - before
        return value * (x / space.unit) if space.through_origin else value

    def std_error(self, x: Floats) -> Floats:
        return self.with_error(x)[1]

    def with_error(self, x: Floats) -> tuple[Floats, Floats]:
        """The values and their standard errors, from one pass over the features."""
        values, errors = np.empty((2, len(x)))

        def fill(rows: slice) -> None:
            t = self.space.matrix(x[rows], len(self.chebyshev))
            values[rows] = self.chebyshev @ t
            errors[rows] = np.sqrt(squares((self.covariance_factor @ t).T))

        fill_blocks(fill, len(x), len(self.chebyshev))
        return values, errors

    def error_parts(self, x: Floats) -> Floats:
        """What each source of error, a row, adds to the value at each x."""
        return self.covariance_factor @ self.space.matrix(x, len(self.chebyshev))

    def raised(self, by: float) -> Curve:
        """The curve plus a constant."""
        series = self.series.chebyshev
        return replace(self.series, chebyshev=np.append(series[0] + by, series[1:]))

    @cached_property
    def series(self) -> Curve:
        """The same curve as a plain Chebyshev series, with any factor x multiplied in."""
        space = self.space
        if not space.through_origin:
            return self
        # x = centre + half t, and t T_j = (T_(j+1) + T_|j-1|) / 2.
        size, j = len(self.chebyshev), np.arange(len(self.chebyshev))
        times_x = space.centre * np.eye(size, size + 1)
        times_x[j, j + 1] += space.half / 2
        times_x[j, abs(j - 1)] += space.half / 2
        return self._mapped(times_x / space.unit)

    @cached_property
    def derivative(self) -> Curve:
        identity = np.eye(len(self.series.chebyshev))
        return self.series._mapped(chebyshev.chebder(identity, axis=1) / self.space.half)

    def area(self, a: Floats, b: Floats) -> Floats:
        return self.antiderivative(b) - self.antiderivative(a)

    @cached_property
    def antiderivative(self) -> Curve:
        identity = np.eye(len(self.series.chebyshev))
        return self.series._mapped(chebyshev.chebint(identity, axis=1) * self.space.half)

    def _mapped(self, operator: Any) -> Curve:
        """A linear map of the curve. Row j of the operator is the series that feature j becomes."""
        plain = replace(self.space, through_origin=False)
        return Curve(plain, self.chebyshev @ operator, self.covariance_factor @ operator)
