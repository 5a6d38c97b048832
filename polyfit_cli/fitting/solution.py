"""One candidate's fit to one set of points, and the model and diagnostics that follow from it."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from polyfit_cli.core.arrays import EXACT, Floats, squares
from polyfit_cli.core.design import Design
from polyfit_cli.core.least_squares import LeastSquares, std_errors
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.record import record
from polyfit_cli.core.reduce.refinement import worthwhile
from polyfit_cli.core.reduce.triangle import Reduced, reduce
from polyfit_cli.core.ridge.estimate import Estimate, estimate, estimate_about, residual_sd
from polyfit_cli.core.sample import Sample
from polyfit_cli.core.status import Status
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.errors import PolyfitError
from polyfit_cli.fitting.axes import Candidate
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.fitting.objectives.robust import mean_variance
from polyfit_cli.fitting.options import Options
from polyfit_cli.fitting.scores import r_squared
from polyfit_cli.fitting.stated_noise import errors_along_x, is_understated
from polyfit_cli.fitting.threads import steady_arithmetic
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.noise import Noise, Pattern
lazy from polyfit_cli.core.feet import Feet, feet_on
lazy from polyfit_cli.core.monotone import is_monotone
lazy from polyfit_cli.fitting.constrained import Constrained
lazy from polyfit_cli.fitting.diagnostics import Diagnostics, diagnose
lazy from polyfit_cli.fitting.residuals import Residuals, residuals_of

if TYPE_CHECKING:
    from polyfit_cli.fitting.automatic.decisions import Decisions


@record
class Solution:
    dataset: Dataset
    options: Options
    reduced: Reduced
    candidate: Candidate
    status: int
    gap: float
    weights: Floats  # empty for a plain fit, which never passes through them
    chebyshev: Floats  # the same curve, with digits that weights of powers of x may have lost
    decisions: Decisions | None

    @cached_property
    def design(self) -> Design:
        """Of this one order and lambda."""
        at = self.candidate
        orders, lambdas = slice(at.order, at.order + 1), slice(at.lambda_, at.lambda_ + 1)
        return self.options.design(self.dataset, self.reduced, at.basis, orders, lambdas)

    @cached_property
    @np.errstate(all="ignore")
    def feet(self) -> Feet | None:
        """Where the points are taken to be on the curve, if x has errors."""
        if self.dataset.sample.x_err is None:
            return None
        return feet_on(self.dataset.sample, self.options.space(self.dataset), self._series)

    @property
    def _series(self) -> Floats:
        return self.chebyshev[: self.options.sizes[self.candidate.order]]

    @property
    def _is_constrained(self) -> bool:
        """Whether `monotone` has moved the curve."""
        if not self.options.monotone:
            return False
        free = self.design.ridge.leading(1)[1][0, 0, 0, : len(self._series)]
        return self.status != Status.optimal or not is_monotone(free, self.design.basis.space)

    @property
    def shortfall(self) -> tuple[int, float]:
        """How far it is from optimal, as a key to sort by."""
        if self.status > Status.min_norm:
            return Status.stopped_early, self.gap
        if self.design.ridge.undetermined[0, 0]:
            # Many curves fit equally well, and any but the shortest is an accident of the solver.
            return Status.min_norm, float(self.status == Status.optimal)
        return self.status, 0.0

    @cached_property
    def least_squares(self) -> LeastSquares | None:
        """None unless this is the one optimum of plain least squares, by the solver `direct`."""
        options, at, sample = self.options, self.candidate, self.dataset.sample
        size = int(options.sizes[at.order])
        # Measured points are `inaccurate` only once refining has failed. Drawn ones may yet gain.
        may_gain = self.status == Status.inaccurate and not self.dataset.source
        if (
            not (self.status == Status.optimal or may_gain)
            or options.lambda_[at.lambda_]
            or size > self.reduced.rank
            or sample.x_err is not None
            or not self._is_closed_form
            or self._is_constrained
        ):
            return None
        refines = not sample.correlation and (
            worthwhile(self.reduced, size) or self.design.ridge.status.item() == Status.inaccurate
        )
        return LeastSquares(sample, options.space(self.dataset), self.reduced, size, refines)

    @property
    def _is_closed_form(self) -> bool:
        objective = OBJECTIVES[self.options.objective[self.candidate.objective]]
        return objective.closed_form and self.options.solver[self.candidate.solver].direct

    @cached_property
    @np.errstate(all="ignore")
    def estimate(self) -> Estimate:
        """The curve and its uncertainty. Refining least squares costs a pass over the points."""
        exact = self.least_squares
        return exact.estimate(self.dataset.sigma) if exact else self.rough_estimate()

    def rough_estimate(self) -> Estimate:
        """Its curve is as good, but its coefficients of x may have lost digits."""
        sample, sigma = self.dataset.sample, self.dataset.sigma
        if feet := self.feet:
            unit = self._unit_estimate(feet)
            return estimate_about(unit, sample.rows, sigma, self._series, feet.chi2)
        if self._is_constrained:
            unit, rss = estimate(self.design.ridge, 1.0), self.reduced.rss(self._series[None, None])
            return estimate_about(unit, sample.rows, sigma, self._series, rss.item())
        if self._is_closed_form:
            return estimate(self.design.ridge, self.dataset.sigma)
        objective = OBJECTIVES[self.options.objective[self.candidate.objective]]
        return objective.estimate(self.design, self.dataset.sigma, self.weights)

    def _unit_estimate(self, feet: Feet) -> Estimate:
        """The covariance of least squares on the tangents at the feet, for unit noise."""
        tangents, size = feet.tangent_fit, len(feet.chebyshev)
        if tangents.rank < size:
            return estimate(self.design.on(feet.tangent_points).ridge, 1.0)
        curve = Curve(feet.space, feet.chebyshev, tangents.r_inverse[0].T)
        return Estimate(curve, np.zeros(0), std_errors(curve), feet.chi2, float(size), 1.0)

    @cached_property
    def model(self) -> FittedCurve:
        return self._model(refined=True)

    @property
    def rough_model(self) -> FittedCurve:
        return self._model(refined=False)

    def _model(self, *, refined: bool) -> FittedCurve:
        dataset, options, at = self.dataset, self.options, self.candidate
        sample, account = dataset.sample, self.decisions.account if self.decisions else None
        with steady_arithmetic(options, sample.rows):
            found = self.estimate if refined else self.rough_estimate()
            noise = self.noise(found)
            rss: Floats = np.full((1, 1, 1), found.rss)
            plain_rss = rss
            reduced = self.reduced
            if not sample.is_plain:
                misses = found.curve(sample.x[0])
                plain_rss = squares(np.subtract(misses, sample.y[0], out=misses))
            if noise.pattern.kind != "constant":  # R squared is of the points as they were given
                rss, reduced = plain_rss, reduce(Sample(sample.x, sample.y), found.curve.space, 1)
            if OBJECTIVES[options.objective[at.objective]].resistant:
                rss = reduced.rss(found.curve.chebyshev[None, None, None])
                plain_rss = np.array(found.rss * mean_variance(sample))
            r2 = r_squared(rss, reduced, not options.through_origin)
            scatter = residual_sd(plain_rss, np.array(found.dof), sample.rows)
            rivals = (
                account.rivals
                if account and options.automatic and account.size == len(found.curve.chebyshev)
                else np.zeros((0, 0))
            )
        return FittedCurve(
            order=options.order[at.order],
            lambda_=options.lambda_[at.lambda_],
            coefficients=found.coefficients,
            std_errors=found.std_errors,
            residual_sd=scatter.item(),
            r2=r2.item(),
            status=Status(self.status).name,
            curve=found.curve,
            rivals=rivals,
            x_range=dataset.x_range,
            rows=sample.rows,
            dropped=len(self.decisions.dropped) if self.decisions else 0,
            dof=found.dof,
            noise=noise,
            basis=options.basis[at.basis],
            intercept=options.intercept,
            objective=options.objective[at.objective],
            solver=options.solver[at.solver].label,
            # A formula for y_err leaves out what x_err adds to a reading's noise.
            labels=dataset.labels._replace(y_err_formula=None) if self.feet else dataset.labels,
        )

    @cached_property
    def saved_model(self) -> FittedCurve:
        """With its largest residual, which takes a pass over the points."""
        if self.dataset.source:
            residuals = self.residuals
            largest = residuals.error(residuals.worst_used)
        else:
            sample = self.dataset.sample
            with np.errstate(all="ignore"):
                largest = np.abs(sample.y[0] - self.model.curve(sample.x[0])).max()
        return replace(self.model, max_residual=abs(float(largest)))

    def noise(self, found: Estimate) -> Noise:
        sample, known = self.dataset.sample, self.dataset.sigma is not None
        if self.feet:
            sample = Sample(sample.x, sample.y, self.feet.errors)
        pattern, freedom = Pattern(), sample.rows - found.dof
        if self.decisions:
            pattern = self.decisions.account.pattern
            freedom = self.decisions.account.freedom(found.dof)
        weighted = sample.y_err is not None and pattern.kind == "constant"
        seen = float(residual_sd(np.array(found.rss), np.array(found.dof), sample.rows))
        understated = known and _is_understated(found, freedom, self.reduced)
        stated = errors_along_x(sample) if weighted else None
        return Noise(
            found.noise, known, freedom, pattern, weighted, stated, seen if understated else 0.0
        )

    @cached_property
    def residuals(self) -> Residuals:
        source = self.dataset.source
        if source and source.unchanged and not source.unchanged():
            raise PolyfitError(
                "`x` or `y` was changed after the fit, so its residuals are lost. Fit a copy."
            )
        with steady_arithmetic(self.options, self.dataset.sample.rows):
            dataset, design, random = self.dataset, self.design, self.options.random_starts
            if not self.feet:
                found = residuals_of(dataset, self.decisions, design, self.model, random)
                fitted = Constrained.of(found.fitted) if self._is_constrained else found.fitted
                return replace(found, fitted=fitted)
            sample = self.feet.equivalent(
                dataset.sample.y[0] - self.model.curve(dataset.sample.x[0])
            )
            same = replace(dataset, sample=sample)
            found = residuals_of(same, self.decisions, design.on(sample), self.model, random)
            return found if self.decisions else replace(found, given=dataset)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        with steady_arithmetic(self.options, self.dataset.sample.rows):
            if not self.feet:
                return diagnose(self.residuals, self.reduced, self.options)
            # Residuals at the measured x would show structure, as they share its error.
            given, curve = (
                self.decisions.given if self.decisions else self.dataset,
                self.model.polynomial,
            )
            slid = feet_on(given.sample, curve.space, curve.chebyshev).tangent_points
            design, random = self.design.on(slid), self.options.random_starts
            if design.reduced.rank < len(curve.chebyshev):  # it has run away to the vertical
                return Diagnostics(self.feet.chi2, "", [])
            residuals = residuals_of(replace(given, sample=slid), None, design, self.model, random)
            space = replace(curve.space, low=float(slid.x.min()), high=float(slid.x.max()))
            return diagnose(residuals, reduce(slid, space, len(curve.chebyshev)), self.options)


def _is_understated(found: Estimate, freedom: float, reduced: Reduced) -> bool:
    """Whether chi2 rejects the stated noise as too small."""
    if not found.rss > EXACT**2 * reduced.tail[0, 0]:
        return False
    return is_understated(np.divide(found.rss, found.noise**2), freedom)
