"""Errors on points that the fit has not seen (Stone, 1974)."""

import numpy as np

from polyfit_cli.core.arrays import Floats, squares
from polyfit_cli.core.ridge.leverage import leave_one_out
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.criteria.criterion import Criterion, Situation
from polyfit_cli.fitting.scores import Scores
lazy from polyfit_cli.core.ridge.binned import press


def validation_rmse(scores: Scores) -> Floats:
    return scores.holdout_rmse("validation")


def validation_se(scores: Scores) -> Floats:
    points, space = scores.dataset.holdouts["validation"], scores.design.basis.space
    sums = np.zeros((2, *scores.design.shape))
    for place, curves in scores.fits.curves:
        for t, y in points.systems(space, curves.shape[-1], 1 + 2**18 // curves[..., 0].size):
            squared = np.square(curves @ t - y[:, None])
            sums[0][place] += squared.sum(axis=-1)
            sums[1][place] += squares(squared)
    return _standard_error(sums, points.rows)


def loo_rmse(scores: Scores) -> Floats:
    plain = scores.unmodelled
    design = plain.design
    if plain.optimum is not design.ridge:
        return np.full(design.shape, np.nan)
    points = plain.in_bins
    total = press(points, design.ridge) if points else leave_one_out(design.sample, design.ridge)
    return scores.at_optimum(plain.rmse(total))


def loo_se(scores: Scores) -> Floats:
    plain = scores.unmodelled
    sums = np.array([leave_one_out(plain.design.sample, plain.design.ridge, k) for k in (1, 2)])
    units = plain.rmse(np.array(float(plain.rows)))  # 1, unless there are weights
    return scores.at_optimum(units * _standard_error(sums, plain.rows))


def kfold_rmse(scores: Scores) -> Floats:
    return np.asarray(scores.once(_kfold)[0])


def kfold_se(scores: Scores) -> Floats:
    return np.asarray(scores.once(_kfold)[1])


def _kfold(scores: Scores) -> Floats:
    """The error, and its standard error from how the folds differ."""
    scores = scores.unmodelled
    whole, folds = scores.design, scores.folds()
    count = int(folds.max()) + 1
    total, sums = np.zeros(whole.shape), np.zeros((2, *whole.shape))
    for fold in range(count):
        train, held = (whole.on(whole.sample.take(rows)) for rows in (folds != fold, folds == fold))
        rss = scores.rss_on(held.reduced, scores.refit(train))
        rss[:, train.ridge.undetermined] = np.nan
        y_err = held.sample.y_err
        mse = rss / (held.sample.rows if y_err is None else squares(1 / y_err))
        total += rss
        sums += mse, mse**2
    return np.array([scores.rmse(total), _standard_error(sums, count)])


def _standard_error(sums: Floats, count: int) -> Floats:
    """Of the root of the mean of `count` squared errors, from their sum and their sum of squares.

    The mean's is their SD over the root of the count, and d sqrt(m) = dm / (2 sqrt(m)).
    """
    mean = sums[0] / count
    variance = np.maximum(sums[1] - count * mean**2, 0) / np.float64(count - 1)
    return np.asarray(np.sqrt(variance / count / (4 * mean + 1e-300)))


def _needs_points(situation: Situation) -> None:
    if "validation" not in situation.holdouts:
        raise KeyFault("select", "there is no validation set. Give `validation_data` or `holdout`.")


def _needs_rows(situation: Situation) -> None:
    folds, rows = situation.folds, situation.rows
    if folds > rows:
        raise KeyFault("folds", f"{folds} folds need as many points, and there are {rows}.")


VALIDATION = Criterion(
    "validation",
    "validation_rmse",
    "Root mean square error on the validation points.",
    "the lowest validation error",
    validation_rmse,
    validation_se,
    is_error=True,
    check=_needs_points,
)
LOO = Criterion(
    "loo",
    "loo_rmse",
    "Leave-one-out error, weighted by any `y_err` but by no `noise` model. Only at the optimum.",
    "the lowest leave-one-out error",
    loo_rmse,
    loo_se,
    is_error=True,
    closed_form=True,
)
KFOLD = Criterion(
    "kfold",
    "kfold_rmse",
    "Cross-validation error, with `select: kfold`.",
    "the lowest k-fold error",
    kfold_rmse,
    kfold_se,
    is_error=True,
    check=_needs_rows,
)
