"""What exported code says of itself: its range, and the errors that were measured."""

import math
from typing import NamedTuple

from polyfit_cli import __version__
from polyfit_cli.errors import PolyfitError
from polyfit_cli.model.export.accuracy import POINTS, Accuracy
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.notation import Notation
from polyfit_cli.wording import counted, printable


class Export(NamedTuple):
    source: str
    accuracy: Accuracy
    aside: str = ""  # the statement, where the source has no room for comments
    warning: str = ""
    miss: str = ""  # how it fails its tolerance in single precision


def statement(model: FittedCurve, accuracy: Accuracy) -> list[str]:
    """Lines for a comment.

    Python reads `coding:` in a file's first two lines as its encoding, so users' names come later.
    """
    if not math.isfinite(error := accuracy.error):
        raise PolyfitError(
            "This model's numbers do not fit that format. Leave out `float32=True`, or fit in "
            "other units."
        )
    what = f"{model.pieces} polynomial pieces" if model.pieces > 1 else "Polynomial"
    since = f", in days since {model.labels.date_origin}" if model.labels.date_origin else ""
    of_x, of_y = (Notation().written(s.steps, s.name) for s in (model.x_scale, model.y_scale))
    if math.isfinite(model.max_residual):
        against = f"Largest error against the points: {_rounded_up(model.max_residual + error)}"
    else:  # format 1 did not store it
        against = f"Residual SD of the model against the points: {model.residual_sd:.2g}"
    if model.dropped:
        against += f" (without {counted(model.dropped, 'dropped outlier')})"
    lines = [
        f"{what} of order {model.order}, fitted by polyfit {__version__} to {model.rows} points.",
        f"Valid range: {model.own_range[0]!r} <= x <= {model.own_range[1]!r}",
        against,
        f"Largest error against the model: {_rounded_up(error)} (measured at {POINTS} points)",
        *_of_tolerance(model, accuracy),
        f'x is "{model.labels.x}"{since}.',
        f'y is "{model.labels.y}".',
    ]
    if model.is_transformed:
        lines.append(f"The polynomial gives {of_y} from {of_x}; x and y are in their own units.")
    if model.status != "optimal":
        lines.append(f"The fit's status is {model.status}.")
    return [printable(line) for line in lines]


def error_at_points(model: FittedCurve, accuracy: Accuracy) -> str:
    """The measured error as the tolerance is given, and where it was measured."""
    assert model.tolerance
    assert model.points is not None
    assert accuracy.at_points is not None
    size, count = accuracy.at_points, len(model.points)
    error = f"{100 * size:.6g}%" if model.tolerance.relative else f"{size:.6g}"
    which = "the" if count >= model.rows else "a choice of"
    return f"{error} at {which} {counted(count, 'fitted point')}"


def _of_tolerance(model: FittedCurve, accuracy: Accuracy) -> list[str]:
    if model.tolerance is None:
        return []
    if accuracy.at_points is None:
        return [f"Tolerance: {model.tolerance.text}, not checked: the model holds no points."]
    verdict = "met" if accuracy.holds(model) else "NOT MET"
    error = error_at_points(model, accuracy)
    return [f"Tolerance: {model.tolerance.text}, {verdict}: off by up to {error}."]


def _rounded_up(error: float) -> str:
    step = 10.0 ** (math.floor(math.log10(error)) - 1) if error > 1e-300 else 1e-300
    return f"{math.ceil(error / step) * step:.2g}"
