"""Ridge as a filter: a fit keeps a share of each singular component of y, and leaves the rest.

The shares are Tikhonov's filter factors (Hansen, "Discrete Inverse Problems", chapter 4).
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import EPS, Floats, Ints, combine, squares
from polyfit_cli.core.polynomial.basis import Basis
from polyfit_cli.core.record import record
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.core.ridge.svd import Svd, ridge_svd


@record
class Filtered:
    """Fits that share one SVD. Arrays are (draws or 1, fits, components) or (draws, fits)."""

    reduced: Reduced
    basis: Basis
    svd: Svd
    kept: Floats  # s^2 / (s^2 + lambda)
    left: Floats  # lambda / (s^2 + lambda). Not 1 - kept, which is 0 for a tiny lambda.
    root: Floats  # (fits, components): the root of each component's lambda
    ridge: bool

    @property
    def size(self) -> int:
        return int(self.kept.shape[-1])

    @cached_property
    def data(self) -> Floats:
        """U'z: how much of each component y holds."""
        held: Floats = np.matvec(self.svd.u, self.reduced.z[:, : self.size])
        return held[:, None]

    @cached_property
    def spread(self) -> Floats:
        """1 / sqrt(s^2 + lambda): each component's standard deviation, for unit noise."""
        length = np.hypot(self.svd.s[:, None], self.root)
        return np.where(length == 0, 0.0, 1 / length) if self.ridge else self.kept

    @cached_property
    def amounts(self) -> Floats:
        """V'w = s / (s^2 + lambda) U'z."""
        amounts = self.kept * self.data
        amounts /= self._divisor
        return amounts

    @cached_property
    def residual(self) -> Floats:
        return self.left * self.data

    @cached_property
    def chebyshev(self) -> Floats:
        return combine(self.amounts, self.svd.curves)

    def weights(self) -> Floats:
        if self.ridge:
            return combine(self.amounts, self.svd.v)
        return self.chebyshev @ self._from_chebyshev.T

    def fitted(self) -> Floats:
        """Aw, without passing through the weights."""
        return (self.kept * self.data) @ self.svd.u

    def rss(self) -> Floats:
        return squares(self.residual) + self.reduced.tail[:, self.size, None]

    def dof(self) -> Floats:
        return self.kept @ np.ones(self.size)

    def penalty(self) -> Floats:
        """lambda |w|^2, over the penalised weights."""
        return self.root[:, -1] ** 2 * self._penalised_squares

    def weight_squares(self) -> Floats:
        """|w|^2. Where every weight is penalised, V is orthogonal and keeps lengths."""
        orthogonal = self.ridge and not self.basis.free_intercept
        return self._penalised_squares if orthogonal else squares(self.weights())

    def log_volume(self) -> Floats:
        """ln det(I + X'X / lambda), over the penalised weights: the evidence's Occam factor."""
        return -np.log(self.left[..., int(self.basis.free_intercept) :]).sum(axis=-1)

    def covariance_factors(self) -> tuple[Floats, Floats]:
        """F with F'F = the covariance for unit noise, of Chebyshev and of power coefficients."""
        curves = self.svd.curves
        weights = self.svd.v if self.ridge else curves @ self._from_chebyshev.T
        return curves, self.basis.powers(curves, weights)

    def envelope(self, count: int) -> Filtered:
        """`count` made-up fits whose rounding errors roughly bound those of all the lambdas.

        The sorted lambdas are cut into `count` runs. The error grows with both `kept` and
        `left`, so a run is represented by the largest of each, which come from its two ends.
        """
        runs = np.array_split(self.root[:, -1].argsort(), count)
        least, most = [run[0] for run in runs], [run[-1] for run in runs]
        kept, left = self.kept[:, least], self.left[:, most]
        return replace(self, kept=kept, left=left, root=self.root[least])

    def error(self) -> Floats:
        """A first-order estimate of the rounding error in the Chebyshev coefficients.

        Rounding acts as a change dT of about EPS |T|, which moves c by
        H^-1 (dT' r - T' dT c), with H the Hessian of E in c and r the residual.
        """
        reach = np.minimum(squares(self.svd.curves), 1e300)[..., None]
        t_size = np.abs(self.reduced.r[:, :1, 0])
        longer = self.reduced.longer_columns
        scaled = self.chebyshev if longer is None else self.chebyshev * longer[:, None, : self.size]
        length = np.sqrt(squares(scaled))
        y_size = np.sqrt(self.reduced.tail[:, :1])
        from_fit = np.sqrt((self.kept / self._divisor) ** 2 @ reach)[..., 0] * (
            t_size * length + y_size
        )
        inverse = self.spread**2
        if self.reduced.rank < self.size:
            # Rounding also rotates the null space of T, which moves c by about r / lambda.
            free, seen = int(self.basis.free_intercept), self.reduced.rank
            turn = np.sqrt(squares((inverse * self.data)[..., free:seen]))
            from_fit = from_fit + t_size * turn * reach[:, seen:].sum(axis=1)
            inverse, reach = inverse[..., :seen], reach[:, :seen]
        from_residual = (inverse @ reach)[..., 0] * t_size * np.sqrt(self.rss())
        error: Floats = EPS * (from_fit + from_residual)
        return error + self._error_of_svd() if self.ridge else error

    def _error_of_svd(self) -> Floats:
        """The part due to rounding in A = RK and in its SVD, which mixes the components."""
        svd, mixing = self.svd, self.svd.mixing
        amounts = np.abs(self.amounts)
        reach = np.sqrt(squares(svd.curves))
        per_value = np.where(svd.s > 0, reach / svd.s, 0.0)[..., None]
        moved = (self.left * (amounts @ mixing.mT)) @ per_value
        moved += (self.left * ((np.abs(self.data) * self.spread**2) @ mixing)) @ reach[..., None]
        return (moved + amounts @ svd.noise[..., None])[..., 0]

    @cached_property
    def _penalised_squares(self) -> Floats:
        return squares(self.amounts[..., int(self.basis.free_intercept) :])

    @cached_property
    def _divisor(self) -> Floats:
        return np.where(self.svd.s == 0, 1.0, self.svd.s)[:, None]

    @property
    def _from_chebyshev(self) -> Floats:
        return self.basis.from_chebyshev[: self.size, : self.size]


def by_order(reduced: Reduced, basis: Basis, sizes: Ints) -> Filtered:
    """Least squares at several orders that the data determine. The basis plays no part."""
    size = int(sizes.max())
    curves = reduced.r_inverse[:, :size, :size].mT
    ones = np.ones((1, size))
    svd = Svd(ones, np.eye(size)[None], curves, curves, 0 * ones, 0 * curves)
    kept = (np.arange(size) < sizes[None, :, None]).astype(np.float64)
    return Filtered(reduced, basis, svd, kept, 1 - kept, 0 * kept[0], ridge=False)


def by_lambda(reduced: Reduced, basis: Basis, size: int, lambdas: Floats) -> Filtered:
    """Ridge at one order. Lambda 0 gives the limit: the weights of smallest norm."""
    svd = ridge_svd(reduced, basis, size)
    root = np.sqrt(lambdas)[:, None] * basis.penalized[:size]
    # As a ratio of roots, neither s^2 nor lambda can overflow or vanish alone.
    ratio = np.square(root.T / svd.s[..., None], order="C")
    ratio[svd.s == 0] = np.inf
    kept, left = 1 / (1 + ratio), 1 / (1 + 1 / ratio)
    return Filtered(reduced, basis, svd, kept.mT, left.mT, root, ridge=True)
