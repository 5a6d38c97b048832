"""Fletcher-Reeves directions without the exact line search that makes them conjugate."""

from collections.abc import Callable, Iterator

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.line_search import backtrack
from polyfit_cli.core.solvers.problem import Problem, dot
from polyfit_cli.methods import Settings


def cg_fixed(p: Problem, settings: Settings) -> Iterator[Floats]:
    step = p.full(settings.step or 1 / p.curvature)
    return fletcher_reeves(p, lambda g, d: step)


def cg_backtracking(p: Problem, settings: Settings) -> Iterator[Floats]:
    first = np.array(settings.step or 1.0)
    return fletcher_reeves(p, lambda g, d: backtrack(p, g, d, first, settings.shrink))


def fletcher_reeves(p: Problem, step: Callable[[Floats, Floats], Floats]) -> Iterator[Floats]:
    w, g = p.full(0.0), -p.b
    d, gg = -g, dot(g, g)
    while True:
        w = w + step(g, d) * d
        yield w
        g = (w @ p.a.mT - p.z) @ p.a + p.lam * w
        previous, gg = gg, dot(g, g)
        d = gg / previous * d - g
        d = np.where(dot(g, d) < 0, d, -g)  # start afresh where the direction leads uphill
