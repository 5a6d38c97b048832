"""The `direct` solver: the exact minimum of E for every order and lambda at once."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints, squares
from polyfit_cli.core.fits import Place
from polyfit_cli.core.polynomial.basis import Basis
from polyfit_cli.core.record import record
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.core.ridge.filter_factors import Filtered, by_lambda, by_order
from polyfit_cli.core.status import ACCURACY, Status

ENVELOPES = 7


@record
class Optimum:
    """Arrays are (draws, orders, lambdas), and vectors are padded with zeros to the top order.

    Each is computed when it is first asked for.
    """

    reduced: Reduced
    basis: Basis
    sizes: Ints  # the number of weights at each order
    lambdas: Floats

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.reduced.z), len(self.sizes), len(self.lambdas)

    @cached_property
    def groups(self) -> list[tuple[Place, Filtered]]:
        """The fits, grouped by the decomposition that they share, with their place in the grid."""
        every = slice(None)
        groups: list[tuple[Place, Filtered]] = []
        plain = (self.sizes <= self.reduced.rank)[:, None] & (self.lambdas == 0)
        if plain.any():
            i, j = np.nonzero(plain)
            groups.append(((every, i, j), by_order(self.reduced, self.basis, self.sizes[i])))
        for row in np.flatnonzero(~plain.all(axis=1)).tolist():
            rest = np.flatnonzero(~plain[row]) if plain[row].any() else every
            ridge = by_lambda(self.reduced, self.basis, int(self.sizes[row]), self.lambdas[rest])
            groups.append(((every, row, rest), ridge))
        return groups

    def gather(self, quantity: Callable[[Filtered], Floats]) -> Floats:
        grid = np.empty(self.shape)
        for place, fits in self.groups:
            grid[place] = quantity(fits)
        return grid

    def gather_vectors(self, quantity: Callable[[Filtered], Floats], draws: int = 0) -> Floats:
        """For every draw, or for the first few."""
        grid = np.zeros((draws or self.shape[0], *self.shape[1:], self.basis.size))
        for place, fits in self.groups:
            grid[(*place, slice(fits.size))] = quantity(fits)[: len(grid)]
        return grid

    @property
    def curves(self) -> list[tuple[Place, Floats]]:
        return [(place, fits.chebyshev) for place, fits in self.groups]

    def leading(self, draws: int) -> tuple[Floats, Floats]:
        curves = self.gather_vectors(lambda fits: fits.chebyshev, draws)
        return self.gather_vectors(Filtered.weights, 1)[0], curves

    @cached_property
    def weights(self) -> Floats:
        return self.gather_vectors(Filtered.weights)

    @property
    def weight_norm(self) -> Floats:
        return np.sqrt(self.gather(Filtered.weight_squares))

    @cached_property
    def fitted(self) -> Floats:
        return self.gather_vectors(Filtered.fitted)

    @cached_property
    def rss(self) -> Floats:
        return self.gather(Filtered.rss)

    @cached_property
    def penalty(self) -> Floats:
        return self.gather(Filtered.penalty)

    @property
    def loss(self) -> Floats:
        return (self.rss + self.penalty) / 2

    @cached_property
    def dof(self) -> Floats:
        return self.gather(Filtered.dof)

    @property
    def gap(self) -> Floats:
        return np.where(np.isnan(self.rss), np.nan, 0.0)

    @property
    def iterations(self) -> Floats:
        return np.full(self.shape, np.nan)

    @property
    def undetermined(self) -> Bools:
        """The (orders, lambdas) at which many weights fit equally well."""
        return np.outer(self.sizes > self.reduced.rank, self.lambdas == 0)

    @cached_property
    def status(self) -> Ints:
        sound = self.gather(self._relative_error) <= ACCURACY
        best = np.where(self.undetermined, Status.min_norm, Status.optimal)
        return np.where(sound, best, Status.inaccurate)

    @cached_property
    def condition(self) -> Floats:
        """The condition number of X'X + lambda I."""
        extremes = np.empty((2, len(self.reduced.r), len(self.sizes), 1))
        known = {fits.size: fits.svd.s for _, fits in self.groups if fits.ridge}
        for row, size in enumerate(self.sizes.tolist()):
            if size in known and not self.basis.free_intercept:
                extremes[:, :, row, 0] = known[size][:, 0], known[size][:, -1]
            else:
                extremes[:, :, row, 0] = self._extreme_singular_values(size)
        largest, smallest = extremes**2 + self.lambdas
        return np.broadcast_to(largest / smallest, self.shape)

    def _relative_error(self, fits: Filtered) -> Floats:
        if fits.ridge and len(fits.root) > 2 * ENVELOPES:
            # A cheap bound nearly always shows that every lambda is accurate.
            worst = self._relative_error(fits.envelope(ENVELOPES)).max(axis=1, keepdims=True)
            bound: Floats = 3 * worst
            if (bound <= ACCURACY).all():
                return bound
        # A curve that is zero to rounding, such as the mean of a sine, is judged against y.
        y_size = self.reduced.tail[:, :1] / self.reduced.r[:, :1, 0] ** 2
        return fits.error() / np.sqrt(np.maximum(squares(fits.chebyshev), y_size) + 1e-300)

    def _extreme_singular_values(self, size: int) -> tuple[Floats, Floats]:
        """A's largest and smallest. Only a largest is computed accurately, so the smallest is
        taken as 1 over the largest of A's inverse.
        """
        block = (..., slice(size), slice(size))
        largest = spectral_norm(self.reduced.r[block] @ self.basis.to_chebyshev[block])
        if size > self.reduced.rank:
            return largest, 0 * largest
        inverse = self.basis.from_chebyshev[block] @ self.reduced.r_inverse[block]
        return largest, 1 / spectral_norm(inverse)


def spectral_norm(a: Floats) -> Floats:
    """The largest singular value of each matrix, or NaN where it has overflowed."""
    scale = np.abs(a).max(axis=(-2, -1), keepdims=True)
    unit = np.where(np.isfinite(scale) & (scale > 0), a / scale, 0.0)
    return np.sqrt(np.linalg.eigvalsh(unit.mT @ unit)[..., -1]) * scale[..., 0, 0]
