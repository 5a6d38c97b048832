"""Accounts that choose the order of a fit with `x_err` or `monotone`."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, tee

from polyfit_cli.core.reduce.triangle import reduce
from polyfit_cli.fitting.automatic.account import Account, Points, account
from polyfit_cli.fitting.automatic.noise_search import best_account
from polyfit_cli.fitting.automatic.order import RIVALS
from polyfit_cli.model.noise import KINDS, Pattern
lazy from polyfit_cli.core.feet import Feet
lazy from polyfit_cli.core.monotone import best_monotone, is_monotone
lazy from polyfit_cli.core.orthogonal import Orthogonal, by_size


def monotone_account(free: Account, chose_noise: bool) -> Account:
    """Each order is judged by what its best monotone curve leaves.

    Where the constraint binds, serial noise is not chosen: it would pass a misfit off as a drift.
    """
    found = _constrained(free)
    if chose_noise and free.pattern.length:
        curve = found.curve
        if not is_monotone(curve.chebyshev, curve.space):
            kinds = [kind for kind in KINDS if kind != "serial"]
            return _constrained(best_account(free.points, kinds))
    return found


def _constrained(free: Account) -> Account:
    misfits = free.reduced.tail.copy()
    for size in free.points.sizes.tolist():
        misfits[0, size] = best_monotone(free.reduced, free.points.space, size).rss
    return replace(free, misfits=misfits)


def x_err_account(points: Points) -> Account:
    """Go up from the lowest order, until the weights of one fit call for no higher order.

    Their own chi2 would flatter high orders, which can pass near any point by being steep.
    """
    sample, sizes, plain = points.sample, points.sizes.tolist(), account(points, Pattern())
    fits, found = by_size(sample, points.space, plain.reduced, sizes), plain
    for size in sizes:
        feet, converged = next(fits)
        if not converged:
            continue
        reduced = reduce(feet.tangent_points, points.space, points.top)
        # The rows at one x have feet apart, which must not pass for more distinct x.
        reduced = replace(reduced, rank=min(reduced.rank, points.rank))
        rest = replace(points, wanted=points.wanted[points.wanted >= min(size, points.wanted[-1])])
        found = Account(rest, Pattern(), replace(sample, y_err=feet.errors), reduced)
        fits, ahead = tee(fits)
        if found.size == size and not _is_far_off(feet, islice(ahead, RIVALS)):
            break
    return found


def _is_far_off(feet: Feet, higher: Iterable[Orthogonal]) -> bool:
    """Whether chi2 rejects a fit and a higher order halves it. So poor a fit's weights mislead."""
    rows = feet.sample.rows
    freedom = rows - len(feet.chebyshev)
    return feet.chi2 > freedom + 3 * (2 * freedom) ** 0.5 and any(
        converged and 2 * other.chi2 * freedom < feet.chi2 * (rows - len(other.chebyshev))
        for other, converged in higher
    )
