"""A fitted polynomial, with all that is needed to predict from it."""

import math
from dataclasses import dataclass
from functools import cached_property

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.shape import Shape
from polyfit_cli.data.dataset import Labels


@dataclass(frozen=True, eq=False)
class FittedCurve:
    order: int
    lambda_: float
    coefficients: Floats  # of powers of x, constant first
    std_errors: Floats
    residual_sd: float
    status: str
    curve: Curve
    x_range: tuple[float, float]
    rows: int
    dof: float
    sigma: float  # the noise; where `weighted`, the factor on each y_err
    sigma_known: bool
    weighted: bool
    basis: str
    intercept: str
    solver: str
    labels: Labels
    r2: float = math.nan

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
