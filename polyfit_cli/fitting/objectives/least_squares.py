"""Least squares, which is ridge regression (Hoerl and Kennard, 1970) where lambda is above 0."""

from polyfit_cli.core.ridge.estimate import estimate
from polyfit_cli.fitting.objectives.objective import Objective

LEAST_SQUARES = Objective(
    name="least-squares",
    summary="The sum of squared residuals. With lambda above 0 it is ridge.",
    misfit="1/2 sum_i {r}^2",
    penalty="1/2 lambda sum_({j}) w_j^2",
    optimum=lambda design: design.ridge,
    estimate=lambda design, sigma, weights: estimate(design.ridge, sigma, weights),
    closed_form=True,
)
