"""Which way a curve runs, or its peaks and troughs, in the columns' own units."""

import math
from typing import NamedTuple

import numpy as np

from polyfit_cli.model import calculus
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.report.units import columns


class Turn(NamedTuple):
    x: float
    y: float
    is_peak: bool


def turns(model: FittedCurve) -> list[Turn]:
    """In order of x."""
    (x, y), shape = columns(model.labels), model.shape
    at = np.array(shape.turning_points)
    # A branch is tabulated with y ascending, so one that rises has x ascending too.
    rises = [bool(branch.x[-1] > branch.x[0]) for branch in shape.inside[:-1]]
    peaks = [rising != model.y_scale.is_falling for rising in rises]
    return sorted(
        map(Turn, x.own(at).tolist(), y.own(model.curve(at)).tolist(), peaks, strict=True)
    )


def direction(model: FittedCurve) -> str:
    (x, y), shape = columns(model.labels), model.shape
    if not shape.inside:
        return "The curve is flat."
    if len(shape.inside) == 1:
        return f"The curve is monotonic: it {calculus.direction(model)}."
    found, ends = turns(model), np.array(model.x_range)
    width = float(np.ptp(x.own(ends)))
    height = float(np.ptp([*y.own(model.curve(ends)), *(turn.y for turn in found)]))

    def place(turn: Turn) -> str:
        return f"y = {_within(turn.y, height)} at x = {_within(turn.x, width)}"

    if len(found) <= 2:
        each = (f"a {'peak' if turn.is_peak else 'trough'} of {place(turn)}" for turn in found)
        return f"The curve is not monotonic: it has {' and '.join(each)}."
    peak = max((turn for turn in found if turn.is_peak), key=lambda turn: turn.y)
    trough = min((turn for turn in found if not turn.is_peak), key=lambda turn: turn.y)
    return (
        f"The curve is not monotonic: of {len(found)} turns, the highest peak is {place(peak)} "
        f"and the lowest trough {place(trough)}."
    )


def _within(value: float, span: float) -> str:
    """To six digits, and more for a value that is far larger than the span it lies in."""
    if not (math.isfinite(value) and span > 0):
        return f"{value:.6g}"
    if abs(value) < 1e-13 * span:
        return "0"
    return f"{value:.{min(15, 6 + max(0, int(math.log10(abs(value) / span))))}g}"
