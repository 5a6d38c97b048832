"""Iterative refinement, which makes a least-squares fit right to its last digit.

Each step solves the corrected seminormal equations (Bjorck, 1987).

The curve is accurate without it. Its coefficients of x are not: each is a difference of large
terms, and needs the Chebyshev coefficients to more digits than a float holds. Nor is the
leave-one-out error of an isolated point, which is a ratio of tiny entries of Q.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from polyfit_cli.core import double_double as dd
from polyfit_cli.core.arrays import EPS, Floats, blocks
from polyfit_cli.core.double_double import Pair
from polyfit_cli.core.fixed_point import Fixed, dot, fixed
from polyfit_cli.core.polynomial.space import Space, chebyshev_rows
from polyfit_cli.core.reduce.triangle import Reduced, inverse_of
from polyfit_cli.core.sample import Sample

ALWAYS_ROWS = 5_000  # up to here the step takes a few milliseconds
STEPS, SETTLED, SHRUNK = 4, 1e-11, 0.01


def worthwhile(reduced: Reduced, size: int) -> bool:
    """Whether the step is cheap, or rounding could reach a millionth of a standard error."""
    noise = reduced.tail[0, size] / reduced.rows
    return reduced.rows <= ALWAYS_ROWS or bool(EPS**2 * reduced.tail[0, 0] > 1e-12 * noise)


class Refined(NamedTuple):
    correction: Floats  # to the Chebyshev coefficients
    rss: float
    converged: bool


def refine(sample: Sample, space: Space, reduced: Reduced, curve: Floats) -> Refined:
    """One step is enough, unless weights of very different sizes make T ill conditioned.

    Steps that overflow, or do not shrink, would spoil a curve that may be sound. They are dropped.
    """
    settled, correction = SETTLED * math.hypot(*curve.tolist()), np.zeros(len(curve))
    lengths = []
    for _ in range(STEPS):
        step, rss = _step(sample, space, reduced, Pair(curve, correction))
        correction = correction + step
        lengths.append(math.hypot(*step.tolist()))
        if lengths[-1] <= settled:
            return Refined(correction, rss, True)
    if lengths[-1] < SHRUNK * lengths[0]:
        return Refined(correction, rss, False)
    return unrefined(reduced, len(curve))


def unrefined(reduced: Reduced, size: int) -> Refined:
    return Refined(np.zeros(size), float(reduced.tail[0, size]), False)


def _step(sample: Sample, space: Space, reduced: Reduced, curve: Pair) -> tuple[Floats, float]:
    """The next correction to the curve, and the RSS after it.

    Both the residual r and the gradient T'r are in extended precision: with a large residual,
    rounding in the gradient alone would cost digits. A factor x and the weights may differ by
    many powers of ten, so they are kept out of the products, whose errors are absolute.
    """
    size, gradients, rss = len(curve.high), [], 0.0
    for rows in blocks(sample.rows, max(256, 2**14 // size)):
        x = sample.x[0, rows]
        t = _exact_rows(space, x, size)
        fitted = _with_factor(dot(curve, t), space, x)
        high, low = dd.exact_sum(sample.y[0, rows], -fitted.high)
        r = dd.exact_sum(high, low - fitted.low)
        if sample.y_err is not None:
            r = dd.over(r, sample.y_err[rows])
        rss += float(r.high.dot(r.high))
        if sample.y_err is not None:
            r = dd.over(r, sample.y_err[rows])
        gradients.append(dot(_with_factor(r, space, x), t.transposed))
    gradient, inverse = functools.reduce(dd.add, gradients), reduced.r_inverse[0, :size, :size]
    explained = (gradient.high + gradient.low).dot(inverse)
    left = rss - float(explained.dot(explained))
    return inverse.dot(explained), left if left > 16 * EPS * rss else 0.0


def refine_q(sample: Sample, space: Space, q: Floats, rank: int) -> Floats:
    """The square Q of T = QR, with its tiny entries right to their own size, not just to 1e-16.

    T'Q should be zero above its diagonal. What is left there, in extended precision, gives the
    small rotation that takes the traces of earlier columns out of each column.
    """
    space = space.covering(sample.x)  # Q is the same for any range
    rows = _exact_rows(space, sample.x, rank)
    t = _with_factor(Pair(rows.whole * rows.unit, rows.rest * rows.unit), space, sample.x)
    t = Pair(t.high.swapaxes(0, 1), t.low.swapaxes(0, 1))
    if sample.y_err is not None:
        t = dd.over(t, sample.y_err)
    products, turn = dd.matmul(t, q)[0], np.zeros_like(q)
    r_inverse = inverse_of(np.triu(products[..., :rank].mT))
    turn[:, :rank] = np.triu(r_inverse.mT @ np.triu(products, 1), 1)
    turn[~(abs(turn) < 1e-7).all(axis=-1)] = 0.0  # more would spoil Q's orthogonality
    return q + q @ (turn.mT - turn)


def _with_factor(values: Pair, space: Space, x: Floats) -> Pair:
    """Times the x / unit that every feature of a curve through the origin has."""
    return dd.times(values, x / space.unit) if space.through_origin else values


def _exact_rows(space: Space, x: Floats, size: int) -> Fixed:
    """Row j is T_j at each x, in extended precision.

    The whole numbers miss the recurrence by so little that the last 64 bits of each miss are all
    of it. Those misses then grow by the same recurrence.
    """
    t = dd.over(dd.exact_sum(x, -space.centre), space.half)
    twice, matrix = t.high + t.high, chebyshev_rows(t.high.copy(), size)
    whole, integers, rest, unit = rows = fixed(matrix)
    rest[1:2] += t.low / unit
    of_t = Fixed(whole[1:2], integers[1:2], rest[1:2], unit)
    if unit > EPS:  # noise has carried drawn x beyond the range, where row 1 is dwarfed
        of_t = fixed(t.high)
        np.add(of_t.rest, t.low / of_t.unit, out=of_t.rest)
    # Half the recurrence, t T[j - 1] = (T[j - 2] + T[j]) / 2, in the product of the two units.
    half = int(0.5 / of_t.unit)  # 0 for a t past 2^52, which counts as an overflow
    missed = of_t.integers * integers[1:-1] - (integers[:-2] + integers[2:]) * half
    in_all = missed.astype(np.float64) + of_t.rest * whole[1:-1]
    np.multiply(in_all, 2 * of_t.unit if half else np.nan, out=rest[2:])
    for j in range(2, size):
        rest[j] += twice * rest[j - 1] - rest[j - 2]
    return rows
