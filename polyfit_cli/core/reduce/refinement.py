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
from polyfit_cli.core.double_double import Pair, Split
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.core.sample import Sample

ALWAYS_ROWS = 5_000  # up to here the step takes a few milliseconds
STEPS, SETTLED = 4, 1e-11


def worthwhile(reduced: Reduced, size: int) -> bool:
    """Whether the step is cheap, or rounding could reach a millionth of a standard error."""
    noise = reduced.tail[0, size] / reduced.rows
    return reduced.rows <= ALWAYS_ROWS or bool(EPS**2 * reduced.tail[0, 0] > 1e-12 * noise)


class Refined(NamedTuple):
    correction: Floats  # to the Chebyshev coefficients
    rss: float
    converged: bool


def refine(sample: Sample, space: Space, reduced: Reduced, curve: Floats) -> Refined:
    """One step is enough, unless weights of very different sizes make T ill conditioned."""
    settled = SETTLED * math.hypot(*curve.tolist())
    step, rss = _step(sample, space, reduced, curve)
    correction = step
    for _ in range(STEPS - 1):
        if math.hypot(*step.tolist()) <= settled:
            return Refined(correction, rss, True)
        step, rss = _step(sample, space, reduced, curve, correction)
        correction = correction + step
    return Refined(correction, rss, math.hypot(*step.tolist()) <= settled)


def _step(
    sample: Sample, space: Space, reduced: Reduced, curve: Floats, correction: Floats | None = None
) -> tuple[Floats, float]:
    """The next correction to the curve, and the RSS after it.

    Both the residual r and the gradient T'r are in extended precision: with a large residual,
    rounding in the gradient alone would cost digits. Products with a low part need only floats.
    """
    size, minus_curve = len(curve), dd.split(-curve[:, None])
    gradients, small, rss = [], 0.0, 0.0
    for rows in blocks(sample.rows, max(256, 2**14 // size)):
        t, t_low = _exact_matrix(space, sample.x[0, rows], size)
        minus_fitted = dd.total(dd.exact_product(t, minus_curve), axis=0)
        high, low = dd.exact_sum(sample.y[0, rows], minus_fitted.high)
        low += minus_fitted.low - curve.dot(t_low)
        if correction is not None:
            low -= correction.dot(t.whole)
        r = dd.exact_sum(high, low)
        if sample.y_err is not None:
            r = dd.over(r, sample.y_err[rows])
        rss += float(r.high.dot(r.high))
        if sample.y_err is not None:
            r = dd.over(r, sample.y_err[rows])
        gradients.append(dd.total(dd.exact_product(t, dd.split(r.high)), axis=1))
        small += t.whole.dot(r.low) + t_low.dot(r.high)
    gradient, inverse = functools.reduce(dd.add, gradients), reduced.r_inverse[0, :size, :size]
    explained = (gradient.high + gradient.low + small).dot(inverse)
    left = rss - float(explained.dot(explained))
    return inverse.dot(explained), left if left > 16 * EPS * rss else 0.0


def refine_q(sample: Sample, space: Space, q: Floats, r_inverse: Floats) -> Floats:
    """The square Q of T = QR, with its tiny entries right to their own size, not just to 1e-16.

    T'Q should be zero above its diagonal. What is left there, in extended precision, gives the
    small rotation that takes the traces of earlier columns out of each column.
    """
    rank = r_inverse.shape[-1]
    rounded, low = _exact_matrix(space, sample.x, rank)
    t = Pair(rounded.whole.swapaxes(0, 1), low.swapaxes(0, 1))
    if sample.y_err is not None:
        t = dd.over(t, sample.y_err)
    turn = np.zeros_like(q)
    turn[:, :rank] = np.triu(r_inverse.mT @ np.triu(dd.matmul(t, q)[0], 1), 1)
    turn[~(abs(turn) < 1e-7).all(axis=-1)] = 0.0  # more would spoil Q's orthogonality
    return q + q @ (turn.mT - turn)


def _exact_matrix(space: Space, x: Floats, size: int) -> tuple[Split[Floats], Floats]:
    """Space.matrix, of shape (size, *x.shape), and what rounding took from each entry.

    The errors of all the steps are found at once. They then grow by the same recurrence.
    """
    t = dd.over(dd.exact_sum(x, -space.centre), space.half)
    high, twice = space.matrix(x, size).swapaxes(0, -2), t.high + t.high
    halves = dd.split(high)
    product, error = dd.exact_product(halves, dd.split(twice))
    error += high * (t.low + t.low)
    low = np.zeros(high.shape)
    low[1:2] = error[0] / 2
    np.add(error[1:-1], dd.exact_sum(product[1:-1], -high[:-2]).low, out=low[2:])
    for j in range(2, size):
        low[j] += twice * low[j - 1] - low[j - 2]
    return halves, low
