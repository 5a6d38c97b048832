"""Nesterov's accelerated gradient (1983): step from a point carried ahead by momentum."""

from collections.abc import Iterator
from itertools import count

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.method import FIXED_STEP, Method, Settings
from polyfit_cli.core.solvers.problem import Problem


def nesterov(p: Problem, settings: Settings) -> Iterator[Floats]:
    step = p.full(settings.step or 1 / p.curvature)
    w = ahead = p.full(0.0)
    for k in count(1):
        previous, w = w, ahead - step * p.gradient(ahead)
        yield w
        ahead = w + (k - 1) / (k + 2) * (w - previous)


NESTEROV = Method(
    "nesterov",
    "Gradient descent with momentum (k - 1)/(k + 2).",
    FIXED_STEP,
    nesterov,
    stable_step=lambda p, _: 4 / 3 / p.curvature,
)
