"""The decisions for many sets of points at once: each one's order, and whether it is clean.

A clean set is one that alone would get constant noise, and would lose no row.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints, blocks
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.stacked import Stack, stack
from polyfit_cli.fitting.automatic import noise_fits
from polyfit_cli.fitting.automatic.account import PRICES, lengths
from polyfit_cli.fitting.automatic.noise_fits import BEYOND, HIDDEN, Systems, up_to
from polyfit_cli.fitting.automatic.noise_search import hints_of_correlation
from polyfit_cli.fitting.automatic.order import GRID, RIVALS, Orders, rivals
from polyfit_cli.fitting.automatic.screen import ROWS, Cleared, are_calm, screen
from polyfit_cli.fitting.options import Options, default_orders
from polyfit_cli.fitting.scores import rounding_rss

SEARCHED = 2048  # points at a time


class Clean(NamedTuple):
    """Sets that have as many levels of x, and got one order."""

    sets: Ints
    fits: Stack  # of their points in order of x
    ascending: Ints  # where each of those points stood before
    rivals: Floats


def clean_sets(
    x: Floats, t: Floats, y: Floats, y_err: Floats | None, stated: bool, options: Options
) -> Iterator[Clean]:
    """The points are (sets, points), and t is x mapped to [-1, 1]. Noise may be `stated`."""
    if (rows := x.shape[1]) not in ROWS:
        return
    ascending, levels = _in_order(t, y, y_err)
    levels[levels != 1 + np.count_nonzero(np.diff(np.sort(x)), axis=1)] = 0  # rounding joined two
    for count in np.unique(levels[levels > 1]).tolist():
        sizes = np.sort(options.order or default_orders(rows, 0, count - 1)) + 1
        if sizes[-1] > count:
            continue
        alike = np.flatnonzero(levels == count)
        at = alike[:, None], ascending[alike]
        weight = None if y_err is None else 1 / y_err[at]
        fits = stack(t[at], y[at], min(count, int(sizes[-1]) + RIVALS), weight)
        orders = _orders(fits, sizes, None if y_err is None else _on_grid(x[at], y_err[at]))
        for size in np.unique(orders.size).tolist():
            sets = np.flatnonzero(orders.size == size)
            own = fits.take(sets, size + RIVALS)
            if len(sets := sets[_are_clean(own, orders, sets, count, stated, options)]):
                own, given = fits.take(sets, size + RIVALS), alike[sets]
                sigma = np.sqrt(orders.rss[sets, size] / (rows - size))
                z, r_inverse = own.z[..., 0].T, own.r_inverse.transpose(1, 2, 0)
                others = rivals(size, z, r_inverse, sigma, orders.leverage[sets])
                yield Clean(given, own.take(slice(None), size), ascending[given], others)


def _in_order(t: Floats, y: Floats, y_err: Floats | None) -> tuple[Ints, Ints]:
    """Each set's order, as in `Sample.ascending`, and its number of levels: 0 for exact copies."""
    ascending = np.argsort(t)
    is_tied = np.diff(np.take_along_axis(t, ascending, axis=1)) == 0
    levels, tied = t.shape[1] - is_tied.sum(axis=1), np.flatnonzero(is_tied.any(axis=1))
    ascending[tied] = np.lexsort([key[tied] for key in (y_err, y, t) if key is not None])
    differs = np.diff(y[tied[:, None], ascending[tied]]) != 0
    levels[tied[~(differs & is_tied[tied]).any(axis=1)]] = 0
    return ascending, levels


def _on_grid(x: Floats, y_err: Floats) -> Floats:
    """Each set's y_err where its leverage is looked at."""
    grids = np.linspace(x[:, 0], x[:, -1], GRID, axis=1)
    return np.array(list(map(np.interp, grids, x, y_err, strict=True)))


def _orders(fits: Stack, sizes: Ints, y_err: Floats | None) -> Orders:
    """The leverage is costly, and can only rule an order out. So at first it is taken to allow
    the high ones, and is then found for the few sets that choose one.
    """
    rss = np.maximum(fits.tail, rounding_rss(fits.tail)[:, None])
    freedom = fits.rows - np.arange(rss.shape[1], dtype=float)
    described = lengths(sizes, fits.rows, fits.tail, fits.b[0], 0.0)
    known = int(np.median(sizes[described.argmin(axis=1)])) + RIVALS + 1
    leverage = np.full((len(rss), len(fits.q)), -1.0)
    leverage[:, :known] = fits.take(slice(None), known).largest_leverage(GRID, y_err)
    hoped = Orders(sizes, fits.rows, described, rss, leverage, freedom)
    high = np.flatnonzero(np.maximum(hoped.shortest, hoped.size) + RIVALS > known)
    y_err = None if y_err is None else y_err[high]
    leverage[high] = fits.take(high, len(fits.q)).largest_leverage(GRID, y_err)
    return replace(hoped)  # which forgets what it had worked out


def _are_clean(
    fits: Stack, orders: Orders, sets: Ints, levels: int, stated: bool, options: Options
) -> Bools:
    """What the screen leaves in doubt, or is not for, needs the searches to show it."""
    if stated or options.noise == "constant":
        return are_calm(fits, orders, sets)
    if options.outliers == "auto":
        cleared = screen(fits, orders, sets, levels)
    else:
        cleared = Cleared(none := np.zeros(len(sets), bool), none, are_calm(fits, orders, sets))
    size, length = int(orders.size[sets[0]]), orders.admitted[sets].min(axis=1)
    scores, clean = _scores(fits.take(slice(None), size)), cleared.wholly | cleared.calm
    doubts = hints_of_correlation(scores, fits.tail[:, size], fits.rows, size)
    doubts["serial"] = doubts.get("serial", False) & ~cleared.serial
    doubts["proportional"] = ~cleared.proportional
    for kind, is_doubted in doubts.items():
        sizes = up_to(orders.sizes, size + (HIDDEN if kind == "proportional" else BEYOND))
        doubted, to_beat = np.flatnonzero(clean & is_doubted), length - PRICES[kind]
        for some in (doubted[part] for part in blocks(len(doubted), 1 + SEARCHED // fits.rows)):
            found = _searched(kind, fits.take(some, 0), sizes, to_beat[some])
            clean[some] = found >= to_beat[some]
    return clean


def _starts_a_level(t: Floats) -> Bools:
    return np.diff(t, prepend=-np.inf) > 0


def _scores(fits: Stack) -> Floats:
    """The mean residual of each level, over its error."""
    (*_, residuals), level = fits.residuals(), np.cumsum(_starts_a_level(fits.t)) - 1
    scores = np.bincount(level, residuals.ravel()) / np.sqrt(np.bincount(level))
    return scores.reshape(len(fits.t), -1)


def _searched(kind: str, points: Stack, sizes: Ints, to_beat: Floats) -> Floats:
    """Each set's length under this kind of noise."""
    t = points.t
    both = np.hstack([Space(-1.0, 1.0).matrix(t, sizes[-1]), points.y[:, None]])
    systems = Systems(t, both, sizes, True)
    if kind == "serial":
        distinct = t[_starts_a_level(t)].reshape(len(t), -1)
        return noise_fits.serial(systems, distinct, to_beat)[0]
    return (noise_fits.shared if kind == "shared" else noise_fits.proportional)(systems)[0]
