"""Axes that stay readable when values span many decades, or include zero."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

from polyfit_cli.core.arrays import Floats
from polyfit_cli.study.cell import Cell
from polyfit_cli.study.results import Study

_RAISED = str.maketrans(
    "-0123456789", "\u207b\u2070\xb9\xb2\xb3\u2074\u2075\u2076\u2077\u2078\u2079"
)


def power(exponent: int) -> str:
    return str(exponent).translate(_RAISED)


def log_label(value: float, plain: bool = True) -> str:
    """Plain text, because starting Matplotlib's formula parser takes longer than a figure."""
    if value == 0 or (plain and 1e-3 <= value <= 1e4):
        return f"{value:.3g}" if value < 1000 else f"{value:.0f}"
    digits, exponent = f"{value:.1e}".split("e")
    factor = "" if digits == "1.0" else digits.removesuffix(".0") + "\xd7"
    return f"{factor}10{power(int(exponent))}"


def log_axis(
    axes: Axes, which: str, low: float, high: float, zero: float | None = None, ticks: int = 7
) -> None:
    """A logarithmic axis over [low, high], with 0 drawn at the position `zero`."""
    low, high = max(low, 1e-300), min(max(high, 1.5 * low), 1e300)
    axes.set(**{f"{which}scale": "log", f"{which}lim": (low, high)})
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    decades = math.log10(high) - math.log10(low)
    stride = max(1, math.ceil(decades / ticks))
    steps: tuple[float, ...]
    if decades > 2.6 or ticks < 5:
        steps = (1,)
    elif decades > 1.1:
        steps = (1, 2, 5)
    else:
        steps = (1, 1.5, 2, 3, 4, 5, 6, 8)
    marks = [step * 10.0**k for k in range(first, last + 1) if k % stride == 0 for step in steps]
    marks = [tick for tick in marks if low <= tick <= high]
    if zero:
        marks = [zero, *(tick for tick in marks if tick > zero * 10 ** (decades / 1.7 / ticks))]
    axis: Axis = getattr(axes, f"{which}axis")
    plain = decades < 4 or (low >= 1e-4 and high <= 1e5)
    axis.set_major_locator(FixedLocator(marks))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(
        FuncFormatter(lambda value, _: log_label(0 if value == zero else value, plain))
    )


def positive_range(values: Any, margin: float = 1.4) -> tuple[float, float]:
    values = np.asarray(values, dtype=np.float64)
    values = values[np.isfinite(values) & (values > 0)]
    return (
        (float(values.min()) / margin, float(values.max()) * margin) if values.size else (0.1, 10.0)
    )


class Sweep:
    """One of the spec's axes as a horizontal axis, cut through a cell: the selected by default."""

    def __init__(self, study: Study, name: str, through: Cell | None = None) -> None:
        self.through = through or study.focus
        self.study, self.name = study, name
        values = study.spec.axes[name].astype(np.float64)
        self.ascending = np.argsort(values)
        self.values = values[self.ascending]
        low, high = positive_range(values, margin=1)
        self.logarithmic = high >= 8 * low and (name != "order" or bool(high > 3 * len(values)))
        self.zero = None
        if self.logarithmic and self.values[0] == 0:
            self.zero = low / (high / low) ** 0.14
        self.x: Floats = np.where(self.values == 0, self.zero or 0.0, self.values)

    @property
    def selected(self) -> float:
        return float(self.x[self.ascending == self.study.focus.on(self.name)][0])

    def cut(self, column: str) -> Floats:
        return np.asarray(self.study.grid(column)[self.through.across(self.name)][self.ascending])

    def apply(self, axes: Axes) -> None:
        axes.set_xlabel(self.name)
        if self.logarithmic:
            margin = (self.x[-1] / self.x[0]) ** 0.03
            log_axis(axes, "x", self.x[0] / margin, self.x[-1] * margin, self.zero)
        elif self.name in ("order", "sample_size"):
            axes.xaxis.set_major_locator(MaxNLocator(11, integer=True, steps=[1, 2, 5, 10]))
