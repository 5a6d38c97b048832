"""The marginal likelihood of ridge read as a prior (MacKay, "Bayesian interpolation", 1992)."""

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.ridge.filter_factors import Filtered
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.criteria.criterion import Criterion, Situation
from polyfit_cli.fitting.scores import Scores


def log_evidence(scores: Scores) -> Floats:
    """ln N(y; 0, sigma^2 (I + XX' / lambda)), for the prior w ~ N(0, sigma^2 / lambda).

    An unknown sigma takes the value that makes this largest.
    """
    ridge, y_err, n = scores.design.ridge, scores.design.sample.y_err, scores.rows
    twice_loss = np.maximum(2 * ridge.loss, scores.rounding_rss)
    log_volume = ridge.gather(Filtered.log_volume)
    if ridge.basis.free_intercept:  # it has a flat prior, and integrating it out uses up one point
        log_volume += np.log(ridge.reduced.r[:, :1, :1] ** 2)
        n -= 1
    sigma = scores.dataset.sigma
    variance = twice_loss / n if sigma is None else sigma**2
    value = -(n * np.log(2 * np.pi * variance) + log_volume + twice_loss / variance) / 2
    if y_err is not None:
        value -= np.log(y_err).sum()
    if correlation := scores.design.sample.correlation:
        value -= correlation.log_determinant(scores.design.sample.x[0]) / 2
    return scores.at_optimum(np.where(ridge.lambdas > 0, value, np.nan))


def _needs_prior_and_noise(situation: Situation) -> None:
    if not any(situation.lambdas):
        problem = "evidence needs a prior, and lambda 0 is none. Set `lambda` above 0."
        raise KeyFault("select", problem)
    if 0 in situation.sigmas:
        raise KeyFault("select", "evidence needs noise. Set `sigma` above 0.")


EVIDENCE = Criterion(
    "evidence",
    "log_evidence",
    "Log marginal likelihood, with `select: evidence`. Higher is better.",
    "the highest log evidence",
    log_evidence,
    higher_is_better=True,
    closed_form=True,
    uses_sigma=True,
    check=_needs_prior_and_noise,
)
