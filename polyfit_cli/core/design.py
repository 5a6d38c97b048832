"""What an objective is given: points, and the grid of orders and lambdas to fit them at."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints
from polyfit_cli.core.fits import Solved
from polyfit_cli.core.polynomial.basis import Basis
from polyfit_cli.core.record import record
from polyfit_cli.core.reduce.triangle import Reduced, reduce
from polyfit_cli.core.ridge.optimum import Optimum
from polyfit_cli.core.sample import Sample
from polyfit_cli.core.status import Status


@record
class Design:
    sample: Sample
    reduced: Reduced
    basis: Basis
    sizes: Ints  # the number of weights at each order
    lambdas: Floats
    stream: Callable[[], np.random.Generator]  # starts the same random numbers at each call

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.sample.y), len(self.sizes), len(self.lambdas)

    @cached_property
    def ridge(self) -> Optimum:
        return Optimum(self.reduced, self.basis, self.sizes, self.lambdas)

    def on(self, sample: Sample) -> Design:
        """The same grid on other points."""
        reduced = reduce(sample, self.basis.space, self.basis.size)
        return replace(self, sample=sample, reduced=reduced)

    def points(self, size: int, rows: slice | Ints = slice(None)) -> tuple[Floats, Floats]:
        """X, of shape (draws or 1, points, size), and y, for a method that works on points."""
        if self.sample.correlation:  # each whitened point depends on all those before it
            t, y = (part[..., rows] for part in self.sample.system(self.basis.space, size))
        else:
            t, y = self.sample.take(rows).system(self.basis.space, size)
        return t.mT @ self.basis.to_chebyshev[:size, :size], y

    def solved(self, weights: Floats, loss: Floats, optimal: Bools | bool = True) -> Solved:
        """An objective's optimum, from weights of shape (draws, orders, lambdas, top size)."""
        chebyshev = weights @ self.basis.to_chebyshev.T
        status = np.where(optimal & np.isfinite(loss), Status.optimal, Status.inaccurate)
        return Solved(
            weights=weights,
            chebyshev=chebyshev,
            status=status,
            loss=loss,
            rss=self.reduced.rss(chebyshev),
            dof=np.count_nonzero(weights, axis=-1).astype(np.float64),
            gap=np.where(status == Status.optimal, 0.0, np.nan),
            iterations=np.full(self.shape, np.nan),
            seconds=np.zeros(self.shape),
            stable_step=np.full(self.shape, np.inf),
            histories={},
        )
