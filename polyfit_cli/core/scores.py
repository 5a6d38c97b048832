"""The numbers that describe a grid of fits. Each is named after its column in metrics.csv."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core import criteria
from polyfit_cli.core.arrays import EPS, Floats, Ints, blocks, squares
from polyfit_cli.core.fits import Solved
from polyfit_cli.core.reduce.triangle import Reduced, reduce
from polyfit_cli.core.ridge.filter_factors import Filtered
from polyfit_cli.core.ridge.leverage import leave_one_out
from polyfit_cli.core.ridge.optimum import Optimum
from polyfit_cli.core.sample import BLOCK, Sample
from polyfit_cli.core.selection import as_cost, choose
from polyfit_cli.core.status import Status

ROUNDING = 8 * EPS  # residuals below this share of y are indistinguishable from an exact fit


@dataclass(frozen=True)
class Scores:
    """Arrays of shape (draws, orders, lambdas), each computed when it is first asked for."""

    sample: Sample
    optimum: Optimum
    fit: Solved | Optimum
    holdouts: Mapping[str, Reduced]  # validation, test and true, for drawn data
    folds: Callable[[], Ints]  # the fold of each point
    refit: Callable[[Sample, Optimum], Solved | Optimum]  # the same solver, on other points
    sigma: float | None

    def column(self, name: str) -> Floats:
        values: Floats = getattr(self, name)
        return values

    def best(self, name: str) -> Ints:
        """Each draw's best cell by the named score. A single cell needs no score to win."""
        status = self.fit.status
        if status[0].size == 1:
            return np.where(status.ravel() == Status.diverged, -1, 0)
        score = as_cost(name, self.column(name))
        if name.endswith("_rmse"):
            score = np.maximum(score, self._rmse(100 * self._rounding_rss))
        trusted = self.optimum.status != Status.inaccurate
        return choose(score, trusted, self.optimum.sizes, self.optimum.lambdas)

    @property
    def status(self) -> Ints:
        return self.fit.status

    @property
    def gap(self) -> Floats:
        return self.fit.gap

    @property
    def iterations(self) -> Floats:
        return self.fit.iterations

    @property
    def loss(self) -> Floats:
        return (self.fit.rss + self.fit.penalty) / 2

    @property
    def weight_norm(self) -> Floats:
        return self.fit.weight_norm

    @property
    def condition(self) -> Floats:
        return self.optimum.condition

    @property
    def dof(self) -> Floats:
        return self._at_optimum(self.optimum.dof)

    @property
    def train_rmse(self) -> Floats:
        return np.sqrt(self._plain_rss / self.sample.rows)

    @cached_property
    def validation_rmse(self) -> Floats:
        return self._holdout_rmse("validation")

    @property
    def test_rmse(self) -> Floats:
        return self._holdout_rmse("test")

    @property
    def true_rmse(self) -> Floats:
        return self._holdout_rmse("true")

    @cached_property
    def loo_rmse(self) -> Floats:
        return self._at_optimum(self._rmse(leave_one_out(self.sample, self.optimum)))

    @cached_property
    def kfold_rmse(self) -> Floats:
        whole, folds = self.optimum, self.folds()
        space, size = whole.basis.space, whole.basis.size
        total = np.zeros(whole.shape)
        for fold in range(int(folds.max()) + 1):
            train, held = self.sample.take(folds != fold), self.sample.take(folds == fold)
            part = Optimum(reduce(train, space, size), whole.basis, whole.sizes, whole.lambdas)
            total += self._rss_on(reduce(held, space, size), self.refit(train, part))
            total[:, part.undetermined] = np.nan
        return self._rmse(total)

    @cached_property
    def mdl(self) -> Floats:
        constant = not self.optimum.basis.space.through_origin
        null_rss = np.maximum(self._null_rss, self._rounding_rss)
        n = self.sample.rows
        return criteria.mdl(self._floored_rss, self.optimum.dof, null_rss, n, constant)

    @property
    def aicc(self) -> Floats:
        return criteria.aicc(self._floored_rss, self.optimum.dof, self.sample.rows)

    @property
    def bic(self) -> Floats:
        return criteria.bic(self._floored_rss, self.optimum.dof, self.sample.rows)

    @cached_property
    def log_evidence(self) -> Floats:
        best, free = self.optimum, self.optimum.basis.free_intercept
        twice_loss = np.maximum(best.rss + best.penalty, self._rounding_rss)
        # A free intercept has a flat prior. Integrating it out uses up one point.
        volume = best.gather(Filtered.log_volume) + free * np.log(best.reduced.r[:, :1, :1] ** 2)
        value = criteria.log_evidence(twice_loss, volume, self.sample.rows - free, self.sigma)
        if self.sample.y_err is not None:
            value -= np.log(self.sample.y_err).sum()
        return self._at_optimum(np.where(best.lambdas > 0, value, np.nan))

    @property
    def r2(self) -> Floats:
        varies = self._null_rss > self._rounding_rss
        return np.where(varies, 1 - self.fit.rss / self._null_rss, np.nan)

    @property
    def residual_sd(self) -> Floats:
        return criteria.residual_sd(self._plain_rss, self.optimum.dof, self.sample.rows)

    @property
    def max_residual(self) -> Floats:
        return self._residual_sizes[1]

    @property
    def chi2(self) -> Floats:
        return self.fit.rss

    def _at_optimum(self, values: Floats) -> Floats:
        """Blank a closed-form quantity where an iterative solver ended somewhere else."""
        if self.fit is self.optimum:
            return values
        return np.where(self.fit.status <= Status.min_norm, values, np.nan)

    def _holdout_rmse(self, name: str) -> Floats:
        points = self.holdouts[name]
        return np.sqrt(self._rss_on(points, self.fit) / points.rows)

    def _rss_on(self, points: Reduced, fit: Solved | Optimum) -> Floats:
        rss = np.empty(self.optimum.shape)
        for place, curves in fit.curves:
            rss[place] = points.rss(curves)
        return rss

    def _rmse(self, weighted_rss: Floats) -> Floats:
        """The root of a weighted mean of squares, which is in the units of y."""
        y_err = self.sample.y_err
        return np.sqrt(weighted_rss / (self.sample.rows if y_err is None else squares(1 / y_err)))

    @property
    def _null_rss(self) -> Floats:
        constant = not self.optimum.basis.space.through_origin
        return self.optimum.reduced.tail[:, int(constant), None, None]

    @property
    def _rounding_rss(self) -> Floats:
        return ROUNDING**2 * self.optimum.reduced.tail[:, 0, None, None] + 1e-300

    @property
    def _floored_rss(self) -> Floats:
        """So that exact data gets its lowest exact order, not the one that rounding favours."""
        return np.maximum(self.fit.rss, self._rounding_rss)

    @property
    def _plain_rss(self) -> Floats:
        return self.fit.rss if self.sample.y_err is None else self._residual_sizes[0]

    @cached_property
    def _residual_sizes(self) -> tuple[Floats, Floats]:
        """The sum of squares and the largest of the residuals, in the units of y."""
        basis, shape = self.optimum.basis, self.optimum.shape
        curves = self.fit.leading(shape[0])[1].reshape(shape[0], -1, basis.size)
        total, largest = np.zeros((2, *curves.shape[:2]))
        for rows in blocks(self.sample.rows, min(BLOCK, max(64, 2**16 // total.size))):
            misfit = curves @ basis.space.matrix(self.sample.x[:, rows], basis.size)
            misfit -= self.sample.y[:, None, rows]
            total += squares(misfit)
            np.maximum(largest, np.abs(misfit, out=misfit).max(axis=-1), out=largest)
        return total.reshape(shape), largest.reshape(shape)
