"""Choose the order: the shortest description that cannot blow up, or a higher one by an F test."""

from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints
from polyfit_cli.core.distributions import f_above
from polyfit_cli.core.record import record
from polyfit_cli.core.ridge.estimate import spare

STEP_RISK = 0.012  # of going up one order in vain; j orders at once are tested at this over j^2
WILD = 4.0  # times a lower order's worst variance, above which an order is ruled out
DISCOUNTS = np.array([0.25, 3.0])  # for each higher order that the intervals allow for
RIVALS = len(DISCOUNTS)
UNDETERMINED = 100.0  # a leverage above this between the points says that they do not fix the curve
GRID = 200  # values of x at which the leverage is looked at


@record
class Orders:
    """Of one or many sets of points, each a row. A size is a number of weights."""

    sizes: Ints  # to choose among, in ascending order
    rows: int
    lengths: Floats  # of the description, at each of those sizes
    rss: Floats  # column j: of a curve of j weights
    leverage: Floats  # column j: the largest anywhere, of a curve of j + 1 weights
    freedom: Floats  # entry j: the independent residuals that j weights leave
    correlated: bool = False
    wild: float = WILD

    @cached_property
    def admitted(self) -> Floats:
        """The lengths, less those of orders that could blow up between the points."""
        variance = self.rss[:, self.sizes] / spare(self.rows - 1.0 * self.sizes)
        worst = variance * (1 + self.leverage[:, self.sizes - 1])
        is_tame = worst <= self.wild * np.fmin.accumulate(worst, axis=1)
        return np.where(is_tame, self.lengths, np.inf)

    @cached_property
    def shortest(self) -> Ints:
        return np.asarray(self.sizes[self.admitted.argmin(axis=1)])

    @cached_property
    def size(self) -> Ints:
        """From the shortest description, go up while an F test finds a higher order better."""
        size, sets = self.shortest.copy(), np.arange(len(self.rss))
        # mdl finds a slope in one sample of pure noise in ten, so it must pass the test as well.
        # Under a correlation the test has too few degrees of freedom to overrule it.
        if self.rows >= 12 and self.sizes[0] == 1 and not self.correlated:
            size[~self._is_better(sets, np.ones_like(size), size[:, None])[:, 0]] = 1
        while len(sets):
            better = self._is_better(sets, size[sets], self.sizes)
            better &= np.isfinite(self.admitted[sets])
            moves = better.any(axis=1)
            sets = sets[moves]
            size[sets] = self.sizes[better[moves].argmax(axis=1)]
        return size

    def p_values(self, sets: Ints, size: Ints, wider: Ints) -> Floats:
        """Of the F tests that the `wider` sizes explain no more than noise would beyond `size`."""
        extra, rest = wider - size[:, None], self.rss[sets[:, None], wider]
        f = (self.rss[sets, size][:, None] - rest) / extra / (rest / (self.rows - wider))
        # An F within two standard deviations of 1 passes no test here, so its p is left at 1.
        p, tested = np.ones(f.shape), (f > 1) & (np.square(f - 1) * extra > 8)
        if tested.any():
            freedom = np.broadcast_to(self.freedom[wider], f.shape)
            p[tested] = f_above(f[tested], extra[tested], freedom[tested])
        return p

    def _is_better(self, sets: Ints, size: Ints, wider: Ints) -> Bools:
        steps = np.maximum(wider - size[:, None], 1)
        return np.asarray(self.p_values(sets, size, wider) < STEP_RISK / steps**2)


def rivals(size: int, z: Floats, r_inverse: Floats, sigma: Floats, leverage: Floats) -> Floats:
    """What each of the next orders would add to each set's curve, as Chebyshev coefficients.

    Had the choice gone up, the curve would have moved by that much, so its square is added to the
    variance. It is discounted by part of what noise alone would give.
    """
    found = np.zeros((len(z), RIVALS, size + RIVALS))
    for k, j in enumerate(range(size, min(size + RIVALS, r_inverse.shape[-1]))):
        amount = np.sqrt(np.maximum(z[:, j] ** 2 - DISCOUNTS[k] * sigma**2, 0))
        counts = (leverage[:, j] < UNDETERMINED) & np.isfinite(sigma)
        found[counts, k, : j + 1] = (amount[:, None] * r_inverse[:, : j + 1, j])[counts]
    return found
