"""Accounts that choose the order of a fit with `x_err` or `monotone`."""

from dataclasses import replace

import numpy as np

from polyfit_cli.core.monotone import best_monotone
from polyfit_cli.core.orthogonal import orthogonal
from polyfit_cli.core.reduce.triangle import reduce
from polyfit_cli.fitting.automatic.account import Account, Points, account
from polyfit_cli.model.noise import Pattern

ROUNDS = 6


def monotone_account(free: Account) -> Account:
    """Each order is judged by what its best monotone curve leaves."""
    misfits = free.reduced.tail.copy()
    for size in free.points.sizes.tolist():
        misfits[0, size] = best_monotone(free.reduced, free.points.space, size).rss
    return replace(free, misfits=misfits)


def x_err_account(points: Points) -> Account:
    """Orders are compared under the weights of one fit, until they choose that fit's order.

    Their own chi2 would flatter high orders, which can pass near any point by being steep.
    """
    plain = account(points, Pattern())

    def under(size: int) -> tuple[Account, bool]:
        feet, converged = orthogonal(points.sample, points.space, plain.reduced, size)
        if not np.isfinite(feet.chi2):
            return plain, False
        reduced = reduce(feet.tangent_points, points.space, points.top)
        sample = replace(points.sample, y_err=feet.errors)
        return Account(points, Pattern(), sample, reduced), converged

    tried = [plain.size]
    found = under(plain.size)[0]
    while found.size not in tried and len(tried) < ROUNDS:
        tried.append(found.size)
        other, converged = under(found.size)
        found = other if converged else found
    return found
