"""Values of a model's curve, or of its inverse, with their intervals, in fitted units."""

from numbers import Real
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import EPS, Bools, Floats, Ints, Table
from polyfit_cli.core.distributions import two_sided
from polyfit_cli.errors import PolyfitError
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.reading import SINGLE, Reading
lazy from polyfit_cli.model.band import Band
lazy from polyfit_cli.model.scale import Scale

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
    require_finite(x, "x")
    (low, high), problems = model.x_range, []
    slack = 4 * EPS * max(abs(low), abs(high))
    if not extrapolate and (outside := (x < low - slack) | (x > high + slack)).any():
        problems.append(outside_message(model, _first_own(outside, x, model.x_scale)))
    table = bands(model, np.where(outside, np.nan, x) if problems else x, level)
    return Predictions({**table, "x": x}, problems)


@np.errstate(all="ignore")
def bands(model: FittedCurve, x: Floats, level: float, reading: Reading = SINGLE) -> Table:
    """The curve and its intervals at any x. A row is empty where the curve is not finite."""
    y, error = model.curve(x), model.band.std_error(x)
    empty = np.isnan(x) | ~np.isfinite(y)
    y[empty] = error[empty] = np.nan
    of_curve = factor(level, model.noise.coverage_freedom) * error
    of_reading = factor(level, model.noise.reading_freedom) * model.deviation(x, y, error, reading)
    return {
        "x": x,
        "y": y,
        "std_error": error,
        "ci_low": y - of_curve,
        "ci_high": y + of_curve,
        "pi_low": y - of_reading,
        "pi_high": y + of_reading,
    }


def outside_message(model: FittedCurve, which: str) -> str:
    return (
        f"{which} is outside the fitted range, {model.range_text}. A polynomial can be far off "
        "out there; to go on, give `extrapolate=True`."
    )


@np.errstate(all="ignore")
def backward(
    model: FittedCurve, y: Floats, level: float, extrapolate: bool, reading: Reading = SINGLE
) -> Predictions:
    """The x for one new reading of y.

    Its standard error is by first-order propagation. Its interval is by inverting the prediction
    band (Fieller's method), and holds every x whose prediction interval holds the reading.
    """
    band = Band(model, factor(level, model.noise.reading_freedom), reading)
    require_finite(y, "y")
    if not model.shape.inside:
        raise PolyfitError(
            f"The curve is flat, so it has no inverse: no one x gives a y (order {model.order})."
        )
    x, count = x_for(model, y, extrapolate, max(band.factor, NEAR_AN_END), reading)
    error = band.deviation(x)[1] / np.abs(model.curve.derivative(x))
    low, high = band.bounds(y, x)
    table = {"y": y, "x": x, "std_error": error, "low": low, "high": high}
    return Predictions(table, _problems(model, y, count, extrapolate))


@np.errstate(all="ignore")
def x_for(
    model: FittedCurve,
    y: Floats,
    extrapolate: bool,
    allowance: float = 0.0,
    reading: Reading = SINGLE,
) -> tuple[Floats, Ints]:
    """The x at which the curve takes each y, or NaN unless there is just one; and their number.

    A y within `allowance` standard deviations of an end of the curve needs no `extrapolate`.
    """
    shape, x = model.shape, np.full(len(y), np.nan)
    claims = [(branch, branch.holds(y)) for branch in shape.inside]
    free = ~np.any([held for _, held in claims], axis=0)
    count = np.zeros(len(y), np.int64)
    if free.any():
        band = Band(model, 1.0, reading)
        ends = zip(model.x_range, *band.deviation(np.array(model.x_range)), strict=True)
        for branch, (end, value, deviation) in zip(shape.outside, ends, strict=True):
            near = free & (np.abs(y - value) <= allowance * deviation)
            if allowance and model.objective == "minimax":  # it has no band, but a largest error
                errors = model.y_scale.errors(y, np.full(len(y), value))
                near = free & (np.abs(errors) <= model.max_residual * (1 + 1e-9))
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
        low, high = min(b.y[:1] for b in shape.inside), max(b.y[-1:] for b in shape.inside)
        (least,), (most,) = model.y_scale.interval((low + high) / 2, low, high)
        advice = (
            "Beyond it, the curve turns before it gets there."
            if extrapolate
            else "To look outside it, give `extrapolate=True`."
        )
        problems.append(
            f"No x gives {_first_own(count == 0, y, model.y_scale)}: over the fitted range, "
            f"{model.range_text}, the curve goes from {least:.8g} to {most:.8g}. {advice}"
        )
    if (count > 1).any():
        first = y[count > 1][:1]
        branches = [b for b in shape.inside if b.holds(first)[0]] or shape.outside
        roots = sorted(model.x_scale.own(shape.solve(branch, first))[0] for branch in branches)
        problems.append(
            f"More than one x gives {_first_own(count > 1, y, model.y_scale)}: x = "
            f"{', '.join(f'{root:.8g}' for root in roots)}. "
            "The curve is not monotonic; fit a lower order, or a range on which it only rises "
            "or falls."
        )
    return problems


def factor(level: float, freedom: float) -> float:
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise PolyfitError(f"`level` must lie between 0 and 1, as in 0.95, not {level}.")
    return two_sided(1 - level, freedom)


def require_finite(values: Floats, name: str) -> None:
    if (bad := ~np.isfinite(values)).any():
        raise PolyfitError(
            f"`{name}`: value {bad.argmax() + 1} is {values[bad][0]}, which is not a finite number."
        )


def first_of(where: Bools, values: Floats, name: str, digits: int = 15) -> str:
    more = f" (and {where.sum() - 1:,} more)" if where.sum() > 1 else ""
    return f"{name} = {values[where][0]:.{digits}g}{more}"


def _first_own(where: Bools, fitted: Floats, scale: Scale) -> str:
    """The way back from fitted units may spoil the last digits."""
    return first_of(where, scale.own(fitted), scale.name, 11 if scale.transform else 15)
