"""From the units that were fitted back to the columns' own."""

from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, Table
from polyfit_cli.data.dataset import Dataset, Labels
from polyfit_cli.data.expression import rewritten
from polyfit_cli.data.transform import Transform
from polyfit_cli.model.fitted import FittedCurve
lazy from polyfit_cli.model.prediction import forward

WEIGHTS = "weights "


class Column(NamedTuple):
    name: str
    transform: Transform | None

    @property
    def fitted_name(self) -> str:
        """Such as `ln(R)`."""
        if not self.transform:
            return self.name
        return rewritten(self.transform.text, lambda word: self.name if word == "x" else word)

    @property
    def in_fitted(self) -> str:
        """The words that follow a number in fitted units."""
        return f" in {self.fitted_name}" if self.transform else ""

    @property
    def digits(self) -> int:
        """Those of a given value that can be trusted, as undoing a transform rounds it."""
        return 10 if self.transform else 12

    @property
    def is_logarithmic(self) -> bool:
        """Whether equal ratios become equal steps."""
        if not self.transform or self.transform.low <= 0:
            return False
        steps = np.diff(self.transform(np.geomspace(self.transform.low, self.transform.high, 5)))
        return bool(np.allclose(steps, steps[0], rtol=1e-9, atol=0))

    @np.errstate(all="ignore")
    def own(self, fitted: Any) -> Floats:
        """Zero and the ends of the range come back exactly."""
        fitted = np.asarray(fitted, float)
        if not self.transform:
            return np.asarray(fitted)
        values = self.transform.inverse(fitted)
        for exact in (0.0, self.transform.low, self.transform.high):
            if self.transform.low <= exact <= self.transform.high:
                values = np.where(fitted == self.transform(exact), exact, values)
        return values

    def span(self, low: float, high: float) -> tuple[float, float]:
        first, last = sorted(self.own([low, high]).tolist())
        return first, last

    def span_text(self, low: float, high: float) -> str:
        return " to ".join(f"{end:.{self.digits}g}" for end in self.span(low, high))


def columns(labels: Labels) -> tuple[Column, Column]:
    return Column(labels.x, labels.x_transform), Column(labels.y, labels.y_transform)


def own_bands(model: FittedCurve, own_x: Floats, level: float) -> Table:
    """The curve `y` and its intervals. An end that the column cannot reach is infinite."""
    x, y = columns(model.labels)
    table = forward(model, x.transform(own_x) if x.transform else own_x, level, True).table
    found = {"y": y.own(table["y"])}
    for kind in ("ci", "pi"):
        ends = [table[f"{kind}_low"], table[f"{kind}_high"]]
        if model.y_scale.is_falling:
            ends.reverse()
        for name, side, fitted in zip(("low", "high"), (-1, 1), ends, strict=True):
            end = y.own(fitted)
            lost = np.isfinite(fitted + found["y"]) & ~(side * end >= side * found["y"])
            found[f"{kind}_{name}"] = np.where(lost, side * np.inf, end)
    return found


def weights_name(dataset: Dataset) -> str:
    """As they were typed, if the points have relative weights in place of stated errors."""
    name = dataset.source.y_err_name if dataset.source else ""
    return name.removeprefix(WEIGHTS) if name.startswith(WEIGHTS) else ""
