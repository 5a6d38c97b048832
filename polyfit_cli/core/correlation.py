"""Whiten noise that is correlated along x, in time and memory proportional to the points.

The noise is white plus an Ornstein-Uhlenbeck process, so its correlation matrix is

    C = (1 - share) I + share exp(-|x_i - x_j| / length).

With the points in order of x and phi_i = exp(-(x_i - x_(i-1)) / length), the differences
v_i - phi_i v_(i-1) have a tridiagonal covariance, LDL'. Solving with L and dividing by the root
of D leaves them white. This is the Kalman filter of that process, written as a factorisation.
"""

from dataclasses import dataclass

import numpy as np

from polyfit_cli.core.arrays import BLOCK, Floats, blocks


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
        # Of the last point: its x, its entry of D, its values, and those after the solve.
        self._last: tuple[float, float, Floats | float, Floats | float] = -np.inf, 1.0, 0.0, 0.0

    def __call__(self, x: Floats, values: Floats) -> Floats:
        """For values of shape (series, points)."""
        from scipy.linalg.lapack import dpttrf, dtbtrs

        last_x, last_d, last_values, last_solved = self._last
        gaps = x - np.concatenate([[last_x], x[:-1]])
        phi = np.exp(-gaps / self.length) if self.length else (gaps == 0).astype(np.float64)
        white = 1 - self.share
        # The last point of the block before is entry 0 of each array.
        diagonal = np.concatenate([[last_d], self.share * (1 - phi**2) + white * (1 + phi**2)])
        d, below, _ = dpttrf(diagonal, -white * phi)
        differences = np.empty((len(values), len(d)))
        differences[:, 0], differences[:, 1:] = last_solved, values
        differences[:, 1] -= phi[0] * last_values
        differences[:, 2:] -= phi[1:] * values[:, :-1]
        band = np.ones((2, len(d)), order="F")
        band[1, :-1] = below
        solved = dtbtrs(band, differences.T, "L", "N", "U", 1)[0].T[:, 1:]
        self._last = x[-1], d[-1], values[:, -1].copy(), solved[:, -1].copy()
        self.log_determinant += float(np.log(d[1:]).sum())
        return np.asarray(solved / np.sqrt(d[1:]))
