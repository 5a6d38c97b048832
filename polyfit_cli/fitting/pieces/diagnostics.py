"""A spline's outliers and the structure in its residuals, by the rules for one polynomial."""

from functools import cached_property
from typing import Any, cast

import numpy as np

from polyfit_cli.core.arrays import EXACT, Floats, Ints, squares
from polyfit_cli.core.distributions import two_sided
from polyfit_cli.core.record import record
from polyfit_cli.core.sample import Sample
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting import structure, studentized
from polyfit_cli.fitting.automatic import trimming
from polyfit_cli.fitting.automatic.noise_search import PILOT
from polyfit_cli.fitting.automatic.outliers import NONE, SPARE
from polyfit_cli.fitting.diagnostics import named
from polyfit_cli.fitting.patterns import drift, lack_of_fit
from polyfit_cli.fitting.residuals import Residuals
from polyfit_cli.fitting.studentized import Studentized
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.wording import counted
lazy from polyfit_cli.core.spline.fit import Spline
lazy from polyfit_cli.core.spline.fit import leverage as leverage_in
lazy from polyfit_cli.core.spline.solve import Solution

MOST_HIDDEN = 10  # outliers that are looked for behind each other
IGNORED = 1e12  # times its y_err takes a point out of a fit, and leaves no piece empty


@record
class OfSpline(Studentized):
    """A spline has leverages in place of a `design`."""

    leverage: Floats

    @property
    def _rounding(self) -> float:
        return EXACT**2 * float(squares(self.used.y[0] / _errors(self.used)))

    def _slack(self, rows: Ints) -> Floats:
        return 1 - self.leverage[rows]

    @property
    def _largest_leverage(self) -> float:
        return float(self.leverage.max())

    @cached_property
    def _masked(self) -> tuple[Ints, Floats]:
        """Take out the worst point, one after another, and keep all up to the last that stood out.

        This is the generalised extreme studentized deviate test (Rosner, 1983).
        """
        n, at, found = self.used.rows, NONE, NONE
        if n > PILOT:
            return super()._masked
        for _ in range(min(MOST_HIDDEN, n - trimming.kept_count(n), int(self.freedom) - SPARE)):
            kept, (misses, leverage) = np.delete(np.arange(n), at), self.without(at)
            sizes = np.where(leverage < 1 - 1e-9, misses**2 / (1 - leverage), 0)[kept]
            at = np.append(at, kept[sizes.argmax()])
            rest, freedom = float(squares(misses[kept]) - sizes.max()), self.freedom - len(at)
            # These further looks share a small part of the risk of a false alarm.
            limit = two_sided(studentized.RISK / n / 4 / len(at) ** 3, freedom)
            if len(at) > 1 and sizes.max() > limit**2 * max(rest, self._rounding) / freedom:
                found = np.sort(at)
        if not len(found):
            return NONE, np.zeros(0)
        misses, leverage = self.without(found)
        rest = max(float(squares(np.delete(misses, found))), self._rounding)
        return found, misses[found] / np.sqrt(
            rest / (self.freedom - len(found)) * (1 + leverage[found])
        )

    def without(self, at: Ints) -> tuple[Floats, Floats]:
        """Each point's weighted miss of, and leverage in, the same joins' fit to all but these."""
        x, y, errors = self.used.x[0], self.used.y[0], _errors(self.used)
        widened = errors.copy()
        widened[at] *= IGNORED
        curve = Solution(x, y, widened, self.model.order, self.model.knots).curve(1.0, False)
        return (y - curve(x)) / errors, np.square(curve.std_error(x) / errors)


def residuals_of(dataset: Dataset, spline: Spline, model: FittedCurve) -> Residuals:
    used, unused = dataset.sample.ascending.sample, cast(Any, None)
    values, own = used.y[0] - spline.curve(used.x[0]), leverage_in(spline, used.x[0], used.y_err)
    return Residuals(dataset, OfSpline(used, values, unused, model, unused, own), NONE, np.zeros(0))


@np.errstate(all="ignore")
def residual_warnings(found: Residuals, advice: str) -> list[str]:
    fitted, told = found.fitted, []
    assert isinstance(fitted, OfSpline)
    if len(at := found.outliers):
        told.append(
            f"{counted(len(at), 'outlier')} by studentized residual (beyond "
            f"{fitted.threshold:.3g}): {named(found, at)}. They are kept; check those rows. "
            "`exclude` leaves rows out."
        )
    if not fitted.exact and _has_structure(fitted):
        told.append(
            "The residuals show structure along x, so the intervals may be too narrow. " + advice
        )
    return told


def _has_structure(fitted: OfSpline) -> bool:
    """Outliers are left out, so that they can neither hide a pattern nor pass for one.

    Three in a row are kept in: they are likely a bend that the joins cannot follow.
    """
    at, values, rest = fitted.outliers, fitted.residuals, fitted.used
    if len(at) and not (at[2:] - at[:-2] == 2).any():
        values = np.delete(fitted.without(at)[0] * _errors(rest), at)
        rest = rest.take(np.delete(np.arange(rest.rows), at))
    if squares(values / _errors(rest)) <= fitted._rounding:
        return False
    levels = rest.levels
    scores = np.divide(*levels.pooled(values, rest.y_err)[:2])
    if levels.repeats:
        pure, dof = rest.pure_error, np.array(fitted.model.dof)
        if lack_of_fit(pure + scores @ scores, dof, pure, levels)[1] < structure.RISK:
            return True
    return float(drift(scores)) > two_sided(2 * structure.RISK)


def _errors(sample: Sample) -> Floats:
    return np.ones(sample.rows) if sample.y_err is None else sample.y_err
