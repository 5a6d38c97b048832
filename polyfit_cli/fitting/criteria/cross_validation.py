"""Errors on points that the fit has not seen (Stone, 1974)."""

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.ridge.leverage import leave_one_out
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.criteria.criterion import Criterion, Situation
from polyfit_cli.fitting.scores import Scores


def validation_rmse(scores: Scores) -> Floats:
    return scores.holdout_rmse("validation")


def loo_rmse(scores: Scores) -> Floats:
    plain = scores.unmodelled
    design = plain.design
    if plain.optimum is not design.ridge:
        return np.full(design.shape, np.nan)
    return scores.at_optimum(plain.rmse(leave_one_out(design.sample, design.ridge)))


def kfold_rmse(scores: Scores) -> Floats:
    scores = scores.unmodelled
    whole, folds = scores.design, scores.folds()
    total = np.zeros(whole.shape)
    for fold in range(int(folds.max()) + 1):
        train, held = (whole.on(whole.sample.take(rows)) for rows in (folds != fold, folds == fold))
        total += scores.rss_on(held.reduced, scores.refit(train))
        total[:, train.ridge.undetermined] = np.nan
    return scores.rmse(total)


def _needs_points(situation: Situation) -> None:
    if "validation" not in situation.holdouts:
        raise KeyFault("select", "there is no validation set. Use `loo`, `kfold` or `mdl`.")


def _needs_rows(situation: Situation) -> None:
    folds, rows = situation.folds, situation.rows
    if folds > rows:
        raise KeyFault("folds", f"{folds} folds need as many points, and there are {rows}.")


VALIDATION = Criterion(
    "validation",
    "validation_rmse",
    "Root mean square error on the validation points (drawn data).",
    "the lowest validation error",
    validation_rmse,
    is_error=True,
    check=_needs_points,
)
LOO = Criterion(
    "loo",
    "loo_rmse",
    "Leave-one-out error, weighted by any `y_err` but by no `noise` model. Only at the optimum.",
    "the lowest leave-one-out error",
    loo_rmse,
    is_error=True,
    closed_form=True,
)
KFOLD = Criterion(
    "kfold",
    "kfold_rmse",
    "Cross-validation error, with `select: kfold`.",
    "the lowest k-fold error",
    kfold_rmse,
    is_error=True,
    check=_needs_rows,
)
