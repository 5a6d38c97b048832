"""Polyak's heavy ball (1964): each move keeps the share beta of the move before it."""

from collections.abc import Iterator

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.method import FIXED_STEP, Method, Settings
from polyfit_cli.core.solvers.problem import Problem

FLATTEST = 1e-7  # of L; a smaller mu would take beta to 1, where nothing is damped


def momentum(p: Problem, settings: Settings) -> Iterator[Floats]:
    step, beta = (p.full(value) for value in tuned(p, settings))
    w = before = p.start(settings.start)
    while True:
        w, before = w - step * p.gradient(w) + beta * (w - before), w
        yield w


def tuned(p: Problem, settings: Settings) -> tuple[Floats | float, Floats | float]:
    """The step and beta: as given, or else Polyak's best for the eigenvalues mu to L."""
    mu = np.maximum(p.least_curvature, FLATTEST * p.curvature)
    if settings.beta is not None:
        return settings.step or 1 / p.curvature, settings.beta
    step = settings.step or 4 / (np.sqrt(p.curvature) + np.sqrt(mu)) ** 2
    return step, (1 - np.sqrt(np.minimum(step * mu, 1))) ** 2


def bound(p: Problem, settings: Settings, k: Floats) -> Floats:
    """With Polyak's values every component is at least critically damped."""
    own = settings.step is None and settings.beta is None
    holds = own & (p.least_curvature >= FLATTEST * p.curvature)
    return np.where(holds, tuned(p, settings)[1] ** k * (1 + 2 * k) ** 2, np.nan)


MOMENTUM = Method(
    "momentum",
    "The heavy ball. By default its step and `beta` are the best for the problem.",
    ("beta", *FIXED_STEP),
    momentum,
    stable_step=lambda p, settings: 2 * (1 + tuned(p, settings)[1]) / p.curvature,
    bound=bound,
)
