"""Cheap tests that spare clean points the search for a noise pattern and for outliers.

They work on a stack of point sets, so that a group passes or fails them just as it would alone.
Each is generous: a set that fails one is only searched, and may still prove to be clean.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import BLOCK, Bools, Floats, Ints, blocks
from polyfit_cli.core.least_squares import SOUND
from polyfit_cli.core.stacked import Stack, stack
from polyfit_cli.fitting.automatic.account import PRICES, lengths
from polyfit_cli.fitting.automatic.noise_search import PILOT
from polyfit_cli.fitting.automatic.order import Orders
from polyfit_cli.fitting.automatic.outliers import (
    GROSS,
    KINK,
    MANY,
    WIDE_GAP,
    kink,
    price_of_dropping,
)
from polyfit_cli.fitting.automatic.trimming import kept_count, stretches
from polyfit_cli.fitting.patterns import drift, likeness

ROWS = range(MANY, PILOT + 1)
SUPPLE = 6  # weights, with which a curve on few points can follow a run of outliers, or a drift
DRIFT = 2.8  # standard errors
STRAY = 0.5 * GROSS, 0.7 * GROSS  # standard deviations, of the trimmed points and of the rest
DROPS = 3  # strays that may hide proportional noise, and hide in it
FLOORS = (0.3, 0.1, 0.03, 0.003)  # of proportional noise, as shares of the largest y
# The most by which the search is expected to shorten the rough descriptions that are made here.
MARGINS = {"proportional": 0.5, "serial": 7.0}
SUPPLE_MARGIN = 6.0  # more, for serial noise in place of some terms of a supple curve


class Cleared(NamedTuple):
    """For each set, whether it needs no search for that noise. One with strays needs both."""

    proportional: Bools
    serial: Bools
    calm: Bools  # if its noise proves to be constant, it needs no search for outliers

    @property
    def wholly(self) -> Bools:
        return self.proportional & self.serial


@np.errstate(all="ignore")
def screen(fits: Stack, orders: Orders, sets: Ints, levels: int) -> Cleared:
    """For those sets among the `orders` that got one size. `fits` goes RIVALS beyond it.

    Each set's t rises from -1 to 1, and has so many `levels`.
    """
    size, length = int(orders.size[sets[0]]), orders.admitted[sets].min(axis=1)
    sizes = orders.sizes[orders.sizes <= size + 1]
    clean, calm = _are_sound(fits, orders, sets), are_calm(fits, orders, sets)
    if levels < MANY:  # too few for the tests for strays and for drift
        even = calm & _has_even_scatter(fits, sizes, length) & (not _is_supple(fits.rows, size))
        return Cleared(even, np.zeros_like(even), calm)
    residuals = list(islice(fits.residuals(), size))
    # A kink calls for a closer look, and so does a gap or a curve that could hide one.
    doubted = np.flatnonzero(clean & (~calm | _is_supple(fits.rows, size)))
    for some in (doubted[part] for part in blocks(len(doubted), 1 + BLOCK // fits.rows)):
        points = fits.take(some, 0)
        clean[some] = _has_no_strays(points, residuals[-1][some], size)
        clean[some] &= _has_even_scatter(points, sizes, length[some], DROPS)
    if not clean.any():
        return Cleared(clean, clean, calm)
    even, white = _has_even_scatter(fits, sizes, length), _has_no_drift(fits, residuals, length)
    return Cleared(clean & even, clean & white, calm)


def are_calm(fits: Stack, orders: Orders, sets: Ints) -> Bools:
    """See `Cleared.calm`. These sets may have weights, and repeated values of t."""
    *_, residuals = islice(fits.residuals(), int(orders.size[sets[0]]))
    is_even = (kink(residuals) < KINK) & (np.diff(fits.t).max(axis=1) <= WIDE_GAP)
    return _are_sound(fits, orders, sets) & is_even


def _are_sound(fits: Stack, orders: Orders, sets: Ints) -> Bools:
    size = int(orders.size[sets[0]])
    return np.asarray(
        (fits.condition <= SOUND)
        & (orders.leverage[sets, size - 1] <= 2)  # the curve is known everywhere
        & (fits.tail[:, size] > 1e-20 * fits.tail[:, 0])  # not an exact fit
    )


def _is_supple(rows: int, size: int) -> bool:
    return size >= SUPPLE and rows < 16 * size


def _has_no_strays(fits: Stack, residuals: Floats, size: int) -> Bools:
    """Strays hide each other by inflating the scatter. So a fifth of the points is left out: the
    worst, or any one stretch. Those far from the fit to the rest are then judged by all the others.
    """
    kept, count = kept_count(fits.rows), len(residuals)
    runs = np.repeat(stretches(fits.rows), count, axis=0)
    inside = np.vstack([_nearest(residuals, kept), runs])
    sets = np.arange(len(inside)) % count
    misses = _against(fits.t[sets], fits.y[sets], inside, size)[0]
    inside = _nearest(misses, kept)
    for limit in STRAY:
        far = _against(fits.t[sets], fits.y[sets], inside, size)[1] > limit
        some = far.any(axis=1)
        sets, inside = sets[some], ~far[some]
    return np.isin(np.arange(count), sets, invert=True)


def _nearest(residuals: Floats, count: int) -> Bools:
    sizes = np.abs(residuals)
    return np.asarray(sizes <= np.sort(sizes)[:, count - 1, None])


def _against(t: Floats, y: Floats, inside: Bools, size: int) -> tuple[Floats, Floats]:
    """Each point's miss of the best fit to those `inside`, and its distance in standard deviations.

    Strays can raise or lower the chosen size, so the distance is the largest over several.
    """
    sizes, rows = np.arange(1, size + 4), inside.sum(axis=1, keepdims=True)
    rest = stack(t, y, len(sizes), inside.astype(float))
    best = lengths(sizes, kept_count(t.shape[1]), rest.tail, rest.b[0], 0.0).argmin(axis=1)
    variance = rest.tail[:, 1:] / (rows - sizes)
    variance[sizes < np.minimum(sizes[best], size)[:, None]] = np.inf
    left, spread, (misses, furthest) = y.copy(), np.ones(y.shape), np.zeros((2, *y.shape))
    for j, values in enumerate(rest.at(t)):
        left -= rest.z[j] * values
        spread += np.square(values)
        misses[best == j] = left[best == j]
        np.fmax(furthest, np.square(left) / (variance[:, j, None] * spread), out=furthest)
    return misses, np.sqrt(furthest)


def _has_no_drift(fits: Stack, residuals: list[Floats], length: Floats) -> Bools:
    """Neighbours must not be alike, nor may a lower order do as well with AR(1) noise."""
    rows, size = fits.rows, len(residuals)
    alike = np.maximum(np.transpose([likeness(left) for left in residuals]), 0)
    serial = lengths(np.arange(1, size + 1), rows, fits.tail, fits.b[0], 0.0)
    serial += (rows - 1) / 2 * np.log1p(-np.square(alike)) + PRICES["serial"]
    if _is_supple(rows, size):
        serial[:, :-1] -= SUPPLE_MARGIN
    # A fit leaves white noise with a likeness of about -size / rows.
    is_white = drift(residuals[-1]) + size / np.sqrt(rows) <= DRIFT
    # Among many points, a slow drift passes for several terms that explain little.
    if size > 3:
        is_white &= fits.tail[:, size - 3] > 2 * fits.tail[:, size]
    return np.asarray(is_white & (serial.min(axis=1) - MARGINS["serial"] >= length))


def _has_even_scatter(fits: Stack, sizes: Ints, length: Floats, drops: int = 0) -> Bools:
    """Noise in proportion to y itself must not do as well, even without its worst few points."""
    least, largest = np.abs(fits.y).min(axis=1), np.abs(fits.y).max(axis=1)
    shortest, sets = np.full(len(length), np.inf), np.flatnonzero(largest > 2 * least)
    t, y = (np.repeat(values[sets], len(FLOORS), axis=0) for values in (fits.t, fits.y))
    weight = 1 / np.sqrt(np.square(np.outer(largest[sets], FLOORS).reshape(-1, 1)) + y * y)
    log_determinant, each = -2 * np.log(weight).sum(axis=1), np.arange(len(y))
    for dropped in range(drops + 1):
        weighted = stack(t, y, int(sizes[-1]), weight)
        own = lengths(sizes, fits.rows - dropped, weighted.tail, weighted.b[0], log_determinant)
        own = own.reshape(-1, len(FLOORS) * len(sizes)).min(axis=1)
        if dropped:
            own += dropped * price_of_dropping(fits.y[sets])
        shortest[sets] = np.minimum(shortest[sets], own)
        if dropped < drops:
            *_, left = weighted.residuals()
            worst = each, (np.square(left) / (1 - np.square(weighted.q).sum(axis=0))).argmax(axis=1)
            log_determinant += 2 * np.log(weight[worst])
            weight[worst] = 0
    return np.asarray(shortest + PRICES["proportional"] - MARGINS["proportional"] >= length)
