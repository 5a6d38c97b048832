"""Problems that every solver is tried on, so that one which suits only a single problem fails.

They are easy on purpose. X'X + lam*I has its eigenvalues between 2 and 25, so a slow descent
converges on them, and so does one whose fixed step suits the bundled spec.
"""

from functools import cache, partial

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.design import Design
from polyfit_cli.core.polynomial.basis import Basis
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.triangle import reduce
from polyfit_cli.core.sample import Sample
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.core.status import OPTIMAL_GAP
from polyfit_cli.study.mine.mistakes import gap_of, shortfall

# Points, order and lambda. Mistakes are mostly named on the first, so neither its lambda nor a
# mistaken form of it (2 lam, n lam, lam/n, lam^2) is a round value that someone might hard-code.
SHAPES = ((12, 3, 0.06), (18, 5, 0.7), (7, 1, 3.0), (16, 8, 1.9), (9, 2, 0.002))


class Exercise:
    def __init__(self, rows: int, order: int, lam: float) -> None:
        self.name = f"{rows} points, order {order}, lambda {lam:g}"
        stream = partial(np.random.default_rng, [rows, order])
        random = stream()
        # Jittered Chebyshev nodes: X's columns are nearly, but not quite, orthogonal.
        x = np.cos(np.pi * (np.arange(rows) + random.uniform(0.2, 0.8, rows)) / rows)
        y = 0.5 + np.sin(order * x + 1) + random.normal(0, 0.2, rows)
        sample, basis = Sample(x[None], y[None]), Basis("chebyshev", Space(-1, 1), order + 1)
        reduced = reduce(sample, basis.space, basis.size)
        design = Design(sample, reduced, basis, np.array([basis.size]), np.array([lam]), stream)
        self.problem = Problem(design, 0)

    def arguments(self) -> tuple[Floats, Floats, float]:
        """A new copy of X, y and lam."""
        x, y = self.problem.points(slice(None))
        return x[0].copy(), y[0].copy(), float(self.problem.design.lambdas[0])

    @np.errstate(all="ignore")
    def fault(self, w: Floats) -> str | None:
        """Why these weights are not optimal, or None if they are."""
        gap = gap_of(self.problem, w)
        return None if gap <= OPTIMAL_GAP else shortfall(gap, self.problem, w)


@cache
def exercises() -> tuple[Exercise, ...]:
    return tuple(Exercise(*shape) for shape in SHAPES)
