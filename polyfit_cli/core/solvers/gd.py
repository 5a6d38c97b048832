"""Gradient descent with a fixed step. It is stable for any step below 2/L."""

from collections.abc import Iterator

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.methods import Settings


def gd(p: Problem, settings: Settings) -> Iterator[Floats]:
    return fixed_steps(p, w=p.full(0.0), step=np.array(settings.step or 1 / p.curvature))


def fixed_steps(p: Problem, w: Floats, step: Floats) -> Iterator[Floats]:
    """w - step (Hw - b), gathered as (I - step H) w + step b: half the operations a step."""
    shrink, push = np.eye(p.size) - step[..., None] * p.hessian, step * p.b
    while True:
        w = np.matvec(shrink, w) + push
        yield w
