"""Recognise a wrong answer as the right answer to a problem that is often confused with ours."""

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.problem import Problem

MATCH = 1e-3  # how much nearer to a mistake's answer than to the optimum, in E


def likely_cause(p: Problem, w: Floats) -> str | None:
    """For a problem of one draw and one lambda."""
    hessian, b, lam, best = p.hessian[0, 0], p.b[0, 0], p.lam[0, 0], p.best[0, 0]
    if not np.isfinite(w).all() or (gap := p.gap(p.excess(w[None, None, None]))[0, 0, 0]) > 1e6:
        return "the weights blew up: the step is too large, or the gradient has the wrong sign"

    def with_penalty(penalty: Floats) -> Floats:
        matrix = np.nan_to_num(hessian + np.diag(penalty - lam))
        return np.asarray(np.linalg.lstsq(matrix, b)[0])

    n, constant = p.design.sample.rows, np.arange(p.size) == 0
    everywhere = np.linalg.lstsq(np.nan_to_num(hessian - np.diag(lam) + lam[-1]), b)[0]
    known = [
        (with_penalty(-lam), "a wrong sign on the penalty: it is X'X + lam*I, not X'X - lam*I"),
        (with_penalty(0 * lam), "the penalty is missing: lam is not used"),
        (with_penalty(n * lam), "a mean where a sum belongs, which acts as n times lambda"),
        (with_penalty(lam / n), "the penalty is divided by n, and the squared errors are not"),
        (with_penalty(2 * lam), "a factor of 2 on the penalty, whose gradient is just lam*w"),
        (with_penalty(lam / 2), "a factor of 1/2 on the penalty: both terms of E have the 1/2"),
        (with_penalty(lam**2), "lambda is squared: rows stacked under X need sqrt(lam)*I"),
        (with_penalty(lam * ~constant), "the first weight is not penalised, and here it should be"),
        (everywhere, "lam is added to every entry of X'X, and belongs on the diagonal: lam*I"),
        (best[::-1], "the weights are in reverse order: the first goes with X's first column"),
        (-best, "every weight has the wrong sign"),
    ]
    if lam[-1] > 0:  # the lambda, if any, at which the gradient at w would vanish
        used = lam[-1] * (1 + w @ (b - hessian @ w) / (lam * w @ w))
        scaling = "a mean where a sum belongs, a factor of 2 or a fixed value"
        cause = f"it solves for lambda {used:.3g}, not {lam[-1]:.3g}; look for {scaling}"
        known.append((with_penalty(used * lam / lam[-1]), cause))
    for answer, cause in known:
        if p.bend((w - answer)[None, None])[0, 0, 0] < MATCH * 2 * gap * p.start_excess[0, 0]:
            return cause
    if p.design.ridge.condition[0, 0, 0] > 1e12 and np.linalg.norm(w) > np.linalg.norm(best) / 2:
        return "rounding: X'X is too ill conditioned here, so solve with a QR or SVD of X"
    if gap < 1 and np.linalg.norm(w) < 1.001 * np.linalg.norm(best):
        return "it stopped too soon: allow more iterations, or tighten the stopping rule"
    return None
