"""Gradient descent that tries its first step again at every move."""

from collections.abc import Iterator

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.line_search import backtrack
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.methods import Settings


def gd_backtracking(p: Problem, settings: Settings) -> Iterator[Floats]:
    w, first = p.full(0.0), np.array(settings.step or 1.0)
    while True:
        g = p.gradient(w)
        w = w - backtrack(p, g, -g, first, settings.shrink) * g
        yield w
