"""The exchange algorithm (Stiefel, 1959), which finds the c of least max |b - ac|.

A reference is one more row than there are unknowns, each with a sign. On it the errors are levelled
to +-h, and the worst row then takes the place of one, so that h rises. The row to leave is chosen
as in the dual simplex method. For distinct x that keeps the signs alternating, and it also serves
for repeated x, for curves through the origin and for pieces, where they need not alternate.
"""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import EPS, Floats, Ints, squares
from polyfit_cli.core.status import OPTIMAL_GAP

NUDGE = 1e-11  # added to the first multipliers, so that ties cannot make the exchanges cycle
SMALLEST_PIVOT = 1e-11  # of the largest
DOUBTFUL_PIVOT = 1e-4
DRIFT = 1e-13
MOST_ROUNDS = 10
STEPS_AN_UNKNOWN = 5  # in each round


class Reference(NamedTuple):
    rows: Ints
    signs: Floats
    shares: Floats  # the nudged multipliers, which decide the row that leaves


class Levelled(NamedTuple):
    coefficients: Floats
    error: float  # the largest
    bound: float  # no coefficients have a smaller error
    rounding: float  # of an error
    reference: Reference

    @property
    def optimal(self) -> bool:
        """Whether the reference's errors are all as large as any, and none can be traded."""
        return self.error - self.bound <= OPTIMAL_GAP * self.error + self.rounding


def independent_rows(a: Floats) -> Ints:
    """As many rows as there are columns, each the furthest from the span of those before."""
    rest, rows = np.linalg.qr(a)[0], np.empty(a.shape[1], np.int64)
    lengths, directions = squares(rest), np.zeros((len(rows), len(rows)))
    for j in range(len(rows)):
        rows[j] = lengths.argmax()
        direction = rest[rows[j]] - (directions[:j] @ rest[rows[j]]) @ directions[:j]
        directions[j] = direction / np.sqrt(direction @ direction)
        lengths -= np.square(rest @ directions[j])
    return rows


def first_reference(a: Floats, b: Floats, rows: Ints) -> Reference:
    """These independent rows, and the one that a curve through them misses by most."""
    inverse = np.linalg.inv(a[rows])
    misses = b - a @ (inverse @ b[rows])
    worst = np.abs(misses).argmax()
    null = np.append(-a[worst] @ inverse, 1.0) * (1.0 if misses[worst] >= 0 else -1.0)
    shares = np.abs(null) / np.abs(null).sum() + NUDGE / len(null) * (2 + np.sin(range(len(null))))
    signs = np.where(null < 0, -1.0, 1.0)
    twin = np.flatnonzero(rows == worst)  # an exact fit may miss one of its own rows by most
    signs[twin] = -signs[-1]
    return Reference(np.append(rows, worst), signs, shares)


def exchange(a: Floats, b: Floats, start: Reference, limit: float | None = None) -> Levelled:
    """With a limit, stop as soon as it is known on which side of that the least error lies."""
    rows, signs, shares = start.rows.copy(), start.signs.copy(), start.shares.copy()
    size, entering = len(rows), np.ones(len(rows))
    rounding = 4 * EPS * size**0.5 * float(np.abs(b).max())
    for _ in range(MOST_ROUNDS):  # each round starts afresh, without the updates' drift
        matrix, targets = np.ones((size, size)), signs * b[rows]
        matrix[:, :-1] = signs[:, None] * a[rows]
        inverse = np.linalg.inv(matrix)
        z = inverse @ targets
        z += inverse @ (targets - matrix @ z)
        errors = b - a @ z[:-1]
        # The multipliers combine the reference's rows to 0, so no curve changes that sum of errors.
        bound = max(float(z[-1] / np.abs(inverse[-1]).sum()), 0.0)
        reference = Reference(rows.copy(), signs.copy(), shares.copy())
        found = Levelled(z[:-1].copy(), float(np.abs(errors).max()), bound, rounding, reference)
        for step in range(STEPS_AN_UNKNOWN * size):
            worst = np.abs(errors).argmax()
            error, level = abs(errors[worst]), z[-1]
            decided = limit is not None and not level <= limit < error
            if decided or not error - level > OPTIMAL_GAP / 10 * error + rounding / 2:
                if step == 0:
                    return found
                break
            sign = 1.0 if errors[worst] > 0 else -1.0
            entering[:-1] = sign * a[worst]
            w = entering @ inverse
            leaving = _leaving(w, shares)
            # A small pivot may really be 0, if the updates have let the inverse drift.
            doubtful = step and w[leaving] < DOUBTFUL_PIVOT * w.max()
            if doubtful and np.abs(entering - w @ matrix).max() > DRIFT * w.max():
                inverse = np.linalg.inv(matrix)
                w = entering @ inverse
                leaving = _leaving(w, shares)
            if not w[leaving] > 0:
                return found
            share, column = shares[leaving] / w[leaving], inverse[:, leaving] / w[leaving]
            shares = np.maximum(shares - share * w, 0.0)
            inverse -= column[:, None] * w
            inverse[:, leaving], shares[leaving] = column, share
            rows[leaving], signs[leaving], matrix[leaving] = worst, sign, entering
            z += (error - level) * column
            errors = b - a @ z[:-1]
    return found


def _leaving(w: Floats, shares: Floats) -> int:
    """The row whose multiplier first reaches 0, as w times the entering row's is taken off."""
    able = (w > SMALLEST_PIVOT * w.max()).nonzero()[0]
    return int(able[(shares[able] / w[able]).argmin()]) if len(able) else 0
