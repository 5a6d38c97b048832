"""Fit many sets of points of one size together, each just as it would be fitted alone.

A set that needs more care than that, as its T is ill conditioned or it is not clean, is left out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, norm
from polyfit_cli.core.least_squares import SOUND
from polyfit_cli.core.polynomial.powers import in_powers
from polyfit_cli.core.stacked import Stack, stack
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting.automatic.decisions import is_screened
from polyfit_cli.fitting.automatic.order import RIVALS, rivals
from polyfit_cli.fitting.automatic.screen import ROWS, screen
from polyfit_cli.fitting.options import Options, default_orders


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
    r2: Floats


def can_stack(dataset: Dataset, options: Options) -> bool:
    sample = dataset.sample
    if dataset.sigma is not None or not sample.is_plain or sample.x_err is not None:
        return False
    if options.is_plain:
        return not options.through_origin
    is_direct = len(options.solver) == len(options.basis) == 1 and options.solver[0].direct
    return is_direct and not options.monotone and is_screened(dataset, options)


@np.errstate(all="ignore")
def fit_stack(x: Floats, y: Floats, options: Options) -> list[Stacked]:
    """x and y are (sets, points)."""
    domain = np.column_stack([x.min(axis=1), x.max(axis=1)])
    centre, half = _mapping(domain)
    t = (x - centre[:, None]) / half[:, None]
    if options.automatic:
        return list(_automatic(t, y, domain, options))
    if x.shape[1] <= options.top:
        return []
    return [_finished(stack(t, y, options.top), np.arange(len(x)), domain)]


def _automatic(t: Floats, y: Floats, domain: Floats, options: Options) -> Iterator[Stacked]:
    rows = t.shape[1]
    sizes = np.sort(options.order or default_orders(rows, 0, rows - 1)) + 1
    if rows not in ROWS or sizes[-1] > rows:
        return
    ascending = np.argsort(t)
    t, y = (np.take_along_axis(values, ascending, axis=1) for values in (t, y))
    fits, orders, clean = screen(t, y, sizes)
    clean &= (t[:, 1:] > t[:, :-1]).all(axis=1)
    for size in np.unique(orders.size[clean]).tolist():
        sets = np.flatnonzero(clean & (orders.size == size))
        found = _finished(fits.take(sets, size), sets, domain)
        wider = fits.take(found.sets, size + RIVALS)
        z, r_inverse = wider.z[..., 0].T, wider.r_inverse.transpose(1, 2, 0)
        leverage, back = orders.leverage[found.sets], np.argsort(ascending[found.sets])
        yield found._replace(
            rivals=rivals(size, z, r_inverse, found.residual_sd, leverage),
            residuals=np.take_along_axis(found.residuals, back, axis=1),
        )


def _finished(fits: Stack, sets: Ints, domain: Floats) -> Stacked:
    size, (*_, residuals) = len(fits.q), fits.residuals()
    sd = np.sqrt(fits.tail[:, size] / (fits.rows - size))
    series, factor = (fits.z * fits.r_inverse).sum(axis=0), sd[:, None] * fits.r_inverse
    factor, powers = (
        factor.swapaxes(0, 1),
        np.moveaxis(in_powers(*_mapping(domain[sets]), size), 2, 0),
    )
    coefficients, errors = np.vecmat(series, powers), norm((factor @ powers).mT)
    r2, none = 1 - fits.tail[:, size] / fits.tail[:, 1], np.zeros((len(sets), 0, 0))
    found = sets, residuals, domain[sets], series, factor, none, coefficients, errors, sd, r2
    trusted = (fits.condition <= SOUND) & (fits.tail[:, 1] > 1e-20 * fits.tail[:, 0])
    trusted &= np.isfinite(coefficients + errors).all(axis=1)
    return Stacked._make(found if trusted.all() else (part[trusted] for part in found))


def _mapping(domain: Floats) -> tuple[Floats, Floats]:
    """Each set's centre and half its range, as in Space."""
    low, high = domain.T / 2
    return low + high, high - low
