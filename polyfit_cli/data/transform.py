"""An expression of one column, such as ln(x), which can be undone over that column's range."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.data.expression import CONSTANTS, calculate
from polyfit_cli.errors import Invalid
lazy from polyfit_cli.data.steps import Steps, applied, steps_of, undoing


@dataclass(frozen=True)
class Transform:
    """In `text` the column is written x, even for the column of y, and appears once."""

    text: str
    low: float  # the column's range, in its own units
    high: float

    def __call__(self, own: Any) -> Floats:
        values = {**CONSTANTS, "x": np.asarray(own, float)}
        return np.asarray(calculate(self.text, values.__getitem__))

    @cached_property
    def steps(self) -> Steps:
        return steps_of(self.text)

    @cached_property
    def inverse_steps(self) -> Steps:
        return undoing(self.steps, (self.low + self.high) / 2)

    def inverse(self, fitted: Any) -> Floats:
        """NaN where there is none. An even power is undone on the side of the column's range."""
        return np.asarray(applied(self.inverse_steps, np.asarray(fitted, float)))

    @np.errstate(all="ignore")
    def slope(self, own: Floats) -> Floats:
        """By a complex step, which subtracts nothing and so loses no digits."""
        step = 1e-20 * np.where(own == 0, self.high - self.low, np.abs(own))
        slope, finer = (applied(self.steps, own + 1j * h).imag / h for h in (step, step * 1e-8))
        # Where it still depends on the step it is infinite or 0, as for sqrt(x) or x^3 at 0.
        change = np.abs(finer / slope)
        steady = np.where(change < 0.99, 0.0, slope)
        return np.asarray(np.where(change > 1.01, slope * np.inf, steady))

    @np.errstate(all="ignore")
    def undoes(self, own: Floats) -> bool:
        """Whether it runs one way over the range, and gives these values back."""
        if not self.low < self.high:
            return False
        try:
            back = applied(self.inverse_steps, self(own))
        except Invalid:
            return False
        rise = np.diff(self(np.linspace(self.low, self.high, 257)))
        close = np.allclose(back, own, rtol=1e-6, atol=1e-6 * (self.high - self.low))
        return bool(close and ((rise >= 0).all() or (rise <= 0).all()))


def with_width(low: float, high: float) -> tuple[float, float]:
    """A column that is stuck at one value gets a little range, over which to undo a transform."""
    margin = 0.0 if low < high else 1e-3 * (abs(low) or 1.0)
    return low - margin, high + margin
