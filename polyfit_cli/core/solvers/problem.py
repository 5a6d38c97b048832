"""What a solver is given: the quadratic E(w) of one order, for many draws and lambdas at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, squares
from polyfit_cli.core.design import Design
from polyfit_cli.core.ridge.optimum import Optimum, spectral_norm


def dot(u: Floats, v: Floats) -> Floats:
    """u'v for each fit, shaped so that it can scale that fit's vectors."""
    product: Floats = np.vecdot(u, v)
    return product[..., None]


@dataclass(frozen=True)
class Problem:
    """E(w) = 1/2 |Aw - z|^2 + 1/2 lambda |w|^2 + a constant.

    Vectors have shape (draws, lambdas, size), so one line of a solver moves every fit.
    """

    design: Design
    row: int  # which of the design's orders

    @property
    def optimum(self) -> Optimum:
        return self.design.ridge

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

    def full(self, value: Floats | float) -> Floats:
        """A value for every weight of every fit. Arrays of one shape combine fastest."""
        draws, _, lambdas = self.design.shape
        return np.full((draws, lambdas, self.size), value, dtype=np.float64)

    def points(self, rows: slice | Ints) -> tuple[Floats, Floats]:
        return self.design.points(self.size, rows)

    def penalty(self, w: Floats) -> Floats:
        return squares(self._root_lam * w) / 2

    def gradient(self, w: Floats) -> Floats:
        g: Floats = np.matvec(self.hessian, w) - self.b
        return g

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
        return np.ascontiguousarray(self.optimum.fitted[:, self.row, :, : self.size])

    @cached_property
    def best_loss(self) -> Floats:
        return self.optimum.loss[:, self.row]

    @cached_property
    def start_excess(self) -> Floats:
        excess: Floats = self.excess(self.full(0.0)[None])[0]
        return excess

    def excess(self, w: Floats) -> Floats:
        """E(w) - E* for a stack of iterates, from w - w* so that nothing cancels."""
        if len(self.a) == 1:
            misfit = (w.reshape(-1, self.size) @ self.a[0].T).reshape(w.shape)
        else:
            misfit = (w.swapaxes(0, 2) @ self.a.mT).swapaxes(0, 2)
        misfit -= self.best_fitted
        total = squares(misfit)
        if self.design.lambdas.any():
            away = np.subtract(w, self.best, out=misfit)
            away *= self._root_lam
            total += squares(away)
        return total / 2

    def gap(self, excess: Floats) -> Floats:
        return np.where(self.start_excess == 0, 0.0, excess / self.start_excess)

    @cached_property
    def _root_lam(self) -> Floats:
        return np.sqrt(self.lam)
