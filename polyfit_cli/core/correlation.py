"""Whiten noise that is correlated along x, in time and memory proportional to the points.

The noise is white plus an Ornstein-Uhlenbeck process, so its correlation matrix is

    C = (1 - share) I + share exp(-|x_i - x_j| / length).

With the points in order of x and phi_i = exp(-(x_i - x_(i-1)) / length), the differences
v_i - phi_i v_(i-1) have a tridiagonal covariance, LDL'. Solving with L and dividing by the root
of D leaves them white. This is the Kalman filter of that process, written as a factorisation.
"""

from dataclasses import dataclass

import numpy as np
lazy from scipy.linalg.lapack import dpttrf, dtbtrs

from polyfit_cli.core.arrays import BLOCK, Floats, blocks

# Of the point before: its entry of D, its values, and those after the solve.
Last = tuple[float, Floats | float, Floats | float]
FIRST: Last = 1.0, 0.0, 0.0


@dataclass(frozen=True)
class Correlation:
    share: float  # of the noise's variance; below 1
    length: float  # 0 where only points at the same x are alike

    def log_determinant(self, x: Floats) -> float:
        whiten = Whitener(self)
        for rows in blocks(len(x), 8 * BLOCK):
            whiten(x[rows], x[None, rows])
        return whiten.log_determinant


class Whitener:
    """Call it on consecutive blocks of points, in order of x. It carries its state between them."""

    def __init__(self, correlation: Correlation) -> None:
        self.share, self.length = correlation.share, correlation.length
        self.log_determinant = 0.0
        self._last_x, self._last = -np.inf, FIRST

    def __call__(self, x: Floats, values: Floats) -> Floats:
        """For values of shape (series, points)."""
        gaps = x - np.concatenate([[self._last_x], x[:-1]])
        solved, d = _solved(_phi(gaps, self.length), self.share, values, self._last)
        self._last_x, self._last = x[-1], (d[-1], values[:, -1].copy(), solved[:, -1].copy())
        self.log_determinant += float(np.log(d).sum())
        return solved / np.sqrt(d)


def whiten_each(x: Floats, values: Floats, share: Floats, length: Floats) -> tuple[Floats, Floats]:
    """Sets of shape (sets, series, points), each under its own correlation; and each ln |C|.

    They are solved as one long set, with an endless gap before each.
    """
    sets, series, points = values.shape
    phi = _phi(np.diff(x, prepend=-np.inf), length[:, None]).ravel()
    joined = values.swapaxes(0, 1).reshape(series, -1)
    solved, d = _solved(phi, np.repeat(share, points), joined, FIRST)
    whitened = (solved / np.sqrt(d)).reshape(series, sets, points).swapaxes(0, 1)
    return whitened, np.log(d).reshape(sets, points).sum(axis=1)


def _phi(gaps: Floats, length: Floats | float) -> Floats:
    return np.exp(-gaps / length) if np.all(length) else (gaps == 0).astype(np.float64)


def _solved(
    phi: Floats, share: Floats | float, values: Floats, last: Last
) -> tuple[Floats, Floats]:
    """The differences after the solve with L, and the entries of D."""
    (last_d, last_values, last_solved), white = last, 1 - share
    # The last point of the block before is entry 0 of each array.
    diagonal = np.concatenate([[last_d], share * (1 - phi**2) + white * (1 + phi**2)])
    d, below, _ = dpttrf(diagonal, -white * phi)
    differences = np.empty((len(values), len(d)))
    differences[:, 0], differences[:, 1:] = last_solved, values
    differences[:, 1] -= phi[0] * last_values
    differences[:, 2:] -= phi[1:] * values[:, :-1]
    band = np.ones((2, len(d)), order="F")
    band[1, :-1] = below
    return dtbtrs(band, differences.T, uplo="L", diag="U", overwrite_b=1)[0].T[:, 1:], d[1:]
