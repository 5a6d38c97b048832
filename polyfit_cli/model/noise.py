"""What a model knows of the noise: how large it is at each x, and how well that is known."""

import math
from dataclasses import dataclass

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.correlation import Correlation
from polyfit_cli.core.record import record
from polyfit_cli.data.expression import CONSTANTS, calculate
from polyfit_cli.errors import Invalid

KINDS = {
    "constant": "the same everywhere",
    "proportional": "it grows with the curve, above a floor",
    "shared": "rows at one x share part of their error",
    "serial": "neighbours in x are alike",
}


@dataclass(frozen=True)
class Pattern:
    """How the noise varies from point to point, apart from its overall size."""

    kind: str = "constant"
    floor: float = 0.0  # for `proportional`, in the units of y
    share: float = 0.0  # for `shared` and `serial`, of the variance
    length: float = 0.0  # for `serial`, in the units of x

    @property
    def kinds(self) -> list[str]:
        """Proportional noise may be shared or serial as well."""
        if self.kind == "proportional" and self.share:
            return [self.kind, "serial" if self.length else "shared"]
        return [self.kind]

    @property
    def correlation(self) -> Correlation | None:
        return Correlation(self.share, self.length) if self.share else None

    def y_err(self, curve: Floats) -> Floats | None:
        return np.hypot(self.floor, curve) if self.kind == "proportional" else None


@record
class Noise:
    sigma: float  # the factor on each y_err, stated or from the pattern; else the noise itself
    known: bool  # sigma was stated, and not estimated
    freedom: float  # the degrees of freedom that the residuals leave for estimating it
    pattern: Pattern = Pattern()
    weighted: bool = False  # each point had its own y_err
    stated: Floats | None = None  # rows of x and y_err, to interpolate between
    scatter: float = 0.0  # the sigma that was seen, if chi2 rejects the stated one as too small

    @property
    def coverage_freedom(self) -> float:
        """For Student's t, which at infinite freedom is the normal distribution."""
        return math.inf if self.known else self.freedom

    @property
    def reading_freedom(self) -> float:
        return self.freedom if self.scatter else self.coverage_freedom

    @property
    def widening_note(self) -> str:
        if not self.scatter:
            return ""
        times = f", {self.scatter / self.sigma:.3g} times the stated noise" if self.sigma else ""
        return f"Prediction intervals are widened to the scatter that is seen{times}."

    def of_reading(self, x: Floats, curve: Floats, curve_error: Floats) -> Floats:
        """The standard deviation of a new reading about the fitted curve. NaN if it is unknown."""
        return np.hypot(self.widened(curve_error), self.of_one(x, curve))

    def widened(self, curve_error: Floats) -> Floats:
        if self.scatter and self.sigma:
            return curve_error * (self.scatter / self.sigma)
        return curve_error

    def of_one(self, x: Floats, curve: Floats, formula: str | None = None) -> Floats | float:
        """A reading's own noise: from the pattern, else the formula, else the y_err nearby."""
        y_err: Floats | float | None = self.pattern.y_err(curve)
        if self.weighted:
            y_err = (
                math.nan if self.stated is None else np.interp(x, self.stated[0], self.stated[1])
            )
            if formula:
                exact = y_err_of(formula, x, curve)
                y_err = np.where(np.isfinite(exact), exact, y_err)
        return (self.scatter or self.sigma) * (1.0 if y_err is None else y_err)

    def left_in_mean(self, replicates: int) -> float:
        """The factor on a reading's noise. What readings at one x share is not averaged away."""
        return math.sqrt(1 - (1 - self.pattern.share) * (1 - 1 / replicates))


def y_err_of(formula: str, x: Floats, y: Floats) -> Floats:
    known = {**CONSTANTS, "x": x, "y": y}

    def lookup(name: str) -> object:
        if name not in known:
            raise Invalid("uses a name other than x, y, pi and e.")
        return known[name]

    return np.asarray(np.abs(calculate(formula, lookup)))
