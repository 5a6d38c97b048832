"""Fit many sets of points of one size together, each just as it would be fitted alone.

A set that needs more care than that, as its T is ill conditioned or it is not clean, is left out.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints, blocks, norm, squares
from polyfit_cli.core.least_squares import ALL_BUT_EXACT, SOUND
from polyfit_cli.core.polynomial.powers import in_powers
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.stacked import Stack, stack
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting.automatic.account import PRICES, lengths
from polyfit_cli.fitting.automatic.decisions import is_screened
from polyfit_cli.fitting.automatic.noise_fits import (
    BEYOND,
    HIDDEN,
    Systems,
    proportional,
    serial,
    up_to,
)
from polyfit_cli.fitting.automatic.order import GRID, RIVALS, Orders, rivals
from polyfit_cli.fitting.automatic.screen import ROWS, screen
from polyfit_cli.fitting.options import Options, default_orders
from polyfit_cli.fitting.scores import rounding_rss
from polyfit_cli.fitting.stated_noise import may_be_understated

SEARCHED = 2048  # points at a time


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
    sample = dataset.sample
    if sample.x_err is not None:
        return False
    return options.is_plain or (options.is_direct and is_screened(dataset, options))


@np.errstate(all="ignore")
def fit_stack(
    x: Floats, y: Floats, y_err: Floats | None, sigma: float | None, options: Options
) -> list[Stacked]:
    """The points are (sets, points). `sigma` is any stated noise, in units of y_err."""
    domain = np.column_stack([x.min(axis=1), x.max(axis=1)])
    centre, half = _mapping(domain)
    t = (x - centre[:, None]) / half[:, None]
    if options.automatic:
        return list(_automatic(t, y, domain, options))
    if x.shape[1] <= options.top:
        return []
    factor = x / _unit(domain) if options.through_origin else None
    fits = stack(t, y, options.top, None if y_err is None else 1 / y_err, factor)
    found = _finished(fits, np.arange(len(x)), domain, y_err, sigma, options.through_origin)
    if options.through_origin:  # the curve is exactly 0 there, which weighting may have rounded
        np.copyto(found.residuals, y[found.sets], where=x[found.sets] == 0)
    return [found]


def _automatic(t: Floats, y: Floats, domain: Floats, options: Options) -> Iterator[Stacked]:
    rows = t.shape[1]
    sizes = np.sort(options.order or default_orders(rows, 0, rows - 1)) + 1
    if rows not in ROWS or sizes[-1] > rows:
        return
    ascending = np.argsort(t)
    t, y = (np.take_along_axis(values, ascending, axis=1) for values in (t, y))
    fits = stack(t, y, min(rows, int(sizes[-1]) + RIVALS))
    orders, distinct = _orders(fits, sizes), (t[:, 1:] > t[:, :-1]).all(axis=1)
    for size in np.unique(orders.size[distinct]).tolist():
        sets = np.flatnonzero(distinct & (orders.size == size))
        if not len(sets := sets[_are_clean(fits.take(sets, size + RIVALS), orders, sets)]):
            continue
        found = _finished(fits.take(sets, size), sets, domain)
        wider = fits.take(found.sets, size + RIVALS)
        z, r_inverse = wider.z[..., 0].T, wider.r_inverse.transpose(1, 2, 0)
        leverage, back = orders.leverage[found.sets], np.argsort(ascending[found.sets])
        yield found._replace(
            rivals=rivals(size, z, r_inverse, found.residual_sd, leverage),
            residuals=np.take_along_axis(found.residuals, back, axis=1),
        )


def _are_clean(fits: Stack, orders: Orders, sets: Ints) -> Bools:
    """Whether each would get constant noise and lose no row. Some need the searches to show it."""
    cleared, size = screen(fits, orders, sets), int(orders.size[sets[0]])
    clean, length = cleared.wholly | cleared.calm, orders.admitted[sets].min(axis=1)
    for kind, most in (("proportional", size + HIDDEN), ("serial", size + BEYOND)):
        sizes, to_beat = up_to(orders.sizes, most), length - PRICES[kind]
        doubted = np.flatnonzero(clean & ~getattr(cleared, kind))
        for some in (doubted[part] for part in blocks(len(doubted), 1 + SEARCHED // fits.rows)):
            t, y = fits.t[some], fits.y[some, None]
            both = np.hstack([Space(-1.0, 1.0).matrix(t, sizes[-1]), y])
            systems, own = Systems(t, both, sizes, True), to_beat[some]
            found = serial(systems, t, own) if kind == "serial" else proportional(systems)
            clean[some] = found[0] >= own
    return clean


def _orders(fits: Stack, sizes: Ints) -> Orders:
    """The leverage is costly, and can only rule an order out. So at first it is taken to allow
    the high ones, and is then found for the few sets that choose one.
    """
    rss = np.maximum(fits.tail, rounding_rss(fits.tail)[:, None])
    freedom = fits.rows - np.arange(rss.shape[1], dtype=float)
    described = lengths(sizes, fits.rows, fits.tail, fits.b[0], 0.0)
    known = int(np.median(sizes[described.argmin(axis=1)])) + RIVALS + 1
    leverage = np.full((len(rss), len(fits.q)), -1.0)
    leverage[:, :known] = fits.take(slice(None), known).largest_leverage(GRID)
    hoped = Orders(sizes, fits.rows, described, rss, leverage, freedom)
    high = np.flatnonzero(np.maximum(hoped.shortest, hoped.size) + RIVALS > known)
    leverage[high] = fits.take(high, len(fits.q)).largest_leverage(GRID)
    return replace(hoped)  # which forgets what it had worked out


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
