"""A fitted polynomial, held in the form in which it can be evaluated without losing digits."""

from dataclasses import dataclass

import numpy as np

from polyfit_cli.core.arrays import Floats, blocks, squares
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.sample import BLOCK


@dataclass(frozen=True)
class Curve:
    space: Space
    chebyshev: Floats
    covariance_factor: Floats  # F, with F'F the covariance of `chebyshev`

    def __call__(self, x: Floats) -> Floats:
        values = np.empty(len(x))
        for rows in blocks(len(x), BLOCK):
            values[rows] = self.chebyshev @ self.space.matrix(x[rows], len(self.chebyshev))
        return values

    def std_error(self, x: Floats) -> Floats:
        errors = np.empty(len(x))
        for rows in blocks(len(x), BLOCK):
            t = self.space.matrix(x[rows], len(self.chebyshev))
            errors[rows] = np.sqrt(squares((self.covariance_factor @ t).T))
        return errors
