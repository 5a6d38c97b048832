"""What each status, and each column of metrics.csv, means. The manual is generated from this."""

from polyfit_cli.core.status import ACCURACY, OPTIMAL_GAP, Status

STATUSES = {
    Status.optimal: f"The gap is at most {OPTIMAL_GAP:g}, whatever the stopping rule said.",
    Status.min_norm: "Optimal, but lambda is 0 and many weights fit equally: the shortest of them.",
    Status.stopped_early: "The stopping rule fired away from the optimum.",
    Status.max_iter: "The iterations ran out.",
    Status.inaccurate: "`normal` or `--mine` missed the optimum, or the estimated rounding error "
    f"of `direct` is above {ACCURACY:g} of the curve's size.",
    Status.diverged: "The weights blew up. The warning gives the largest stable step.",
}
COLUMNS = {
    "status": "How the fit ended. Over repeats, the worst.",
    "train_rmse": "Root mean square error on the fitted points, in the units of y.",
    "validation_rmse": "The same on the validation points (drawn data).",
    "test_rmse": "The same on the test points, which never steer a selection (drawn data).",
    "true_rmse": "The distance from the noise-free curve, at the test x (drawn data).",
    "loo_rmse": "Leave-one-out error, weighted by any `y_err`. Only at the optimum.",
    "dof": "The effective number of weights: the trace of the hat matrix. Only at the optimum.",
    "weight_norm": "The length of the weights, in the spec's basis.",
    "condition": "The condition number of X'X + lambda I.",
    "loss": "E(w).",
    "gap": "(E(w) - E\\*) / (E(0) - E\\*), with E\\* the least loss.",
    "iterations": "Accepted moves of an iterative solver.",
    "kfold_rmse": "Cross-validation error, with `select: kfold`.",
    "mdl": "Description length, with `select: mdl`. Lower is better.",
    "aicc": "Corrected Akaike criterion, counting dof + 1 parameters. On a file, or when selected.",
    "bic": "Bayesian information criterion, in the same way.",
    "log_evidence": "Log marginal likelihood, with `select: evidence`. Higher is better.",
    "r2": "R squared, weighted by any `y_err`; uncentred through the origin (file).",
    "residual_sd": "The root of the squared residuals over rows - dof, in the units of y (file).",
    "max_residual": "The size of the largest residual (file).",
    "chi2": "The sum of squared residuals, each over its `y_err` (file, with `y_err`).",
    "bias2": "The mean curve's squared distance from the true one (repeats).",
    "variance": "The curves' mean squared distance from their mean (repeats).",
}
