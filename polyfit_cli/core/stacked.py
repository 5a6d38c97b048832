"""Least squares on many small sets of points at once, each over its own range of x."""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from polyfit_cli.core.arrays import Bools, Floats, norm, squares
from polyfit_cli.core.polynomial.space import Space

WORST_CONDITION = 1e4  # beyond this a set is left to the careful solver, which refines it


class Stacked(NamedTuple):
    """Arrays are (sets, ...)."""

    domain: Floats
    chebyshev: Floats
    covariance_factor: Floats
    coefficients: Floats
    std_errors: Floats
    residual_sd: Floats
    max_residual: Floats
    r2: Floats
    trusted: Bools


@np.errstate(all="ignore")
def fit_stack(x: Floats, y: Floats, size: int) -> Stacked:
    """x and y are (sets, points), with more points than weights."""
    low, high = x.min(axis=1), x.max(axis=1)
    centre, half = low / 2 + high / 2, high / 2 - low / 2
    t = Space(-1, 1).matrix(np.nan_to_num((x - centre[:, None]) / half[:, None]), size).mT
    mean = y.mean(axis=1)
    centred = y - mean[:, None]  # so that a large offset costs the other weights no digits
    triangle = np.asarray(np.linalg.qr(np.concatenate([t, centred[..., None]], axis=-1), mode="r"))
    r, z = triangle[:, :size, :size], triangle[:, :size, size]
    diagonal = np.abs(r.diagonal(axis1=1, axis2=2))
    trusted = diagonal.min(axis=1) * WORST_CONDITION > diagonal.max(axis=1)
    inverse = np.linalg.inv(np.where(trusted[:, None, None], r, np.eye(size)))
    series = np.matvec(inverse, z)
    left = centred - np.matvec(t, series)
    series += np.matvec(inverse, np.vecmat(np.vecmat(left, t), inverse))  # one step of refinement
    residuals = centred - np.matvec(t, series)
    series[:, 0] += mean
    rss, null_rss = squares(residuals), squares(centred)
    sd = np.sqrt(rss / (x.shape[1] - size))
    factor, powers = sd[:, None, None] * inverse.mT, _to_powers(centre, half, size)
    coefficients, errors = np.vecmat(series, powers), norm((factor @ powers).mT)
    trusted &= np.abs(inverse).max(axis=(1, 2)) * diagonal[:, 0] < WORST_CONDITION
    trusted &= np.isfinite(coefficients + errors).all(axis=1) & (null_rss > 1e-20 * squares(y))
    largest, domain = np.abs(residuals).max(axis=1), np.column_stack([low, high])
    r2 = 1 - rss / null_rss
    return Stacked(domain, series, factor, coefficients, errors, sd, largest, r2, trusted)


def _to_powers(centre: Floats, half: Floats, size: int) -> Floats:
    """For each set, row j holds T_j((x - centre) / half) in powers of x."""
    of_t = np.array(
        [np.pad(chebyshev.cheb2poly([0] * j + [1]), (0, size - 1 - j)) for j in range(size)]
    )
    j, k = np.indices((size, size))
    binomials = np.vectorize(math.comb)(j, k).astype(float)
    shift, scale = (-centre / half)[:, None, None], half[:, None, None]
    return np.asarray(of_t @ (binomials * shift ** np.maximum(j - k, 0) / scale**k))
