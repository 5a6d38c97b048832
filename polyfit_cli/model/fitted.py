"""A fitted polynomial or pieces, with all that is needed to predict from it."""

import math
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.piecewise import Piecewise, in_pieces
from polyfit_cli.core.record import record
from polyfit_cli.data.dataset import Labels
from polyfit_cli.model.noise import Noise
from polyfit_cli.model.reading import SINGLE, Reading
from polyfit_cli.model.tolerance import Tolerance
lazy from polyfit_cli.core.polynomial.shape import Shape
lazy from polyfit_cli.model.scale import Scale


@record
class FittedCurve:
    """Its fields are in fitted units, which under a transform are not the columns' own."""

    order: int
    lambda_: float
    coefficients: Floats  # of powers of x, constant first; pieces have a row each
    std_errors: Floats
    residual_sd: float
    status: str
    curve: Curve | Piecewise  # its covariance takes the order as given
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
    max_residual: float = math.nan  # unlike the others, in y's own units
    tolerance: Tolerance | None = None
    points: Floats | None = None  # (points, 2): own-unit x and y, to check the tolerance on

    @property
    def knots(self) -> Floats:
        """The fitted x of the joins. One polynomial has none."""
        return in_pieces(self.curve).knots

    @property
    def own_knots(self) -> Floats:
        """In x's own units, ascending."""
        return np.sort(self.x_scale.own(self.knots))

    @property
    def pieces(self) -> int:
        return len(in_pieces(self.curve).pieces)

    @property
    def polynomial(self) -> Curve:
        """The curve, for code that is never given pieces."""
        assert isinstance(self.curve, Curve)
        return self.curve

    @cached_property
    def band(self) -> Curve | Piecewise:
        """The curve, with a covariance that allows for its order having been chosen."""
        if isinstance(self.curve, Piecewise) or not self.rivals.size:
            return self.curve
        series, factor = self.curve.chebyshev, self.curve.covariance_factor
        zeros = np.zeros((len(factor) + 1, self.rivals.shape[1] - len(series)))
        padded = np.hstack([np.vstack([series, factor]), zeros])
        return Curve(self.curve.space, padded[0], np.vstack([padded[1:], self.rivals]))

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.curve, *self.x_range)

    @cached_property
    def x_scale(self) -> Scale:
        return Scale("x", self.labels.x_transform)

    @cached_property
    def y_scale(self) -> Scale:
        return Scale("y", self.labels.y_transform)

    @property
    def is_transformed(self) -> bool:
        return bool(self.labels.x_transform or self.labels.y_transform)

    @cached_property
    def own_range(self) -> tuple[float, float]:
        """The fitted range, in x's own units."""
        if self.labels.x_transform is None:
            return self.x_range
        low, high = sorted(self.x_scale.own(np.array(self.x_range)).tolist())
        return low, high

    def value(self, x: Floats) -> Floats:
        """The curve, from and to own units. NaN where a transform has no value."""
        return self.y_scale.own(self.curve(self.x_scale.fitted(x)))

    def slope(self, x: Floats) -> Floats:
        """Its derivative, in own units too."""
        slope = self.curve.derivative(self.x_scale.fitted(x))
        if not self.is_transformed:
            return slope
        with np.errstate(all="ignore"):
            return slope * self.x_scale.slope(x) / self.y_scale.slope(self.value(x))

    def deviation(self, x: Floats, y: Floats, error: Floats, reading: Reading = SINGLE) -> Floats:
        """A new reading's standard deviation about the curve y and its error, in fitted units."""
        if reading.err is None:
            one = self.noise.of_one(x, y, self.labels.y_err_formula)
            of_mean = one * self.noise.left_in_mean(reading.replicates)
        else:
            of_mean = reading.err * self.y_scale.slope_near(y) / math.sqrt(reading.replicates)
        return np.hypot(self.noise.widened(error), of_mean)

    @property
    def range_text(self) -> str:
        """In x's own units."""
        return f"{self.own_range[0]:.15g} to {self.own_range[1]:.15g}{self.labels.since}"

    @property
    def status_warning(self) -> str:
        """For whoever uses a saved model without its run."""
        if self.status == "optimal":
            return ""
        return f"This model's status is `{self.status}`, not `optimal`. Its run.json says why."
