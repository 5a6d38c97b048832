"""A fitted polynomial, with all that is needed to predict from it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.shape import Shape
from polyfit_cli.errors import PolyfitError
from polyfit_cli.results import prediction

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Model:
    """Call it to evaluate the curve. `coefficients` and `std_errors` have the constant first."""

    order: int
    lambda_: float
    coefficients: Floats
    std_errors: Floats
    residual_sd: float
    status: str
    curve: Curve = field(repr=False)
    x_range: tuple[float, float] = field(repr=False)
    rows: int = field(repr=False)
    dof: float = field(repr=False)
    sigma: float = field(repr=False)  # the noise; where `weighted`, the factor on each y_err
    sigma_known: bool = field(repr=False)
    weighted: bool = field(repr=False)
    basis: str = field(repr=False)
    intercept: str = field(repr=False)
    solver: str = field(repr=False)
    x_name: str = field(default="x", repr=False)
    y_name: str = field(default="y", repr=False)
    date_origin: str | None = field(default=None, repr=False)  # x counts days since this time
    date_format: str | None = field(default=None, repr=False)

    def __call__(self, x: ArrayLike) -> Any:
        """The curve at x, in the shape of x."""
        values = floats(x, "x")
        return self.curve(values.ravel()).reshape(values.shape)[()]

    def predict(self, x: ArrayLike, level: float = 0.95, extrapolate: bool = False) -> "DataFrame":
        """The curve with its confidence and prediction intervals, as `polyfit predict` gives."""
        return _frame(prediction.forward(self, floats(x, "x").ravel(), level, extrapolate))

    def inverse(self, y: ArrayLike, level: float = 0.95, extrapolate: bool = False) -> "DataFrame":
        """The x for each new reading of y, with its interval."""
        return _frame(prediction.backward(self, floats(y, "y").ravel(), level, extrapolate))

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.curve, *self.x_range)

    @property
    def range_text(self) -> str:
        since = f" days since {self.date_origin}" if self.date_origin else ""
        return f"{self.x_range[0]:.15g} to {self.x_range[1]:.15g}{since}"


def _frame(table: dict[str, Any]) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(table)


def floats(values: ArrayLike | None, name: str) -> Floats:
    try:
        array = np.asanyarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"it holds {array.dtype}")
        array = array.astype(np.float64, copy=False)
        return np.asarray(array.filled(np.nan) if hasattr(array, "filled") else array)
    except (TypeError, ValueError, OverflowError) as error:
        raise PolyfitError(f"`{name}` must be real numbers: {error}.") from None
