"""A fitted polynomial, with all that is needed to predict from it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.shape import Shape
from polyfit_cli.data.dataset import Labels
from polyfit_cli.model.noise import Noise


@dataclass(frozen=True, eq=False)
class FittedCurve:
    order: int
    lambda_: float
    coefficients: Floats  # of powers of x, constant first
    std_errors: Floats
    residual_sd: float
    status: str
    curve: Curve  # its covariance takes the order as given
    rivals: Floats  # what higher orders would have added, as rows of Chebyshev coefficients
    x_range: tuple[float, float]
    rows: int
    dropped: int
    dof: float
    noise: Noise
    basis: str
    intercept: str
    objective: str
    solver: str
    labels: Labels
    r2: float
    max_residual: float = math.nan

    @cached_property
    def band(self) -> Curve:
        """The curve, with a covariance that allows for its order having been chosen."""
        if not self.rivals.size:
            return self.curve
        series, factor = self.curve.chebyshev, self.curve.covariance_factor
        zeros = np.zeros((len(factor) + 1, self.rivals.shape[1] - len(series)))
        padded = np.hstack([np.vstack([series, factor]), zeros])
        return Curve(self.curve.space, padded[0], np.vstack([padded[1:], self.rivals]))

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.curve, *self.x_range)

    @property
    def range_text(self) -> str:
        return f"{self.x_range[0]:.15g} to {self.x_range[1]:.15g}{self.labels.since}"

    @property
    def status_warning(self) -> str:
        """For whoever uses a saved model without its run."""
        if self.status == "optimal":
            return ""
        return f"This model's status is `{self.status}`, not `optimal`. Its run.json says why."
