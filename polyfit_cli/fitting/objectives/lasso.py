"""The lasso (Tibshirani, 1996), whose penalty on |w|_1 sets weights to exactly 0."""

from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats, squares
from polyfit_cli.core.design import Design
from polyfit_cli.core.fits import Solved
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.fitting.objectives.objective import Objective
lazy from polyfit_cli.core import lasso


def optimum(design: Design) -> Solved:
    weights = np.zeros((*design.shape, design.basis.size))
    optimal, l1 = np.empty(design.shape, bool), design.lambdas[:, None] * design.basis.penalized
    for row, size in enumerate(design.sizes.tolist()):
        a, z = Problem(design, row).a, design.reduced.z[:, :size]
        w = lasso.path(a, z, design.lambdas, free=design.basis.penalized[:size] == 0)
        weights[:, row, :, :size], optimal[:, row] = w, lasso.is_optimal(a, z, l1[:, :size], w)
    rss = design.reduced.rss(weights @ design.basis.to_chebyshev.T)
    return design.solved(weights, rss / 2 + np.vecdot(l1, np.abs(weights)), optimal)


class LassoProblem(Problem):
    """E(w) = 1/2 |Aw - z|^2 + lambda |w|_1. The Hessian and gradient are the first term's."""

    @cached_property
    def lam(self) -> Floats:
        return self.full(0.0)

    @cached_property
    def l1(self) -> Floats:
        return self.full(self.design.lambdas[:, None] * self.design.basis.penalized[: self.size])

    def penalty(self, w: Floats) -> Floats:
        return np.asarray(np.vecdot(self.l1, np.abs(w)))

    def excess(self, w: Floats) -> Floats:
        """E(w) - E*, as a sum of terms that are none of them negative."""
        away = (w - self.best) @ self.a.mT
        return np.asarray(squares(away) / 2 + (self.l1 * np.abs(w) - self._pull * w).sum(axis=-1))

    @cached_property
    def _pull(self) -> Floats:
        """The correlations at the optimum, as its conditions say that they are."""
        c = (self.z - self.best @ self.a.mT) @ self.a
        return np.where(self.best == 0, np.clip(c, -self.l1, self.l1), self.l1 * np.sign(self.best))


LASSO = Objective(
    name="lasso",
    summary="½‖Xw − y‖² + λ‖w‖₁, exact along its whole path. It has no intervals.",
    misfit="1/2 sum_i {r}^2",
    penalty="lambda sum_({j}) |w_j|",
    optimum=optimum,
    problem=LassoProblem,
    columns=("nonzero",),
)
