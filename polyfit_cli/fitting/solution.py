"""One candidate's fit to one set of points, and the model and diagnostics that follow from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats, squares
from polyfit_cli.core.design import Design
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.core.ridge.estimate import Estimate, estimate, residual_sd
from polyfit_cli.core.status import Status
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.errors import PolyfitError
from polyfit_cli.fitting.axes import Candidate
from polyfit_cli.fitting.diagnostics import Diagnostics, diagnose
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.fitting.options import Options
from polyfit_cli.fitting.scores import r_squared
from polyfit_cli.fitting.threads import steady_arithmetic
from polyfit_cli.model.fitted import FittedCurve


@dataclass(frozen=True)
class Solution:
    dataset: Dataset
    options: Options
    reduced: Reduced
    candidate: Candidate
    status: int
    gap: float
    weights: Floats

    @cached_property
    def design(self) -> Design:
        """Of this one order and lambda."""
        at = self.candidate
        orders, lambdas = slice(at.order, at.order + 1), slice(at.lambda_, at.lambda_ + 1)
        return self.options.design(self.dataset, self.reduced, at.basis, orders, lambdas)

    @property
    def shortfall(self) -> tuple[int, float]:
        """How far it is from optimal, as a key to sort by."""
        if self.status > Status.min_norm:
            return Status.stopped_early, self.gap
        if self.design.ridge.undetermined[0, 0]:
            # Many curves fit equally well, and any but the shortest is an accident of the solver.
            return Status.min_norm, float(self.status == Status.optimal)
        return self.status, 0.0

    def estimate(self, *, refined: bool) -> Estimate:
        """The curve and its uncertainty. Refining costs a pass over the points."""
        objective = OBJECTIVES[self.options.objective[self.candidate.objective]]
        if not (objective.closed_form and self.options.solver[self.candidate.solver].direct):
            return objective.estimate(self.design, self.dataset.sigma, self.weights)
        points = self.dataset.sample if refined and self.status == Status.optimal else None
        return estimate(self.design.ridge, self.dataset.sigma, None, points)

    @cached_property
    def model(self) -> FittedCurve:
        dataset, options, at = self.dataset, self.options, self.candidate
        sample = dataset.sample
        with steady_arithmetic(options, sample.rows):
            found = self.estimate(refined=True)
            rss = np.full((1, 1, 1), found.rss)
            r2 = r_squared(rss, self.reduced, not options.through_origin)
            if sample.y_err is not None:
                rss = squares(sample.y[0] - found.curve(sample.x[0]))
            scatter = residual_sd(rss, np.array(found.dof), sample.rows)
        return FittedCurve(
            order=options.order[at.order],
            lambda_=options.lambda_[at.lambda_],
            coefficients=found.coefficients,
            std_errors=found.std_errors,
            residual_sd=scatter.item(),
            r2=r2.item(),
            status=Status(self.status).name,
            curve=found.curve,
            x_range=dataset.x_range,
            rows=sample.rows,
            dof=found.dof,
            sigma=found.noise,
            sigma_known=dataset.sigma is not None,
            weighted=sample.y_err is not None,
            basis=options.basis[at.basis],
            intercept=options.intercept,
            solver=options.solver[at.solver].label,
            labels=dataset.labels,
        )

    @cached_property
    def diagnostics(self) -> Diagnostics:
        source = self.dataset.source
        if source and source.unchanged and not source.unchanged():
            raise PolyfitError(
                "`x` or `y` was changed after the fit, so its residuals are lost. Fit a copy."
            )
        with steady_arithmetic(self.options, self.dataset.sample.rows):
            return diagnose(self.dataset, self.design.ridge, self.model)
