"""The largest error that a curve is allowed."""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats


class Tolerance(NamedTuple):
    size: float  # in y's own units or, if relative, a share of each |y|
    relative: bool

    @property
    def text(self) -> str:
        return f"{100 * self.size:.12g}%" if self.relative else f"{self.size:.12g}"

    @np.errstate(all="ignore")
    def errors(self, found: Floats, y: Floats) -> Floats:
        """How far each value is from its y, in the units of `size`. Infinite for a NaN."""
        miss = np.abs(found - y)
        if self.relative:
            miss = np.where(miss == 0, 0.0, miss / np.abs(y))
        return np.where(np.isnan(miss), np.inf, miss)
