"""Values of a model's curve, or of its inverse, with their intervals."""

from numbers import Real
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import EPS, Bools, Floats, Ints, Table
from polyfit_cli.core.distributions import two_sided
from polyfit_cli.errors import PolyfitError
from polyfit_cli.model.band import Band
from polyfit_cli.model.fitted import FittedCurve

NEAR_AN_END = 3.5  # standard deviations past the curve's end, within which a reading is inside


class Predictions(NamedTuple):
    table: Table  # a value that has no answer has an empty row
    problems: list[str]  # why, for each kind of such values

    def complete(self) -> Table:
        if self.problems:
            raise PolyfitError(self.problems[0])
        return self.table


@np.errstate(all="ignore")
def forward(model: FittedCurve, x: Floats, level: float, extrapolate: bool) -> Predictions:
    noise, (low, high), problems = model.noise, model.x_range, []
    of_curve, of_reading = (
        _factor(level, f) for f in (noise.coverage_freedom, noise.reading_freedom)
    )
    _require_finite(x, "x")
    y, error = model.curve(x), model.band.std_error(x)
    slack = 4 * EPS * max(abs(low), abs(high))
    if not extrapolate and (outside := (x < low - slack) | (x > high + slack)).any():
        y[outside] = error[outside] = np.nan
        problems.append(
            f"{_first(outside, x, 'x')} is outside the fitted range, {model.range_text}. A "
            "polynomial can be far off out there; to go on, give `extrapolate=True`."
        )
    elif (huge := ~np.isfinite(y)).any():
        y[huge] = error[huge] = np.nan
        problems.append(f"At {_first(huge, x, 'x')} the curve is too large for a number.")
    curve, reading = of_curve * error, of_reading * noise.of_reading(x, y, error)
    table = {
        "x": x,
        "y": y,
        "std_error": error,
        "ci_low": y - curve,
        "ci_high": y + curve,
        "pi_low": y - reading,
        "pi_high": y + reading,
    }
    return Predictions(table, problems)


@np.errstate(all="ignore")
def backward(model: FittedCurve, y: Floats, level: float, extrapolate: bool) -> Predictions:
    """The x for one new reading of y.

    Its standard error is by first-order propagation. Its interval is by inverting the prediction
    band (Fieller's method), and holds every x whose prediction interval holds the reading.
    """
    band = Band(model, _factor(level, model.noise.reading_freedom))
    _require_finite(y, "y")
    if not model.shape.inside:
        raise PolyfitError(
            f"The curve is flat, so it has no inverse: no one x gives a y (order {model.order})."
        )
    x, count = x_for(model, y, extrapolate, max(band.factor, NEAR_AN_END))
    error = band.deviation(x)[1] / np.abs(model.curve.derivative(x))
    low, high = band.bounds(y, x)
    table = {"y": y, "x": x, "std_error": error, "low": low, "high": high}
    return Predictions(table, _problems(model, y, count, extrapolate))


@np.errstate(all="ignore")
def x_for(
    model: FittedCurve, y: Floats, extrapolate: bool, allowance: float = 0.0
) -> tuple[Floats, Ints]:
    """The x at which the curve takes each y, or NaN unless there is just one; and their number.

    A y within `allowance` standard deviations of an end of the curve needs no `extrapolate`.
    """
    shape, x = model.shape, np.full(len(y), np.nan)
    claims = [(branch, branch.holds(y)) for branch in shape.inside]
    free = ~np.any([held for _, held in claims], axis=0)
    count = np.zeros(len(y), np.int64)
    if free.any():
        ends = zip(model.x_range, *Band(model, 1.0).deviation(np.array(model.x_range)), strict=True)
        for branch, (end, value, deviation) in zip(shape.outside, ends, strict=True):
            near = free & (np.abs(y - value) <= allowance * deviation)
            held = (free if extrapolate else near) & branch.holds(y)
            claims.append((branch, held))
            # Where the curve turns back just outside, the end itself is the nearest answer.
            beyond = (y - value) * (branch.y[0] + branch.y[-1] - 2 * value) > 0
            x[near & ~held & beyond] = end
        count += np.isfinite(x) & ~np.any([held for _, held in claims], axis=0)
    count += np.sum([held for _, held in claims], axis=0)
    for branch, held in claims:
        x[held] = shape.solve(branch, y[held])
    x[count != 1] = np.nan
    return x, count


def _problems(model: FittedCurve, y: Floats, count: Ints, extrapolate: bool) -> list[str]:
    shape, problems = model.shape, []
    if (count == 0).any():
        least, most = min(b.y[0] for b in shape.inside), max(b.y[-1] for b in shape.inside)
        advice = (
            "Beyond it, the curve turns before it gets there."
            if extrapolate
            else "To look outside it, give `extrapolate=True`."
        )
        problems.append(
            f"No x gives {_first(count == 0, y, 'y')}: over the fitted range, {model.range_text}, "
            f"the curve goes from {least:.8g} to {most:.8g}. {advice}"
        )
    if (count > 1).any():
        first = y[count > 1][:1]
        branches = [b for b in shape.inside if b.holds(first)[0]] or shape.outside
        roots = sorted(shape.solve(branch, first)[0] for branch in branches)
        problems.append(
            f"More than one x gives {_first(count > 1, y, 'y')}: x = "
            f"{', '.join(f'{root:.8g}' for root in roots)}. "
            "The curve is not monotonic; fit a lower order, or a range on which it only rises "
            "or falls."
        )
    return problems


def _factor(level: float, freedom: float) -> float:
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise PolyfitError(f"`level` must lie between 0 and 1, as in 0.95, not {level}.")
    return two_sided(1 - level, freedom)


def _require_finite(values: Floats, name: str) -> None:
    if (bad := ~np.isfinite(values)).any():
        raise PolyfitError(
            f"`{name}`: value {bad.argmax() + 1} is {values[bad][0]}, which is not a finite number."
        )


def _first(where: Bools, values: Floats, name: str) -> str:
    more = f" (and {where.sum() - 1:,} more)" if where.sum() > 1 else ""
    return f"{name} = {values[where][0]:.15g}{more}"
