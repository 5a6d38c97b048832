"""Measure exported arithmetic against the model, and say what was found."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli import __version__
from polyfit_cli.core.arrays import EPS, Floats, blocks
from polyfit_cli.errors import PolyfitError
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.notation import Notation
from polyfit_cli.wording import counted, printable

POINTS = 200_001


class Export(NamedTuple):
    source: str
    error: float
    aside: str = ""  # the statement, where the source has no room for comments
    warning: str = ""


@np.errstate(all="ignore")
def largest_error(model: FittedCurve, evaluate: Callable[[Floats], Any], eps: float = EPS) -> float:
    """Of a function from and to own units, which computes with the relative precision `eps`."""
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
    if not math.isfinite(error):
        raise PolyfitError(
            "This model's numbers do not fit that format. Leave out `float32=True`, or fit in "
            "other units."
        )
    return error


def _rounding(model: FittedCurve, x: Floats, y: Floats, eps: float) -> Floats:
    """How far y moves if each transform is off in its last places."""
    fitted = model.x_scale.fitted(x)
    curve = model.curve(fitted)
    nudge = 2 * eps * (np.abs(fitted * model.curve.derivative(fitted)) + np.abs(curve))
    up, down = (np.abs(model.y_scale.own(curve + side * nudge) - y) for side in (1, -1))
    return np.asarray(np.fmax(up, down) + 2 * eps * np.abs(y))


def statement(model: FittedCurve, error: float) -> list[str]:
    """Lines for a comment.

    Python reads `coding:` in a file's first two lines as its encoding, so users' names come later.
    """
    since = f", in days since {model.labels.date_origin}" if model.labels.date_origin else ""
    of_x, of_y = (Notation().written(s.steps, s.name) for s in (model.x_scale, model.y_scale))
    if model.labels.y_transform and math.isfinite(model.max_residual):
        against = f"Largest error against the points, in {of_y}: {_rounded_up(model.max_residual)}"
    elif math.isfinite(model.max_residual):
        against = f"Largest error against the points: {_rounded_up(model.max_residual + error)}"
    else:  # format 1 did not store it
        against = f"Residual SD of the model against the points: {model.residual_sd:.2g}"
    if model.dropped:
        against += f" (without {counted(model.dropped, 'dropped outlier')})"
    lines = [
        f"Polynomial of order {model.order}, fitted by polyfit {__version__} to "
        f"{model.rows} points.",
        f"Valid range: {model.own_range[0]!r} <= x <= {model.own_range[1]!r}",
        against,
        f"Largest error against the model: {_rounded_up(error)} (measured at {POINTS} points)",
        f'x is "{model.labels.x}"{since}.',
        f'y is "{model.labels.y}".',
    ]
    if model.is_transformed:
        lines.append(f"The polynomial gives {of_y} from {of_x}; x and y are in their own units.")
    if model.status != "optimal":
        lines.append(f"The fit's status is {model.status}.")
    return [printable(line) for line in lines]


def _rounded_up(error: float) -> str:
    step = 10.0 ** (math.floor(math.log10(error)) - 1) if error > 1e-300 else 1e-300
    return f"{math.ceil(error / step) * step:.2g}"
