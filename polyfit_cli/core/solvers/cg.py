"""Conjugate gradient (Hestenes and Stiefel, 1952): each step keeps what the earlier ones gained.

This is the CGLS form, which multiplies by A and then by A'. With A'A formed, rounding would
stall it short of the optimum.
"""

from collections.abc import Callable, Iterator

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.line_search import backtrack
from polyfit_cli.core.solvers.method import FIXED_STEP, ITERATING, SHRINKING_STEP, Method, Settings
from polyfit_cli.core.solvers.problem import Problem, dot


def cg(p: Problem, settings: Settings) -> Iterator[Floats]:
    return conjugate_gradient(p, settings, precondition=lambda g: g)


def pcg(p: Problem, settings: Settings) -> Iterator[Floats]:
    """Chebyshev features are nearly orthogonal, T'T ~ (n/2) I. So M = (n/2) K'K + lambda I is
    close to the Hessian, and makes a preconditioner that needs no look at the data.
    """
    root_n = abs(p.design.reduced.r[:, 0, 0, None, None, None])  # weighted, where y_err is given
    scaled_k, root_lam = np.broadcast_arrays(
        root_n / np.sqrt(2) * p.k, np.sqrt(p.lam[0, :, :, None]) * np.eye(p.size)
    )
    # M = C'C. Forming M itself would square its condition number.
    c = np.linalg.qr(np.concatenate([scaled_k, root_lam], axis=-2)).R
    c_inverse = np.linalg.inv(c + np.eye(p.size) * (c == 0))  # a power may have underflowed
    return conjugate_gradient(p, settings, lambda g: np.matvec(c_inverse, np.vecmat(g, c_inverse)))


def conjugate_gradient(
    p: Problem, settings: Settings, precondition: Callable[[Floats], Floats]
) -> Iterator[Floats]:
    w = p.start(settings.start)
    r = p.z - w @ p.a.mT
    g = p.lam * w - r @ p.a
    h = precondition(g)
    d, gh = -h, dot(g, h)
    while True:
        ad = d @ p.a.mT
        alpha = gh / (dot(ad, ad) + dot(p.lam * d, d))
        w, r = w + alpha * d, r - alpha * ad
        yield w
        g = p.lam * w - r @ p.a
        h = precondition(g)
        previous, gh = gh, dot(g, h)
        d = gh / previous * d - h


def cg_fixed(p: Problem, settings: Settings) -> Iterator[Floats]:
    step = p.full(settings.step or 1 / p.curvature)
    return fletcher_reeves(p, settings, lambda g, d: step)


def cg_backtracking(p: Problem, settings: Settings) -> Iterator[Floats]:
    first = np.array(settings.step or 1.0)
    return fletcher_reeves(p, settings, lambda g, d: backtrack(p, g, d, first, settings.shrink))


def fletcher_reeves(
    p: Problem, settings: Settings, step: Callable[[Floats, Floats], Floats]
) -> Iterator[Floats]:
    """The same directions, without the exact line search that makes them conjugate."""
    w = p.start(settings.start)
    g = p.gradient(w)
    d, gg = -g, dot(g, g)
    while True:
        w = w + step(g, d) * d
        yield w
        g = (w @ p.a.mT - p.z) @ p.a + p.lam * w
        previous, gg = gg, dot(g, g)
        d = gg / previous * d - g
        d = np.where(dot(g, d) < 0, d, -g)  # start afresh where the direction leads uphill


def cg_bound(p: Problem, settings: Settings, k: Floats) -> Floats:
    root = np.sqrt(p.least_curvature / p.curvature)
    return np.minimum(1.0, 4 * ((1 - root) / (1 + root)) ** (2 * k))


CG = Method(
    "cg",
    "Conjugate gradient (Fletcher-Reeves) with exact line search.",
    ITERATING,
    cg,
    descends=True,
    bound=cg_bound,
    few_steps=True,
)
PCG = Method(
    "pcg",
    "Conjugate gradient, preconditioned by the Chebyshev basis.",
    ITERATING,
    pcg,
    descends=True,
    few_steps=True,
)
CG_FIXED = Method(
    "cg-fixed",
    "Conjugate gradient with a fixed step.",
    FIXED_STEP,
    cg_fixed,
    stable_step=lambda p, _: 2 / p.curvature,
)
CG_BACKTRACKING = Method(
    "cg-backtracking",
    "Conjugate gradient with a backtracking step.",
    SHRINKING_STEP,
    cg_backtracking,
    descends=True,
)
