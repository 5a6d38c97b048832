"""Recognise a wrong answer as the right answer to a problem that is often confused with ours."""

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.core.status import OPTIMAL_GAP

MATCH = 1e-3  # how much nearer to a mistake's answer than to the optimum, in E and in its gradient
BLOWN_UP = 1e6  # a gap


def gap_of(p: Problem, w: Floats) -> float:
    """Here and below, the problem has one draw and one lambda."""
    return float(p.gap(p.excess(w[None, None, None]))[0, 0, 0])


def shortfall(gap: float, p: Problem, w: Floats | None) -> str:
    """How far an answer is from the optimum and, if its weights are known, the likely cause."""
    text = "its weights are not finite."
    if np.isfinite(gap):
        text = f"its gap is {gap:.2g}, and the optimum means {OPTIMAL_GAP:g} or less."
    if w is not None and (cause := likely_cause(p, w)):
        return f"{text} Likely cause: {cause}."
    return f"{text} It should minimise 1/2 |Xw - y|^2 + 1/2 lam |w|^2."


def likely_cause(p: Problem, w: Floats) -> str | None:
    if not np.isfinite(w).all() or not (gap := gap_of(p, w)) <= BLOWN_UP:
        return "the weights blew up: the step is too large, or the gradient has the wrong sign"
    if cause := known_mistake(p, w):
        return cause
    length, best = np.linalg.norm(w), np.linalg.norm(p.best[0, 0])
    if p.design.ridge.condition[0, 0, 0] > 1e12 and length > best / 2:
        return "rounding: X'X is too ill conditioned here, so solve with a QR or SVD of X"
    if gap < 1 and length < 1.001 * best:
        return "it stopped too soon: allow more iterations, or tighten the stopping rule"
    return None


def known_mistake(p: Problem, w: Floats) -> str | None:
    """The mistake in the formula, if any, whose answer these weights are."""
    if not (gap := gap_of(p, w)) <= BLOWN_UP:
        return None
    hessian, b, lam, best = p.hessian[0, 0], p.b[0, 0], p.lam[0, 0], p.best[0, 0]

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
    # The lambda, if any, at which the gradient at w would vanish. For one weight there always is.
    if np.count_nonzero(lam) > 1:
        used = lam[-1] * (1 + w @ (b - hessian @ w) / (lam * w @ w))
        scaling = "a mean where a sum belongs, a factor of 2 or a fixed value"
        cause = f"it solves for lambda {used:.3g}, not {lam[-1]:.3g}; look for {scaling}"
        if f"{used:.3g}" != f"{lam[-1]:.3g}":
            known.append((with_penalty(used * lam / lam[-1]), cause))
    # An unfinished descent lags along the flattest direction, which is also where a larger lambda
    # acts most. E can hardly tell the two apart, and the gradient can.
    slope = np.linalg.norm(hessian @ (w - best))
    for answer, cause in known:
        near = p.bend((w - answer)[None, None])[0, 0, 0] < MATCH * 2 * gap * p.start_excess[0, 0]
        if near and np.linalg.norm(hessian @ (w - answer)) < MATCH * slope:
            return cause
    return None
