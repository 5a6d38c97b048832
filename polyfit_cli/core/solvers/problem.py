"""What a solver is given: the quadratic E(w) of one order, for many draws and lambdas at once."""

from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import EPS, Floats, Ints, squares
from polyfit_cli.core.design import Design
from polyfit_cli.core.fits import Fits
from polyfit_cli.core.record import record
from polyfit_cli.core.ridge.optimum import spectral_norm


def dot(u: Floats, v: Floats) -> Floats:
    """u'v for each fit, shaped so that it can scale that fit's vectors."""
    product: Floats = np.vecdot(u, v)
    return product[..., None]


def soft_threshold(w: Floats, by: Floats) -> Floats:
    """Move each entry towards 0, and stop there."""
    return w - np.clip(w, -by, by)


@record
class Problem:
    """E(w) = 1/2 |Aw - z|^2 + 1/2 lambda |w|^2 + a constant.

    Vectors have shape (draws, lambdas, size), so one line of a solver moves every fit.
    """

    design: Design
    row: int  # which of the design's orders
    exact: Fits | None = None  # the objective's optimum, if that is not ridge's

    @property
    def optimum(self) -> Fits:
        return self.exact or self.design.ridge

    @property
    def size(self) -> int:
        return int(self.design.sizes[self.row])

    @cached_property
    def k(self) -> Floats:
        return self.design.basis.to_chebyshev[: self.size, : self.size]

    @cached_property
    def a(self) -> Floats:
        return self.design.reduced.r[:, : self.size, : self.size] @ self.k

    @cached_property
    def z(self) -> Floats:
        return self.full(self.design.reduced.z[:, None, : self.size])

    @cached_property
    def lam(self) -> Floats:
        """Lambda for each weight: 0 for a free intercept."""
        return self.full(self.design.lambdas[:, None] * self.design.basis.penalized[: self.size])

    @cached_property
    def l1(self) -> Floats:
        """The factor on the size of each weight, which only the lasso has."""
        return self.full(0.0)

    @cached_property
    def hessian(self) -> Floats:
        """X'X + lambda I."""
        return (self.a.mT @ self.a)[:, None] + self.lam[0, :, :, None] * np.eye(self.size)

    @cached_property
    def b(self) -> Floats:
        """X'y."""
        return self.z @ self.a

    @cached_property
    def curvature(self) -> Floats:
        """L, the largest eigenvalue of the Hessian."""
        return spectral_norm(self.hessian)[..., None]

    @cached_property
    def least_curvature(self) -> Floats:
        """mu, the smallest eigenvalue of the Hessian; 0 where rounding hides it."""
        least = np.linalg.eigvalsh(np.nan_to_num(self.hessian / self.curvature[..., None]))[..., :1]
        return np.where(least > self.size * EPS, least, 0.0) * self.curvature

    def start(self, kind: str) -> Floats:
        """`zero`, or `random`: standard normal weights, the same for every draw and lambda."""
        return self.full(self.design.stream().normal(size=self.size) if kind == "random" else 0.0)

    def full(self, value: Floats | float) -> Floats:
        """A value for every weight of every fit. Arrays of one shape combine fastest."""
        draws, _, lambdas = self.design.shape
        return np.full((draws, lambdas, self.size), value, dtype=np.float64)

    def points(self, rows: slice | Ints) -> tuple[Floats, Floats]:
        return self.design.points(self.size, rows)

    def penalty(self, w: Floats) -> Floats:
        return squares(self._root_lam * w) / 2

    def gradient(self, w: Floats) -> Floats:
        return np.matvec(self.hessian, w) - self.b

    def steepness(self, w: Floats) -> Floats:
        """The squared norm of the gradient; with an l1 term, of the shortest subgradient."""
        g = self.gradient(w)
        if self.l1.any():
            g = np.where(w == 0, soft_threshold(g, self.l1), g + self.l1 * np.sign(w))
        return squares(g)

    def bend(self, d: Floats) -> Floats:
        """d'Hd: the second derivative of E along d."""
        ad = d @ self.a.mT
        return dot(ad, ad) + dot(self.lam * d, d)

    # The rest measures a solver's answers, and no solver looks at it.

    @cached_property
    def best(self) -> Floats:
        return np.ascontiguousarray(self.optimum.weights[:, self.row, :, : self.size])

    @cached_property
    def best_fitted(self) -> Floats:
        return np.ascontiguousarray(self.design.ridge.fitted[:, self.row, :, : self.size])

    @cached_property
    def best_loss(self) -> Floats:
        return self.optimum.loss[:, self.row]

    @cached_property
    def start_excess(self) -> Floats:
        """E(0) - E*."""
        return self.excess(self.full(0.0)[None])[0]

    def excess(self, w: Floats) -> Floats:
        """E(w) - E* for a stack of iterates, from w - w* so that nothing cancels."""
        if len(self.a) == 1:
            misfit = (w.reshape(-1, self.size) @ self.a[0].T).reshape(w.shape)
        else:
            misfit = (w.swapaxes(0, 2) @ self.a.mT).swapaxes(0, 2)
        misfit -= self.best_fitted
        total = squares(misfit)
        if self.lam.any():
            away = np.subtract(w, self.best, out=misfit)
            away *= self._root_lam
            total += squares(away)
        return total / 2

    def gap(self, excess: Floats) -> Floats:
        return excess / self.unit

    @cached_property
    def unit(self) -> Floats:
        """E(0) - E*, or something else to measure against where w = 0 is the optimum."""
        return np.where(
            self.start_excess == 0, self.best_loss + (self.best_loss == 0), self.start_excess
        )

    @cached_property
    def _root_lam(self) -> Floats:
        return np.sqrt(self.lam)
