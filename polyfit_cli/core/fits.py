"""What every solver returns."""

from dataclasses import dataclass

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, squares

Place = tuple[slice | int | Ints, ...]  # some fits of every draw, in (draws, orders, lambdas)


@dataclass(frozen=True)
class History:
    """One descent of the first draw, at iterations thinned on a log scale."""

    iteration: Ints
    seconds: Floats
    loss: Floats
    gap: Floats
    weights: Floats  # the first two, which are all that a plot of the path can show


@dataclass(frozen=True)
class Solved:
    """Arrays are (draws, orders, lambdas), as in Optimum. A diverged fit's values are NaN."""

    weights: Floats
    chebyshev: Floats
    rss: Floats
    penalty: Floats
    gap: Floats
    status: Ints
    iterations: Floats
    seconds: Floats  # fits that take their steps together share the time
    stable_step: Floats  # the largest step that is sure not to diverge
    paths: dict[tuple[int, int], History]

    @property
    def curves(self) -> list[tuple[Place, Floats]]:
        every = slice(None)
        return [((every, i, every), self.chebyshev[:, i]) for i in range(self.rss.shape[1])]

    def leading(self, draws: int) -> tuple[Floats, Floats]:
        return self.weights[0], self.chebyshev[:draws]

    @property
    def weight_norm(self) -> Floats:
        return np.sqrt(squares(self.weights))
