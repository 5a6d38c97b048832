"""Measure exported arithmetic against the model, and against its tolerance."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import EPS, Floats, blocks
from polyfit_cli.errors import PolyfitError
from polyfit_cli.model.fitted import FittedCurve

POINTS = 200_001

Evaluate = Callable[[Floats], Any]


class Accuracy(NamedTuple):
    error: float  # the largest against the model; infinite if the numbers do not fit the format
    at_points: float | None = None  # the largest at the stored points, as the tolerance is given

    def holds(self, model: FittedCurve) -> bool:
        if model.tolerance is None or self.at_points is None:
            return True
        return self.at_points <= model.tolerance.size

    def worse(self, other: Accuracy) -> Accuracy:
        at_points = [v for v in (self.at_points, other.at_points) if v is not None]
        return Accuracy(max(self.error, other.error), max(at_points, default=None))


@np.errstate(all="ignore")
def measured(model: FittedCurve, evaluate: Evaluate, eps: float = EPS) -> Accuracy:
    """Of a function from and to own units, which computes with the relative precision `eps`."""
    error = _largest_error(model, evaluate, eps)
    if model.tolerance is None or model.points is None:
        return Accuracy(error)
    x, y = model.points.T
    found = evaluate(x).astype(np.float64)
    if model.is_transformed:
        found += np.copysign(_rounding(model, x, model.value(x), eps), found - y)
    return Accuracy(error, float(model.tolerance.errors(found, y).max()))


def scatter(model: FittedCurve) -> float:
    """The residual SD, in y's own units at the middle of the range."""
    middle = model.curve(np.array([model.curve.space.centre]))
    return float(model.residual_sd / model.y_scale.slope_near(middle)[0])


def _largest_error(model: FittedCurve, evaluate: Evaluate, eps: float) -> float:
    points, errors = model.x_scale.own(np.linspace(*model.x_range, POINTS)), []
    for rows in blocks(POINTS, 8192):
        x = points[rows]
        if np.isnan(y := model.value(x)).any() and model.labels.y_transform:
            raise PolyfitError(
                f"At x = {x[np.isnan(y)][0]:.8g} the curve gives a value of {model.y_scale.text} "
                "that no y has, so it cannot be exported. Fit another order, or y itself."
            )
        miss = np.abs(evaluate(x) - y)
        if model.is_transformed:  # another library's ln or exp may round the other way
            miss += _rounding(model, x, y, eps)
        errors.append(miss.max())
    error = float(np.max(errors))
    return error if math.isfinite(error) else math.inf


def _rounding(model: FittedCurve, x: Floats, y: Floats, eps: float) -> Floats:
    """How far y moves if each transform is off in its last places."""
    fitted = model.x_scale.fitted(x)
    curve = model.curve(fitted)
    nudge = 2 * eps * (np.abs(fitted * model.curve.derivative(fitted)) + np.abs(curve))
    up, down = (np.abs(model.y_scale.own(curve + side * nudge) - y) for side in (1, -1))
    return np.asarray(np.fmax(up, down) + 2 * eps * np.abs(y))
