"""Nesterov's accelerated gradient (1983): step from a point carried ahead by momentum.

With a soft threshold after each step it is FISTA (Beck and Teboulle, 2009), which solves the lasso.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.method import FIXED_STEP, Method, Settings
from polyfit_cli.core.solvers.problem import Problem, dot, soft_threshold


def nesterov(p: Problem, settings: Settings) -> Iterator[Floats]:
    step = p.full(settings.step or 1 / p.curvature)
    w = ahead = p.start(settings.start)
    for k in count(1):
        previous, w = w, ahead - step * p.gradient(ahead)
        yield w
        ahead = w + (k - 1) / (k + 2) * (w - previous)


def fista(p: Problem, settings: Settings) -> Iterator[Floats]:
    step, t = p.full(settings.step or 1 / p.curvature), 1.0
    w = ahead = p.start(settings.start)
    threshold = step * p.l1
    while True:
        previous, w = w, soft_threshold(ahead - step * p.gradient(ahead), threshold)
        yield w
        last, t = t, (1 + (1 + 4 * t * t) ** 0.5) / 2
        ahead = w + (last - 1) / t * (w - previous)


def bound(p: Problem, settings: Settings, k: Floats) -> Floats:
    """E(w_k) - E* <= 2 |w_0 - w*|^2 / (step (k + 1)^2), for a step of at most 1/L."""
    step, start = settings.step or 1 / p.curvature, p.start(settings.start)
    excess = 2 * dot(start - p.best, start - p.best) / (step * (k + 1) ** 2)
    return np.where(step <= 1 / p.curvature, excess / p.excess(start[None])[..., None], np.nan)


NESTEROV = Method(
    "nesterov",
    "Gradient descent with momentum (k - 1)/(k + 2).",
    FIXED_STEP,
    nesterov,
    stable_step=lambda p, _: 4 / 3 / p.curvature,
    bound=bound,
)
FISTA = Method(
    "fista",
    "Nesterov's method with a soft threshold, for the lasso too.",
    FIXED_STEP,
    fista,
    stable_step=NESTEROV.stable_step,
    bound=bound,
    objectives=("least-squares", "lasso"),
)
