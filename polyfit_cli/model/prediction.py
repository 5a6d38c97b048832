"""Values of a model's curve, or of its inverse, with their intervals."""

import math
from numbers import Real

import numpy as np

from polyfit_cli.core.arrays import EPS, Bools, Floats, Table
from polyfit_cli.core.distributions import two_sided
from polyfit_cli.errors import PolyfitError
from polyfit_cli.model.fitted import FittedCurve


@np.errstate(all="ignore")
def forward(model: FittedCurve, x: Floats, level: float, extrapolate: bool) -> Table:
    factor, (low, high) = coverage_factor(model, level), model.x_range
    _require_finite(x, "x")
    slack = 4 * EPS * max(abs(low), abs(high))
    if not extrapolate and (outside := (x < low - slack) | (x > high + slack)).any():
        raise PolyfitError(
            f"{_first(outside, x, 'x')} is outside the fitted range, {model.range_text}. A "
            "polynomial can be far off out there; to go on, give `extrapolate=True`."
        )
    y, error = model.curve(x), model.curve.std_error(x)
    if (huge := ~np.isfinite(y)).any():
        raise PolyfitError(f"At {_first(huge, x, 'x')} the curve is too large for a number.")
    curve, reading = (
        factor * error,
        factor * np.hypot(error, np.nan if model.weighted else model.sigma),
    )
    return {
        "x": x,
        "y": y,
        "std_error": error,
        "ci_low": y - curve,
        "ci_high": y + curve,
        "pi_low": y - reading,
        "pi_high": y + reading,
    }


@np.errstate(all="ignore")
def backward(model: FittedCurve, y: Floats, level: float, extrapolate: bool) -> Table:
    """The x for one new reading of y, with its error by first-order propagation."""
    factor, shape = coverage_factor(model, level), model.shape
    _require_finite(y, "y")
    if not shape.inside:
        raise PolyfitError(
            f"The curve is flat, so it has no inverse: no one x gives a y (order {model.order})."
        )
    claims = [(branch, branch.holds(y)) for branch in shape.inside]
    if extrapolate:
        free = ~np.any([held for _, held in claims], axis=0)
        claims += [(branch, free & branch.holds(y)) for branch in shape.outside]
    count = np.sum([held for _, held in claims], axis=0)
    if (count == 0).any():
        least, most = min(b.y[0] for b in shape.inside), max(b.y[-1] for b in shape.inside)
        advice = (
            "Beyond it, the curve turns before it gets there."
            if extrapolate
            else "To look outside it, give `extrapolate=True`."
        )
        raise PolyfitError(
            f"No x gives {_first(count == 0, y, 'y')}: over the fitted range, {model.range_text}, "
            f"the curve goes from {least:.8g} to {most:.8g}. {advice}"
        )
    if (count > 1).any():
        k = int((count > 1).argmax())
        roots = sorted(shape.solve(branch, y[k : k + 1])[0] for branch, held in claims if held[k])
        raise PolyfitError(
            f"More than one x gives {_first(count > 1, y, 'y')}: x = "
            f"{', '.join(f'{root:.8g}' for root in roots)}. "
            "The curve is not monotonic; fit a lower order, or a range on which it only rises "
            "or falls."
        )
    x = np.empty(len(y))
    for branch, held in claims:
        x[held] = shape.solve(branch, y[held])
    error = np.hypot(model.curve.std_error(x), 0.0 if model.weighted else model.sigma) / np.abs(
        model.curve.derivative(x)
    )
    return {
        "y": y,
        "x": x,
        "std_error": error,
        "low": x - factor * error,
        "high": x + factor * error,
    }


def coverage_factor(model: FittedCurve, level: float) -> float:
    """Normal where sigma is known; else Student's t on the degrees of freedom that are left."""
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise PolyfitError(f"`level` must lie between 0 and 1, as in 0.95, not {level}.")
    return two_sided(1 - level, math.inf if model.sigma_known else model.rows - model.dof)


def _require_finite(values: Floats, name: str) -> None:
    if (bad := ~np.isfinite(values)).any():
        raise PolyfitError(
            f"`{name}`: value {bad.argmax() + 1} is {values[bad][0]}, which is not a finite number."
        )


def _first(where: Bools, values: Floats, name: str) -> str:
    more = f" (and {where.sum() - 1:,} more)" if where.sum() > 1 else ""
    return f"{name} = {values[where][0]:.15g}{more}"
