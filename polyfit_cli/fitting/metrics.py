"""The numbers that describe a fit, each under its column's name in metrics.csv."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.ridge.estimate import residual_sd
from polyfit_cli.fitting.criteria import CRITERIA
from polyfit_cli.fitting.objectives.robust import RobustFits, mean_variance
from polyfit_cli.fitting.patterns import lack_of_fit
from polyfit_cli.fitting.scores import Scores


class Metric(NamedTuple):
    meaning: str  # for the manual
    compute: Callable[[Scores], Floats]


def _lack_of_fit(scores: Scores) -> Floats:
    """F and its p, stacked. The test takes the points as independent."""
    own = scores.unmodelled if scores.design.sample.correlation else scores
    ordered, ridge = own.design.sample.ascending.sample, own.design.ridge
    if own.optimum is not ridge:
        return np.full((2, *ridge.shape), np.nan)
    test = lack_of_fit(ridge.rss, ridge.dof, ordered.pure_error, ordered.levels)
    return scores.at_optimum(np.array(test))


def _residual_sd(scores: Scores) -> Floats:
    sample, fits = scores.design.sample, scores.fits
    robust = isinstance(fits, RobustFits)
    rss = _chi2(scores) * mean_variance(sample) if robust else scores.unweighted_rss
    return residual_sd(rss, scores.optimum.dof, sample.rows)


def _chi2(scores: Scores) -> Floats:
    return scores.fits.noise_rss if isinstance(scores.fits, RobustFits) else scores.fits.rss


_OWN = {
    "status": Metric(
        "How the fit ended. Over repeats, the worst.", lambda s: s.fits.status.astype(np.float64)
    ),
    "train_rmse": Metric(
        "Root mean square error on the fitted points, in the units of y.",
        lambda s: np.sqrt(s.unweighted_rss / s.design.sample.rows),
    ),
    "test_rmse": Metric(
        "The same on the test points, which never steer a selection.",
        lambda s: s.holdout_rmse("test"),
    ),
    "true_rmse": Metric(
        "The distance from the noise-free curve, at the test x (drawn data).",
        lambda s: s.holdout_rmse("true"),
    ),
    "dof": Metric(
        "The effective number of weights: the trace of the hat matrix. Only at the optimum.",
        lambda s: s.fits.dof,
    ),
    "weight_norm": Metric(
        "The length of the weights, in the spec's basis.", lambda s: s.fits.weight_norm
    ),
    "condition": Metric(
        "The condition number of X'X + lambda I.", lambda s: s.design.ridge.condition
    ),
    "loss": Metric("E(w).", lambda s: s.fits.loss),
    "gap": Metric("(E(w) - E\\*) / (E(0) - E\\*), with E\\* the least loss.", lambda s: s.fits.gap),
    "iterations": Metric("Accepted moves of an iterative solver.", lambda s: s.fits.iterations),
    "nonzero": Metric(
        "The number of weights that are not exactly 0 (lasso).",
        lambda s: np.where(np.isnan(s.fits.rss), np.nan, np.count_nonzero(s.fits.weights, axis=-1)),
    ),
    "r2": Metric(
        "R squared, weighted by any `y_err`; uncentred through the origin (file).",
        lambda s: s.r2,
    ),
    "residual_sd": Metric(
        "The root of the squared residuals over rows - dof, in the units of y (file).",
        _residual_sd,
    ),
    "max_residual": Metric(
        "The largest miss of a point that is used, in y's own units even under a transform (file).",
        lambda s: s.largest_residual,
    ),
    "lack_of_fit_f": Metric(
        "The misses of the means at each x against the scatter about them (file, where x repeats).",
        lambda s: s.once(_lack_of_fit)[0],
    ),
    "lack_of_fit_p": Metric(
        "The chance of so large an F, if the order is right and the rows are independent.",
        lambda s: s.once(_lack_of_fit)[1],
    ),
    "chi2": Metric(
        "The sum of squared residuals, each over its `y_err` (file, with `y_err`).",
        _chi2,
    ),
}


def metrics() -> dict[str, Metric]:
    """Those above, and each criterion's score."""
    errors = {
        criterion.error_column: Metric(
            f"The standard error of `{criterion.column}`. `one_se` adds it.",
            criterion.standard_error,
        )
        for criterion in CRITERIA.values()
        if criterion.standard_error
    }
    return (
        _OWN
        | {
            criterion.column: Metric(
                criterion.meaning, partial(Scores.once, compute=criterion.compute)
            )
            for criterion in CRITERIA.values()
        }
        | errors
    )
