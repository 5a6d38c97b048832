"""Cheap tests that spare clean points the search for a noise pattern and for outliers.

They work on a stack of point sets, so that a group passes or fails them just as it would alone.
Each is generous: a set that fails one is only searched, and may still prove to be clean.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints, squares
from polyfit_cli.core.distributions import two_sided
from polyfit_cli.core.least_squares import SOUND
from polyfit_cli.core.stacked import Stack, stack
from polyfit_cli.fitting.automatic.account import PRICES, lengths
from polyfit_cli.fitting.automatic.noise_search import PILOT
from polyfit_cli.fitting.automatic.order import RIVALS, Orders
from polyfit_cli.fitting.automatic.outliers import GROSS, KINK, MANY, WIDE_GAP, kink
from polyfit_cli.fitting.automatic.trimming import kept_count
from polyfit_cli.fitting.patterns import drift, likeness

ROWS = range(MANY, PILOT + 1)
SUPPLE = 6  # weights, with which a curve on few points can follow a run of outliers
DRIFT = 2.8  # standard errors
RISK = 0.001  # that a clean point is taken for a stray one, at each order
FLOORS = (0.3, 0.1, 0.03, 0.003)  # of proportional noise, as shares of the largest y
# The most by which the search is expected to shorten the rough descriptions that are made here.
MARGINS = {"proportional": 0.5, "serial": 7.0}


class Cleared(NamedTuple):
    """For each set, whether it needs no search for that noise. One with strays needs both."""

    proportional: Bools
    serial: Bools

    @property
    def wholly(self) -> Bools:
        """These need no search for outliers either."""
        return self.proportional & self.serial


@np.errstate(all="ignore")
def screen(fits: Stack, orders: Orders, sets: Ints) -> Cleared:
    """For those sets among the `orders` that got one size. `fits` goes RIVALS beyond it.

    Each set's t rises from -1 to 1, with no value repeated.
    """
    size, length = int(orders.size[sets[0]]), orders.admitted[sets].min(axis=1)
    if size >= SUPPLE and fits.rows < 16 * size:
        return Cleared(*np.zeros((2, len(sets)), bool))
    clean = (
        (fits.condition <= SOUND)
        & (orders.leverage[sets, size - 1] <= 2)  # the curve is known everywhere
        & (fits.tail[:, size] > 1e-20 * fits.tail[:, 0])  # not an exact fit
    )
    residuals = list(islice(fits.residuals(), size))
    kinks, gaps = kink(residuals[-1]), np.diff(fits.t).max(axis=1)
    # A kink near the limit, or a gap beside which one would not show, calls for a closer look.
    clean &= kinks < 1.4 * KINK
    if len(doubted := np.flatnonzero(clean & ((kinks >= KINK) | (gaps > WIDE_GAP)))):
        some = fits.take(doubted, size + RIVALS)
        clean[doubted] = _has_no_stray(some, size) & _has_no_strays(some, size)
    if not clean.any():
        return Cleared(clean, clean)
    even = _has_even_scatter(fits, orders.sizes[orders.sizes <= size + 1], length)
    return Cleared(clean & even, clean & _has_no_drift(fits, residuals, length))


def _has_no_stray(fits: Stack, size: int) -> Bools:
    """By each point's studentized residual. A stray reading can raise the chosen order or lower
    it, so the orders around that one count too; below it, misfit can also make a point stand out.
    """
    slack, passed = np.ones(fits.y.shape), np.ones(len(fits.y), bool)
    for j, left in enumerate(fits.residuals()):
        slack -= np.square(fits.q[j])
        own = (np.square(left) / np.maximum(slack, 1e-12)).max(axis=1)  # its share of the RSS
        freedom = fits.rows - j - 2
        limit = GROSS if j + 1 < size else two_sided(RISK / fits.rows, freedom)
        passed &= own * freedom <= limit**2 * (fits.tail[:, j + 1] - own)
    return passed


def _has_no_strays(fits: Stack, size: int) -> Bools:
    """Several hide each other by inflating the scatter, so twice the worst fifth is left out."""
    kept, top = kept_count(fits.rows), size + 3
    left = next(islice(fits.residuals(), size - 1, None))
    for _ in range(2):
        misses = np.abs(left)
        inside = misses <= np.sort(misses)[:, kept - 1, None]
        rest = stack(fits.t, fits.y, top, inside.astype(float))
        values = rest.at(fits.t)
        left = fits.y - np.einsum("jsp,js->sp", values, rest.z[..., 0])
    spread, passed = 1 + squares(np.moveaxis(values, 0, -1)), np.ones(len(left), bool)
    for j in reversed(range(size - 1, top)):
        worst = (np.square(left) / spread).max(axis=1)
        passed &= worst <= (0.8 * GROSS) ** 2 * rest.tail[:, j + 1] / (kept - j - 1)
        left += rest.z[j] * values[j]
        spread -= np.square(values[j])
    return passed


def _has_no_drift(fits: Stack, residuals: list[Floats], length: Floats) -> Bools:
    """Neighbours must not be alike, nor may a lower order do as well with AR(1) noise."""
    rows, size = fits.rows, len(residuals)
    alike = np.maximum(np.transpose([likeness(left) for left in residuals]), 0)
    serial = lengths(np.arange(1, size + 1), rows, fits.tail, fits.b[0], 0.0)
    serial += (rows - 1) / 2 * np.log1p(-np.square(alike)) + PRICES["serial"]
    # A fit leaves white noise with a likeness of about -size / rows.
    is_white = drift(residuals[-1]) + size / np.sqrt(rows) <= DRIFT
    # Among many points, a slow drift passes for several terms that explain little.
    if size > 3:
        is_white &= fits.tail[:, size - 3] > 2 * fits.tail[:, size]
    return np.asarray(is_white & (serial.min(axis=1) - MARGINS["serial"] >= length))


def _has_even_scatter(fits: Stack, sizes: Ints, length: Floats) -> Bools:
    """Noise in proportion to y itself must not do as well."""
    least, largest = np.abs(fits.y).min(axis=1), np.abs(fits.y).max(axis=1)
    passed, sets = np.ones(len(length), bool), np.flatnonzero(largest > 2 * least)
    t, y = (np.repeat(values[sets], len(FLOORS), axis=0) for values in (fits.t, fits.y))
    variance = np.square(np.outer(largest[sets], FLOORS).reshape(-1, 1)) + y * y
    weighted = stack(t, y, int(sizes[-1]), 1 / np.sqrt(variance))
    own = lengths(sizes, fits.rows, weighted.tail, weighted.b[0], np.log(variance).sum(axis=1))
    shortest = own.reshape(-1, len(FLOORS) * len(sizes)).min(axis=1) + PRICES["proportional"]
    passed[sets] = shortest - MARGINS["proportional"] >= length[sets]
    return passed
