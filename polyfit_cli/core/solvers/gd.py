"""Gradient descent, with four ways to choose its step.

See Nocedal and Wright, "Numerical Optimization", chapter 3. L is the Hessian's largest eigenvalue.
"""

from collections.abc import Iterator

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.line_search import backtrack
from polyfit_cli.core.solvers.method import FIXED_STEP, ITERATING, SHRINKING_STEP, Method, Settings
from polyfit_cli.core.solvers.problem import Problem, dot


def gd(p: Problem, settings: Settings) -> Iterator[Floats]:
    """A fixed step, which is stable below 2/L."""
    return fixed_steps(
        p, w=p.start(settings.start), step=np.array(settings.step or 1 / p.curvature)
    )


def gd_halving(p: Problem, settings: Settings) -> Iterator[Floats]:
    """A step that would raise E is shortened, and stays short."""
    w, step = p.start(settings.start), np.array(settings.step or 1.0)
    while (step * p.curvature >= 2).any():
        g = p.gradient(w)
        step = backtrack(p, g, -g, step, settings.shrink)
        w = w - step * g
        yield w
    # Every step below 2/L lowers E, so none can be refused from here on.
    yield from fixed_steps(p, w, step)


def gd_backtracking(p: Problem, settings: Settings) -> Iterator[Floats]:
    """Backtracking line search: each move tries the first step again."""
    w, first = p.start(settings.start), np.array(settings.step or 1.0)
    while True:
        g = p.gradient(w)
        w = w - backtrack(p, g, -g, first, settings.shrink) * g
        yield w


def gd_exact(p: Problem, settings: Settings) -> Iterator[Floats]:
    """Steepest descent: go to the lowest point along the gradient, then turn at a right angle."""
    w = p.start(settings.start)
    while True:
        g = p.gradient(w)
        w = w - dot(g, g) / p.bend(g) * g
        yield w


def fixed_steps(p: Problem, w: Floats, step: Floats) -> Iterator[Floats]:
    """w - step (Hw - b), gathered as (I - step H) w + step b: half the operations a step."""
    shrink, push = np.eye(p.size) - step[..., None] * p.hessian, step * p.b
    while True:
        w = np.matvec(shrink, w) + push
        yield w


def gd_bound(p: Problem, settings: Settings, k: Floats) -> Floats:
    """Along each eigenvector the error shrinks by |1 - step x eigenvalue| a step."""
    step = settings.step or 1 / p.curvature
    return np.maximum(abs(1 - step * p.least_curvature), abs(1 - step * p.curvature)) ** (2 * k)


def kantorovich_bound(p: Problem, settings: Settings, k: Floats) -> Floats:
    return ((p.curvature - p.least_curvature) / (p.curvature + p.least_curvature)) ** (2 * k)


GD = Method(
    "gd",
    "Gradient descent with a fixed step.",
    FIXED_STEP,
    gd,
    descends=True,
    stable_step=lambda p, _: 2 / p.curvature,
    bound=gd_bound,
)
GD_HALVING = Method(
    "gd-halving",
    "A step that does not lower E is refused, and shrinks for good.",
    SHRINKING_STEP,
    gd_halving,
    descends=True,
)
GD_BACKTRACKING = Method(
    "gd-backtracking",
    "The same, but each move starts from the first step.",
    SHRINKING_STEP,
    gd_backtracking,
    descends=True,
)
GD_EXACT = Method(
    "gd-exact",
    "Steepest descent with exact line search.",
    ITERATING,
    gd_exact,
    descends=True,
    bound=kantorovich_bound,
)
