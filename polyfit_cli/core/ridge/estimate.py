"""From one chosen fit to a curve with its coefficients and their uncertainty."""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, norm
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.powers import coefficients_of_x
from polyfit_cli.core.ridge.filter_factors import Filtered
from polyfit_cli.core.ridge.optimum import Optimum


class Estimate(NamedTuple):
    curve: Curve
    coefficients: Floats  # of x as given, constant first
    std_errors: Floats
    rss: float
    dof: float
    noise: float  # sigma, known or estimated, in units of y_err where there is one


def spare(freedom: Floats) -> Floats:
    """Degrees of freedom, or NaN where none are left."""
    return np.where(freedom > 1e-9, freedom, np.nan)


def residual_sd(rss: Floats, dof: Floats, rows: int) -> Floats:
    return np.sqrt(rss / spare(rows - dof))


def noise_level(sigma: float | None, rss: Floats, dof: Floats, rows: int) -> Floats:
    return residual_sd(rss, dof, rows) if sigma is None else np.full(rss.shape, sigma)


def unit_std_errors(fits: Filtered) -> Floats:
    """The standard errors of the coefficients of x for unit noise: (X'X + lambda I)^-1."""
    factor = fits.covariance_factors()[1]
    scale = np.abs(factor).max(axis=1, keepdims=True) + 1e-300
    return scale * np.sqrt(fits.spread**2 @ (factor / scale) ** 2)


def estimate(cell: Optimum, sigma: float | None, weights: Floats | None = None) -> Estimate:
    """Describe an optimum of one draw and one cell, or the `weights` that a solver found there."""
    basis, reduced, fits = cell.basis, cell.reduced, cell.groups[0][1]
    space, size = basis.space, fits.size
    chebyshev, rss = fits.chebyshev[0, 0], float(cell.rss[0, 0, 0])
    if weights is not None:
        padded = basis.to_chebyshev[:, :size] @ weights[:size]
        chebyshev, rss = padded[:size], float(reduced.rss(padded[None, None, None])[0, 0, 0])
    powers = basis.powers(chebyshev, fits.weights()[0, 0] if weights is None else weights[:size])

    noise = float(noise_level(sigma, np.array(rss), cell.dof[0, 0, 0], reduced.rows))
    # Where the data leave the weights undetermined, their uncertainty has no bound.
    spread = np.nan if cell.undetermined[0, 0] else noise
    curves, power_factor = (spread * fits.spread[0].T * f[0] for f in fits.covariance_factors())
    zero = np.zeros(int(space.through_origin))
    errors = np.concatenate([zero, norm(power_factor.T)])
    curve, dof = Curve(space, chebyshev, curves), float(cell.dof[0, 0, 0])
    return Estimate(curve, np.concatenate([zero, powers]), errors, rss, dof, noise)


def estimate_about(
    unit: Estimate, rows: int, sigma: float | None, chebyshev: Floats, rss: float
) -> Estimate:
    """Another curve, which leaves this rss, with the covariance of a fit for unit noise."""
    space, noise = unit.curve.space, sigma
    if noise is None:
        noise = float(residual_sd(np.array(rss), np.array(unit.dof), rows))
    powers = coefficients_of_x(space, [chebyshev])
    curve = Curve(space, chebyshev, noise * unit.curve.covariance_factor)
    return Estimate(curve, powers, noise * unit.std_errors, rss, unit.dof, noise)
