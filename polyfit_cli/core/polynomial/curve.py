"""A fitted polynomial, held in the form in which it can be evaluated without losing digits."""

from dataclasses import dataclass

import numpy as np

from polyfit_cli.core.arrays import Floats, blocks, squares
from polyfit_cli.core.features import Features
from polyfit_cli.core.sample import BLOCK


@dataclass(frozen=True)
class Curve:
    features: Features
    chebyshev: Floats
    covariance_factor: Floats  # F, with F'F the covariance of `chebyshev`

    def __call__(self, x: Floats) -> Floats:
        values = np.empty(len(x))
        for rows in blocks(len(x), BLOCK):
            values[rows] = self.chebyshev @ self.features.matrix(x[rows], len(self.chebyshev))
        return values

    def std_error(self, x: Floats) -> Floats:
        errors = np.empty(len(x))
        for rows in blocks(len(x), BLOCK):
            t = self.features.matrix(x[rows], len(self.chebyshev))
            errors[rows] = np.sqrt(squares((self.covariance_factor @ t).T))
        return errors
