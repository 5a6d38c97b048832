"""Gradient descent in which a refused step shrinks for good."""

from collections.abc import Iterator

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.gd import fixed_steps
from polyfit_cli.core.solvers.line_search import backtrack
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.methods import Settings


def gd_halving(p: Problem, settings: Settings) -> Iterator[Floats]:
    w, step = p.full(0.0), np.array(settings.step or 1.0)
    while (step * p.curvature >= 2).any():
        g = p.gradient(w)
        step = backtrack(p, g, -g, step, settings.shrink)
        w = w - step * g
        yield w
    # Every step below 2/L lowers E, so none can be refused from here on.
    yield from fixed_steps(p, w, step)
