"""The residuals of a robust fit, whose outliers are the points that it gave no weight."""

from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.ridge.estimate import estimate
from polyfit_cli.fitting.objectives import robust
from polyfit_cli.fitting.objectives.bisquare import C_FIT, nearness
from polyfit_cli.fitting.objectives.mm import MM
from polyfit_cli.fitting.studentized import Studentized


class Downweighted(Studentized):
    """For a fit with points to spare. Distances are in robust standard deviations."""

    @cached_property
    def rss(self) -> float:
        """What the noise would leave without its outliers."""
        return robust.noise_variance(self._found).item() * self.freedom

    @property
    def exact(self) -> bool:
        return not (self.rss > 0 and self.freedom > 1.001)

    @cached_property
    def threshold(self) -> float:
        return C_FIT * self._found.scale.item() / self._sigma

    @cached_property
    def outliers(self) -> Ints:
        return np.flatnonzero(self._near == 0)

    def at(self, rows: Ints) -> tuple[Floats, Floats]:
        """The leverage is that under the final weights."""
        error = self._unit_curve.std_error(self.used.x[0, rows]) * self._near[rows]
        leverage = np.square(error if self.used.y_err is None else error / self.used.y_err[rows])
        if self.rss == 0:
            return leverage, np.where(self._near[rows] == 0, self._scaled(rows) * np.inf, np.nan)
        return leverage, self._scaled(rows) / self._sigma

    @cached_property
    def _found(self) -> MM:
        return robust.single(self.design)

    @cached_property
    def _near(self) -> Floats:
        return nearness(self._scaled(slice(None)), C_FIT * self._found.scale[0])

    @property
    def _sigma(self) -> float:
        return float(np.sqrt(self.rss / self.freedom)) or self._found.scale.item()

    @cached_property
    def _unit_curve(self) -> Curve:
        weighted = self.design.on(robust.reweighted(self.used, self._near))
        return estimate(weighted.ridge, 1.0).curve
