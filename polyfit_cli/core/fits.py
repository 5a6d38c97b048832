"""What every objective and solver returns: a fit for each draw, order and lambda."""

from typing import NamedTuple, Protocol

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, squares
from polyfit_cli.core.record import record

Place = tuple[slice | int | Ints, ...]  # an index into (draws, orders, lambdas)


class Fits(Protocol):
    """Arrays are (draws, orders, lambdas). What a fit does not have is NaN.

    `Solved` holds these as arrays. Ridge's `Optimum` computes each only when it is asked for.
    """

    @property
    def weights(self) -> Floats: ...
    @property
    def status(self) -> Ints: ...
    @property
    def loss(self) -> Floats: ...
    @property
    def rss(self) -> Floats: ...
    @property
    def dof(self) -> Floats: ...
    @property
    def gap(self) -> Floats: ...
    @property
    def iterations(self) -> Floats: ...
    @property
    def weight_norm(self) -> Floats: ...

    @property
    def curves(self) -> list[tuple[Place, Floats]]:
        """The Chebyshev coefficients in groups, each of shape (draws, fits, size)."""

    def leading(self, draws: int) -> tuple[Floats, Floats]:
        """The first draw's weights, and the Chebyshev coefficients of the first few draws."""


class History(NamedTuple):
    """One descent of the first draw, at iterations thinned on a log scale."""

    iteration: Ints
    seconds: Floats
    loss: Floats
    least_loss: float
    gap: Floats
    bound: Floats  # theory's, on the gap; NaN if the method has none
    weights: Floats  # the first two, which are all that a plot of the path can show


@record
class Solved:
    """Fits given by their weights, padded with zeros to the top order. A diverged one is NaN."""

    weights: Floats
    chebyshev: Floats
    status: Ints
    loss: Floats
    rss: Floats
    dof: Floats
    gap: Floats
    iterations: Floats
    seconds: Floats  # at the fastest pace seen; fits that step together share the time
    stable_step: Floats  # the largest step that is sure not to diverge
    histories: dict[tuple[int, int], History]  # by order and lambda

    @property
    def curves(self) -> list[tuple[Place, Floats]]:
        every = slice(None)
        return [((every, i, every), self.chebyshev[:, i]) for i in range(self.rss.shape[1])]

    def leading(self, draws: int) -> tuple[Floats, Floats]:
        return self.weights[0], self.chebyshev[:draws]

    @property
    def weight_norm(self) -> Floats:
        return np.sqrt(squares(self.weights))
