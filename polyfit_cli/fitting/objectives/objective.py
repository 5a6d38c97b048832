"""What there is to know of an objective."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.design import Design
from polyfit_cli.core.fits import Fits
from polyfit_cli.core.ridge.estimate import Estimate, estimate, noise_level
from polyfit_cli.core.solvers.problem import Problem

# From a design of one fit, any stated noise, and the weights that were found.
Estimator = Callable[[Design, float | None, Floats], Estimate]


def without_uncertainty(design: Design, sigma: float | None, weights: Floats) -> Estimate:
    """The curve of these weights, for an objective that has no formula for their covariance."""
    found, dof = estimate(design.ridge, sigma, weights), np.count_nonzero(weights)
    return found._replace(
        curve=replace(found.curve, covariance_factor=np.nan * found.curve.covariance_factor),
        std_errors=np.nan * found.std_errors,
        dof=float(dof),
        noise=float(noise_level(sigma, np.array(found.rss), np.array(dof), design.sample.rows)),
    )


class Objective(NamedTuple):
    name: str
    summary: str
    misfit: str  # the formula of E's first term, with {r} for a residual
    optimum: Callable[[Design], Fits]  # the solver `direct`; its status says if it is optimal
    penalty: str = ""  # the formula that lambda multiplies, with {j} for the weights' range
    estimate: Estimator = without_uncertainty
    problem: type[Problem] = Problem  # what other solvers are given, for one order
    columns: tuple[str, ...] = ()  # that it adds to metrics.csv
    resistant: bool = False  # it gives outliers no weight, and its estimate's rss leaves them out
    closed_form: bool = False  # its optimum is ridge's, with leave-one-out and the evidence
