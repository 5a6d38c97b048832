"""A basis, as the triangular matrices between its weights and Chebyshev coefficients."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from polyfit_cli.core import double_double as dd
from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.double_double import Pair
from polyfit_cli.core.jacobi import jacobi_svd
from polyfit_cli.core.polynomial.powers import in_powers
from polyfit_cli.core.polynomial.space import Space

SAFE_POWERS = 16  # with no more powers than this, rounding K costs under four digits


@dataclass(frozen=True)
class Basis:
    """What the weights multiply, and which of them lambda penalises."""

    name: str
    space: Space
    size: int
    free_intercept: bool = False

    @cached_property
    def to_chebyshev(self) -> Floats:
        """K. Its leading blocks serve the lower orders."""
        return self._conversion(self.name, "chebyshev") * self.space.unit

    @cached_property
    def from_chebyshev(self) -> Floats:
        """The inverse of K, built by its own recurrence because inverting K would lose digits."""
        return self._conversion("chebyshev", self.name) / self.space.unit

    @cached_property
    def penalized(self) -> Floats:
        """1 for each weight that lambda penalises, else 0."""
        return (np.arange(self.size) >= self.free_intercept).astype(np.float64)

    def rotated(self, size: int) -> tuple[Floats, Floats, Floats]:
        """K times an orthogonal matrix W; the size of that product's rounded terms; and W'.

        Rotating the weights leaves their norm, and so the fit, as it is. High powers are so
        nearly parallel that merely rounding K costs eight digits at order 40. With W the right
        singular vectors of K, and the product taken in extended precision, the columns of KW
        are orthogonal and can be rounded without harm.
        """
        own = slice(int(self.free_intercept), size)
        k = self.to_chebyshev[own, own]
        if self.name not in ("monomial", "scaled") or size <= SAFE_POWERS:
            return k, np.abs(k), np.eye(len(k))
        rotation = jacobi_svd(k[None])[2][0]
        exact = Pair(*(part[own, own] for part in self._powers_in_chebyshev))
        return *dd.matmul(exact, rotation.T), rotation

    def powers(self, chebyshev: Floats, weights: Floats) -> Floats:
        """The coefficients of powers of x, from whichever form holds them more accurately."""
        if self.name == "monomial":
            return weights
        size = chebyshev.shape[-1]
        return chebyshev @ self._to_powers[:size, :size].T

    @cached_property
    def _to_powers(self) -> Floats:
        return in_powers(self.space.centre, self.space.half, self.size).T / self.space.unit

    @cached_property
    def _powers_in_chebyshev(self) -> Pair:
        """K in extended precision: each power is the last one times centre + half t."""
        f = self.space
        centre, half = (f.centre, f.half) if self.name == "monomial" else (0.0, 1.0)
        up, _, down = _recurrence("chebyshev", self.size, centre, half)
        k = np.zeros((2, self.size, self.size))
        k[0, 0, 0] = f.unit
        for j in range(self.size - 1):
            last = k[:, :, j]
            raised, lowered = np.roll(up * last, 1, axis=1), np.roll(down * last, -1, axis=1)
            times_t = dd.add(Pair(*raised), Pair(*lowered))
            k[:, :, j + 1] = dd.add(dd.times(Pair(*last), centre), dd.times(times_t, half))
        return Pair(*k)

    def _conversion(self, source: str, target: str) -> Floats:
        f = self.space
        mapping = (f.centre, f.half) if "monomial" in (source, target) else (0.0, 1.0)
        return _conversion(source, target, self.size, *mapping)


def _recurrence(name: str, size: int, centre: float, half: float) -> tuple[Floats, float, Floats]:
    """The a, b, c with t f[j] = a[j] f[j+1] + b f[j] + c[j] f[j-1], which define a basis f."""
    j = np.arange(size, dtype=np.float64)
    if name == "chebyshev":
        return np.where(j == 0, 1.0, 0.5), 0.0, np.where(j == 0, 0.0, 0.5)
    if name == "legendre":
        return (j + 1) / (2 * j + 1), 0.0, j / (2 * j + 1)
    if name == "scaled":
        return np.ones_like(j), 0.0, 0 * j
    return np.full_like(j, 1 / half), -centre / half, 0 * j


@lru_cache(maxsize=16)
def _conversion(source: str, target: str, size: int, centre: float, half: float) -> Floats:
    """Column j holds function j of the source basis, written in the target basis."""
    a, b, c = _recurrence(source, size, centre, half)
    up, same, down = _recurrence(target, size, centre, half)
    rows = np.zeros((size, size))
    rows[0, 0] = 1.0
    for j in range(size - 1):
        following = (same - b) * rows[j] - c[j] * rows[j - 1]
        following[1:] += (up * rows[j])[:-1]
        following[:-1] += (down * rows[j])[1:]
        rows[j + 1, : j + 2] = following[: j + 2] / a[j]
    return rows.T
