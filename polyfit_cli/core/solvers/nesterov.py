"""Nesterov's method: take each gradient step from a point carried ahead by momentum."""

from collections.abc import Iterator
from itertools import count

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.methods import Settings


def nesterov(p: Problem, settings: Settings) -> Iterator[Floats]:
    step = p.full(settings.step or 1 / p.curvature)
    w = ahead = p.full(0.0)
    for k in count(1):
        previous, w = w, ahead - step * p.gradient(ahead)
        yield w
        ahead = w + (k - 1) / (k + 2) * (w - previous)
