"""Predictions as a user asks for them and gets them: in the columns' own units."""

import numpy as np

from polyfit_cli.core.arrays import BLOCK, EPS, Floats, Table, blocks, squares
from polyfit_cli.errors import PolyfitError
from polyfit_cli.model import prediction
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.prediction import Predictions, first_of, require_finite
from polyfit_cli.model.reading import SINGLE, Reading


@np.errstate(all="ignore")
def predict(
    model: FittedCurve,
    x: Floats,
    level: float,
    extrapolate: bool,
    reading: Reading = SINGLE,
    derivative: bool = False,
) -> Predictions:
    """An interval is the fitted one with its ends transformed. `std_error` is first-order."""
    if derivative and reading != SINGLE:
        raise PolyfitError(
            "A slope is not a reading, so `derivative` takes no `replicates` or `reading_err`."
        )
    require_finite(x, "x")
    fitted, problems = _fitted_x(model, x, extrapolate)
    table = prediction.bands(model, fitted, level, reading)
    centre, scale = table["y"], model.y_scale
    y = scale.own(centre)
    if (huge := ~np.isnan(fitted) & (~np.isfinite(centre) | np.isinf(y))).any():
        problems.append(f"At {first_of(huge, x, 'x')} the curve is too large for a number.")
    if (none := np.isfinite(centre) & np.isnan(y)).any():
        problems.append(
            f"At {first_of(none, x, 'x')} the curve gives {scale.text} = {centre[none][0]:.8g}, "
            "which no y on the side of the fitted points has."
        )
    if derivative:
        table = _slopes(model, x, fitted, y, level)
        if (steep := np.isfinite(y) & ~np.isfinite(table["y"])).any():
            problems.append(f"At {first_of(steep, x, 'x')} the slope is too large for a number.")
    else:
        table.update(y=y, std_error=table["std_error"] / np.abs(scale.slope(y)))
        for low, high in (("ci_low", "ci_high"), ("pi_low", "pi_high")):
            table[low], table[high] = scale.interval(centre, table[low], table[high])
    if problems:
        answered = np.isfinite(y) & np.isfinite(table["y"])
        table = {name: np.where(answered, column, np.nan) for name, column in table.items()}
    return Predictions({**table, "x": x}, problems)


@np.errstate(all="ignore")
def invert(
    model: FittedCurve, y: Floats, level: float, extrapolate: bool, reading: Reading = SINGLE
) -> Predictions:
    require_finite(y, "y")
    fitted, scale, problems = model.y_scale.reversible(y), model.x_scale, []
    if not (usable := ~np.isnan(fitted)).all():
        problems.append(
            f"{first_of(~usable, y, 'y')} is outside the domain of {model.y_scale.text}, as it "
            "was fitted."
        )
    found = prediction.backward(model, fitted[usable], level, extrapolate, reading)
    centre, error, low, high = columns = np.full((4, len(y)), np.nan)
    columns[:, usable] = [found.table[name] for name in ("x", "std_error", "low", "high")]
    x, problems = scale.own(centre), problems + found.problems
    if (none := ~np.isnan(centre) & ~np.isfinite(x)).any():
        problems.append(
            f"No x gives {first_of(none, y, 'y')}: it would need {scale.text} = "
            f"{centre[none][0]:.8g}."
        )
        x[none] = centre[none] = np.nan
    low, high = scale.interval(centre, low, high)
    table = {"y": y, "x": x, "std_error": error / np.abs(scale.slope(x)), "low": low, "high": high}
    return Predictions(table, problems)


def _fitted_x(model: FittedCurve, x: Floats, extrapolate: bool) -> tuple[Floats, list[str]]:
    """NaN for each x that is refused, and why."""
    fitted, (low, high), problems = model.x_scale.fitted(x), model.own_range, []
    if (undefined := np.isnan(fitted)).any():
        problems.append(
            f"{first_of(undefined, x, 'x')} is outside the domain of {model.x_scale.text}."
        )
    slack = 4 * EPS * max(abs(low), abs(high))
    outside = (x < low - slack) | (x > high + slack)
    if model.labels.x_transform:  # an end that was transformed and back may have moved a little
        outside &= ~(np.isin(fitted, model.x_range) & ~np.isnan(model.x_scale.reversible(x)))
    if not extrapolate and (outside := outside & ~undefined).any():
        fitted = np.where(outside, np.nan, fitted)
        problems.append(prediction.outside_message(model, first_of(outside, x, "x")))
    return fitted, problems


def _slopes(model: FittedCurve, x: Floats, fitted: Floats, y: Floats, level: float) -> Table:
    """With g(y) = p(f(x)), the slope is p' f' / g'. An error in p moves y, and so g' too."""
    value, rate, slope = model.band, model.band.derivative, model.slope(x)
    per_y = model.y_scale.slope(y)
    by_rate = model.x_scale.slope(x) / per_y
    by_value = -slope * model.y_scale.curvature(y) / per_y**2
    error = np.empty(len(x))
    for rows in blocks(len(x), BLOCK):
        of_rate, of_value = rate.error_parts(fitted[rows]), value.error_parts(fitted[rows])
        error[rows] = np.sqrt(squares((by_rate[rows] * of_rate + by_value[rows] * of_value).T))
    reach = prediction.factor(level, model.noise.coverage_freedom) * error
    return {
        "x": x,
        "y": slope,
        "std_error": error,
        "ci_low": slope - reach,
        "ci_high": slope + reach,
    }
