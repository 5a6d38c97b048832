"""Scores that weigh a fit's residual against its size. NaN marks a score that is undefined.

n is the number of points, and dof the effective number of weights.
"""

import numpy as np

from polyfit_cli.core.arrays import Floats


def mdl(rss: Floats, dof: Floats, null_rss: Floats, n: int, constant: bool) -> Floats:
    """A description length after Hansen and Yu's gMDL.

    The null model, with residual sum of squares `null_rss`, is the constant, or else zero.
    A fit that explains no more than noise would (F <= 1) is ruled out.
    """
    m = dof - constant
    s = rss / _spare(n - dof)
    f = (null_rss - rss) / (m * s)
    size = np.where(f > 1, m / 2 * np.log(f) + np.log(n) / 2, np.nan)
    score: Floats = (n - constant) / 2 * np.log(s) + np.where(m > 1e-9, size, 0.0)
    return score


def bic(rss: Floats, dof: Floats, n: int) -> Floats:
    """n ln(RSS/n) + k ln n, where k counts the weights and the noise variance."""
    score: Floats = _misfit(rss, dof, n) + (dof + 1) * np.log(n)
    return score


def aicc(rss: Floats, dof: Floats, n: int) -> Floats:
    """Akaike's criterion, corrected for small samples."""
    k = dof + 1
    return _misfit(rss, dof, n) + 2 * k + 2 * k * (k + 1) / _spare(n - k - 1)


def log_evidence(twice_loss: Floats, log_volume: Floats, n: int, sigma: float | None) -> Floats:
    """ln N(y; 0, sigma^2 (I + XX' / lambda)): ridge read as the prior w ~ N(0, sigma^2 / lambda).

    An unknown sigma takes the value that makes this largest.
    """
    variance = twice_loss / n if sigma is None else sigma**2
    twice: Floats = n * np.log(2 * np.pi * variance) + log_volume + twice_loss / variance
    return -twice / 2


def residual_sd(rss: Floats, dof: Floats, n: int) -> Floats:
    return np.sqrt(rss / _spare(n - dof))


def _misfit(rss: Floats, dof: Floats, n: int) -> Floats:
    return np.where(np.isnan(_spare(n - dof)), np.nan, n * np.log(rss / n))


def _spare(freedom: Floats) -> Floats:
    """Degrees of freedom, or NaN where none are left."""
    return np.where(freedom > 1e-9, freedom, np.nan)
