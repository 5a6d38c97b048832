"""Shorten a step until it lowers E."""

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.problem import Problem, dot


def backtrack(p: Problem, g: Floats, d: Floats, step: Floats, shrink: float) -> Floats:
    """The first of step, step x shrink, step x shrink^2, ... that lowers E along d.

    E(w + step d) - E(w) = step g'd + step^2 d'Hd / 2. Testing that sum, and not two nearly equal
    losses, stays right all the way to the optimum.
    """
    too_long = -2 * dot(g, d) / p.bend(d)
    too_long[too_long <= 0] = np.inf  # no way down: this fit has finished
    while (refused := step >= too_long).any():
        step = np.where(refused, step * shrink, step)
    return step
