"""Between a column's own units and those that are fitted. Without a transform they are the same."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.data.expression import rewritten
from polyfit_cli.data.steps import Steps
from polyfit_cli.data.transform import Transform


@dataclass(frozen=True)
class Scale:
    name: str  # x or y
    transform: Transform | None

    @property
    def text(self) -> str:
        """What is fitted, such as ln(y)."""
        if self.transform is None:
            return self.name
        text = rewritten(self.transform.text, lambda name: self.name if name == "x" else name)
        return " ".join(text.split())

    @property
    def formula(self) -> str | None:
        """The same, or None without a transform."""
        return self.text if self.transform else None

    @property
    def steps(self) -> Steps:
        return self.transform.steps if self.transform else ()

    @property
    def inverse_steps(self) -> Steps:
        return self.transform.inverse_steps if self.transform else ()

    @property
    def is_falling(self) -> bool:
        return self.transform is not None and self._ends[0] > self._ends[1]

    def fitted(self, own: Floats) -> Floats:
        """NaN outside the transform's domain."""
        if self.transform is None:
            return own
        values = self.transform(own)
        return np.where(np.isfinite(values), values, np.nan)

    @np.errstate(all="ignore")
    def own(self, fitted: Floats) -> Floats:
        """NaN where no value gives it, or only one beyond a pole, as 1/x has at 0."""
        if (transform := self.transform) is None:
            return fitted
        own, (first, last) = transform.inverse(fitted), self._ends
        along, middle = (fitted - first) / (last - first), (transform.low + transform.high) / 2
        right_side = ((along >= 0) | (own < middle)) & ((along <= 1) | (own > middle))
        back = transform(own)
        same = np.isclose(back, fitted, 1e-6, 1e-6 * abs(last - first)) | np.isinf(back)
        own = np.where(fitted == first, transform.low, own)
        own = np.where(fitted == last, transform.high, own)
        return np.where(right_side & same, own, np.nan)

    @np.errstate(all="ignore")
    def reversible(self, own: Floats) -> Floats:
        """As `fitted`, and NaN too where `own` would not give the value back, as -3 under y^2."""
        if self.transform is None:
            return own
        fitted, span = self.fitted(own), self.transform.high - self.transform.low
        return np.where(np.isclose(self.own(fitted), own, 1e-6, 1e-6 * span), fitted, np.nan)

    def errors(self, y: Floats, curve: Floats) -> Floats:
        """From fitted values, y less the curve in own units. Infinite where the curve has none."""
        if self.transform is None:
            return y - curve
        missed = self.own(y) - self.own(curve)
        return np.where(np.isnan(missed) & ~np.isnan(curve), np.inf, missed)

    def slope(self, own: Floats) -> Floats:
        """Fitted units for each of the column's own."""
        return self.transform.slope(own) if self.transform else np.ones_like(own)

    def slope_near(self, fitted: Floats) -> Floats:
        """Its size at a fitted value, or at the column's nearer end if that has no own value."""
        if self.transform is None:
            return np.ones_like(fitted)
        own = self.own(fitted)
        nearest = self.own(np.clip(fitted, min(self._ends), max(self._ends)))
        return np.abs(self.slope(np.where(np.isnan(own), nearest, own)))

    @np.errstate(all="ignore")
    def curvature(self, own: Floats) -> Floats:
        """The second derivative, to the few digits that an error bar needs."""
        if self.transform is None:
            return np.zeros_like(own)
        step = 1e-6 * np.where(own == 0, self.transform.high - self.transform.low, np.abs(own))
        return (self.slope(own + step) - self.slope(own - step)) / (2 * step)

    def interval(self, centre: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """The ends of a fitted interval in own units, in order."""
        if self.transform is None:
            return low, high
        a, b = self._reach(centre, low), self._reach(centre, high)
        return np.minimum(a, b), np.maximum(a, b)

    @cached_property
    def _ends(self) -> tuple[float, float]:
        assert self.transform
        first, last = self.transform([self.transform.low, self.transform.high]).tolist()
        return first, last

    @np.errstate(all="ignore")
    def _reach(self, centre: Floats, end: Floats) -> Floats:
        """An end that has no own value stops at the edge of those that have, or is infinite."""
        found, answered = self.own(end), ~np.isnan(self.own(centre))
        lost = np.isnan(found) & ~np.isnan(end) & answered
        middle, span = sum(self._ends) / 2, abs(self._ends[1] - self._ends[0])
        for side in (-1, 1):
            if (wanted := lost & (side * (end - middle) > 0)).any():
                good, bad = np.array([middle]), np.array([middle + side * 1e12 * span])
                for _ in range(160):
                    half = (good + bad) / 2
                    good, bad = (good, half) if np.isnan(self.own(half)[0]) else (half, bad)
                a, b, c, edge = self.own(good + (middle - good) * np.array([1e-4, 1e-8, 1e-12, 0]))
                found[wanted] = np.copysign(np.inf, c - b) if abs(c - b) > abs(b - a) / 2 else edge
        return np.where(answered, found, np.nan)
