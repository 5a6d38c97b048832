"""One variant's fits, with the sums that metrics and criteria are computed from."""

from collections.abc import Callable, Mapping
from dataclasses import field, replace
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import BLOCK, EPS, Floats, Ints, squares
from polyfit_cli.core.bins import Misses, each_chosen, is_long
from polyfit_cli.core.design import Design
from polyfit_cli.core.fits import Fits
from polyfit_cli.core.record import record
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.core.sample import Sample
from polyfit_cli.core.status import Status
from polyfit_cli.data.dataset import Dataset
lazy from polyfit_cli.model.scale import Scale

ROUNDING = 8 * EPS  # residuals below this share of y are indistinguishable from an exact fit
BINNED_CURVES = 200  # the bounds for more would take too much memory


@record
class Scores:
    """Arrays are (draws, orders, lambdas), and each is computed when it is first asked for."""

    design: Design
    fits: Fits
    optimum: Fits  # the objective's, which is `fits` for the solver `direct`
    dataset: Dataset
    holdouts: Mapping[str, Reduced]
    folds: Callable[[], Ints]  # the fold of each point
    refit: Callable[[Design], Fits]  # the same objective and solver, on other points
    modelled: bool  # the sample's weights or correlation come from an estimated noise pattern
    _known: dict[object, Floats] = field(default_factory=dict, init=False)

    def once(self, compute: Callable[[Scores], Floats]) -> Floats:
        """Keep a costly score, which both the selection and metrics.csv ask for."""
        if compute not in self._known:
            self._known[compute] = compute(self)
        return self._known[compute]

    @property
    def unmodelled(self) -> Scores:
        """Of the points as they were given. Cross-validation cannot use a noise pattern, because
        that was estimated from every point.
        """
        return self._unmodelled if self.modelled else self

    @cached_property
    def _unmodelled(self) -> Scores:
        design = self.design.on(Sample(self.design.sample.x, self.design.sample.y))
        plain = design.ridge if self.optimum is self.design.ridge else self.refit(design)
        return replace(self, design=design, fits=plain, optimum=plain, modelled=False)

    @property
    def r2(self) -> Floats:
        rss = self.unweighted_rss if self.modelled else self.fits.rss
        return r_squared(rss, self.unmodelled.design.reduced, self.has_constant)

    @property
    def rows(self) -> int:
        """The number of points, with exact copies counted once if their error is shared."""
        return self.design.reduced.rows

    @property
    def has_constant(self) -> bool:
        return not self.design.basis.space.through_origin

    def at_optimum(self, values: Floats) -> Floats:
        """Blank a quantity of the optimum where an iterative solver ended somewhere else."""
        if self.fits is self.optimum:
            return values
        return np.where(self.fits.status <= Status.min_norm, values, np.nan)

    def holdout_rmse(self, name: str) -> Floats:
        points = self.holdouts[name]
        return np.sqrt(self.rss_on(points, self.fits) / points.rows)

    def rss_on(self, points: Reduced, fits: Fits) -> Floats:
        rss = np.empty(self.design.shape)
        for place, curves in fits.curves:
            rss[place] = points.rss(curves)
        return rss

    def rmse(self, weighted_rss: Floats) -> Floats:
        """The root of a weighted mean of squares, which is in the units of y."""
        y_err = self.design.sample.y_err
        return np.sqrt(weighted_rss / (self.rows if y_err is None else squares(1 / y_err)))

    @property
    def null_rss(self) -> Floats:
        """What the constant leaves; through the origin, all of y."""
        return self.design.reduced.tail[:, int(self.has_constant), None, None]

    @property
    def rounding_rss(self) -> Floats:
        return rounding_rss(self.design.reduced.tail)[:, None, None]

    @property
    def floored_rss(self) -> Floats:
        """So that exact data gets its lowest exact order, not the one that rounding favours."""
        return np.maximum(self.fits.rss, self.rounding_rss)

    @property
    def unweighted_rss(self) -> Floats:
        return self.fits.rss if self.design.sample.is_plain else self._residual_sizes[0]

    @property
    def largest_residual(self) -> Floats:
        return self._residual_sizes[1]

    @property
    def in_bins(self) -> Sample | None:
        return in_bins(self.dataset, self.design.sample)

    @cached_property
    def _residual_sizes(self) -> tuple[Floats, Floats]:
        """The sum of squares of weighted points' residuals, and the largest in y's own units."""
        sample, basis, shape = self.design.sample, self.design.basis, self.design.shape
        curves = self.fits.leading(shape[0])[1].reshape(shape[0], -1, basis.size)
        transform, chosen = self.dataset.labels.y_transform, None
        if not transform and curves.shape[1] <= BINNED_CURVES and (ordered := self.in_bins):
            sample, chosen = ordered, Misses.of(ordered, basis.space, curves[0]).may_hold_largest

        def of_block(rows: slice) -> tuple[Floats, Floats]:
            y = sample.y[:, None, rows]
            misfit = curves @ basis.space.matrix(sample.x[:, rows], basis.size)
            misfit -= y
            errors = Scale("y", transform).errors(y, y + misfit) if transform else misfit
            return squares(misfit), np.maximum(errors.max(axis=-1), -errors.min(axis=-1))

        total, largest = np.zeros((2, *curves.shape[:2]))
        block = min(BLOCK, max(64, 2**16 // total.size))
        for more, sizes in each_chosen(of_block, sample, chosen, block, basis.size):
            total, largest = total + more, np.maximum(largest, sizes)
        return total.reshape(shape), np.abs(largest).reshape(shape)


def in_bins(dataset: Dataset, sample: Sample) -> Sample | None:
    """The points in order of x, if they are a long file's, which its checks sort anyway."""
    is_worth_it = dataset.source and is_long(sample) and sample.is_plain
    return sample.ascending.sample if is_worth_it else None


def rounding_rss(tail: Floats) -> Floats:
    """For each draw, the residual sum of squares that rounding alone could leave."""
    return ROUNDING**2 * tail[:, 0] + 1e-300


def r_squared(rss: Floats, reduced: Reduced, has_constant: bool) -> Floats:
    """For sums of squares of shape (draws, orders, lambdas). It is undefined for a constant y."""
    null_rss = reduced.tail[:, int(has_constant), None, None]
    return np.where(
        null_rss > rounding_rss(reduced.tail)[:, None, None], 1 - rss / null_rss, np.nan
    )
