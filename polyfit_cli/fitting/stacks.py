"""Fit many sets of points of one size together, each just as it would be fitted alone.

A set that needs more care than that, as its T is ill conditioned or it is not clean, is left out.
"""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints, norm, squares
from polyfit_cli.core.least_squares import ALL_BUT_EXACT, SOUND
from polyfit_cli.core.polynomial.powers import in_powers
from polyfit_cli.core.stacked import Stack, stack
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting.automatic.stacked import Clean, clean_sets
from polyfit_cli.fitting.options import Options
from polyfit_cli.fitting.stated_noise import may_be_understated


class Stacked(NamedTuple):
    """The sets that got one order. But for the first two, the fields are keys of model.json."""

    sets: Ints
    residuals: Floats  # in the order of the given points
    domain: Floats
    chebyshev: Floats
    covariance_factor: Floats
    rivals: Floats
    coefficients: Floats
    std_errors: Floats
    residual_sd: Floats
    sigma: Floats
    r2: Floats

    def where(self, kept: Bools) -> Stacked:
        return self if kept.all() else Stacked._make(part[kept] for part in self)


def can_stack(dataset: Dataset, options: Options) -> bool:
    is_decided = options.is_direct and options.automatic and not options.through_origin
    is_white = options.noise in ("auto", "constant")
    return dataset.sample.x_err is None and (options.is_plain or (is_decided and is_white))


@np.errstate(all="ignore")
def fit_stack(
    x: Floats, y: Floats, y_err: Floats | None, sigma: float | None, options: Options
) -> list[Stacked]:
    """The points are (sets, points). `sigma` is any stated noise, in units of y_err."""
    domain = np.column_stack([x.min(axis=1), x.max(axis=1)])
    centre, half = _mapping(domain)
    t = (x - centre[:, None]) / half[:, None]
    if options.automatic:
        decided = clean_sets(x, t, y, y_err, y_err is not None or sigma is not None, options)
        return [_of_clean(clean, domain, y_err, sigma) for clean in decided]
    if x.shape[1] <= options.top:
        return []
    factor = x / _unit(domain) if options.through_origin else None
    fits = stack(t, y, options.top, None if y_err is None else 1 / y_err, factor)
    found = _finished(fits, np.arange(len(x)), domain, y_err, sigma, options.through_origin)
    if options.through_origin:  # the curve is exactly 0 there, which weighting may have rounded
        np.copyto(found.residuals, y[found.sets], where=x[found.sets] == 0)
    return [found]


def _of_clean(clean: Clean, domain: Floats, y_err: Floats | None, sigma: float | None) -> Stacked:
    own = None if y_err is None else y_err[clean.sets[:, None], clean.ascending]
    found = _finished(clean.fits, clean.sets, domain, own, sigma)
    kept = np.searchsorted(clean.sets, found.sets)
    residuals = np.take_along_axis(found.residuals, np.argsort(clean.ascending[kept]), axis=1)
    return found._replace(rivals=clean.rivals[kept], residuals=residuals)


def _finished(
    fits: Stack,
    sets: Ints,
    domain: Floats,
    y_err: Floats | None = None,
    sigma: float | None = None,
    through_origin: bool = False,
) -> Stacked:
    size, (*_, residuals) = len(fits.q), fits.residuals()
    rss, freedom = fits.tail[:, size], fits.rows - size
    total = fits.tail[:, 0 if through_origin else 1]
    scatter = noise = np.sqrt(rss / freedom)
    # A fit that is all but exact needs refining, for rounding not to show in its residuals.
    trusted = (fits.condition <= SOUND) & (rss > ALL_BUT_EXACT * total)
    trusted &= rss > ALL_BUT_EXACT**2 * fits.tail[:, 0]
    if y_err is not None:
        residuals *= y_err
        scatter = np.sqrt(squares(residuals) / freedom)
    if sigma is not None:
        noise = np.full(len(sets), sigma)
        trusted &= ~may_be_understated(rss / sigma**2, freedom) & (sigma > 0)
    series, factor = (fits.z * fits.r_inverse).sum(axis=0), noise[:, None] * fits.r_inverse
    powers = np.moveaxis(in_powers(*_mapping(domain[sets]), size), 2, 0)
    factor = factor.swapaxes(0, 1)
    of_x = np.array([np.vecmat(series, powers), norm((factor @ powers).mT)])
    if through_origin:  # each feature has the factor x / unit
        of_x = np.pad(of_x / _unit(domain[sets]), ((0, 0), (0, 0), (1, 0)))
    found = Stacked(
        sets=sets,
        residuals=residuals,
        domain=domain[sets],
        chebyshev=series,
        covariance_factor=factor,
        rivals=np.zeros((len(sets), 0, 0)),
        coefficients=of_x[0],
        std_errors=of_x[1],
        residual_sd=scatter,
        sigma=noise,
        r2=1 - rss / total,
    )
    return found.where(trusted & np.isfinite(of_x).all(axis=(0, 2)))


def _mapping(domain: Floats) -> tuple[Floats, Floats]:
    """Each set's centre and half its range, as in Space."""
    low, high = domain.T / 2
    return low + high, high - low


def _unit(domain: Floats) -> Floats:
    """Each set's, as in Space, as a column."""
    return np.ldexp(1.0, np.frexp(np.abs(domain).max(axis=1, keepdims=True))[1])
