"""Cholesky QR: the triangle of very many points from T'T = R'R, where T is well conditioned.

Chebyshev polynomials multiply as cosines do: 2 T_i T_j = T_(i+j) + T_|i-j|. So all of T'T
follows from its first and last rows, and a point costs p operations where QR needs p^2.
"""

import numpy as np

from polyfit_cli.core.arrays import BLOCK, EPS, Bools, Floats, squares
from polyfit_cli.core.bins import angles, is_long
from polyfit_cli.core.passes import each_block
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.householder import Triangle, by_householder
from polyfit_cli.core.sample import Sample
lazy from polyfit_cli.core.quadrature import Rule, features, known_rule, new_rule, outside

LOSS = 1e-10  # the most that R may be off by, relative to its smallest singular value
MANY_TERMS = 8  # with fewer, quadrature is no faster
NARROW = 0.025  # radians of the highest feature across a bin; its sums then keep 14 digits
GOLDEN = 0.6180339887498949  # rows picked at its multiples are spread evenly, even in cyclic data


def by_gram(sample: Sample, space: Space, size: int) -> Triangle | None:
    """None where the points are too few to gain, or lie too unevenly for it to be accurate."""
    count = 512 + size**2 // 2  # evenly spaced points need to be about size^2 to condition T well
    if sample.rows < 4 * count or sample.y.size < BLOCK:
        return None
    # The residual sum of squares is y'y - z'z, which cancels when the fit is close. So y is
    # replaced by its residual from a pilot fit to a few of the rows.
    some = sample.take((np.arange(count) * GOLDEN % 1 * sample.rows).astype(np.int64))
    r, z, left = by_householder(some, space, size)
    if not _accurate(r.mT @ r, 100 * LOSS):
        return None
    pilot = _solve(r, z)
    if (narrow := _narrow_bins(sample, space, size)) is None:
        return _factored(pilot, *_sums(sample, space, pilot))
    rule = known_rule(sample, space)
    if rule and len(rule.reference) <= size:
        known = np.pad(rule.reference, (0, size - len(rule.reference)))[None]
        if squares(np.matvec(r, known) - z) < left:  # it fits about as well as the pilot
            return _factored(known, *_sums_by_rule(sample, space, known, rule, narrow))
    rule = new_rule(sample, space, pilot[0])
    return _factored(pilot, *_sums_by_rule(sample, space, pilot, rule, narrow))


def _factored(
    pilot: Floats, first: Floats, last: Floats, moment: Floats, rest: Floats
) -> Triangle | None:
    size = pilot.shape[1]
    sums = np.hstack([first, 2 * last[:, 1:] - first[:, -2::-1]])  # of T_0 .. T_(2p-2)
    i, j = np.indices((size, size))
    gram = (sums[:, i + j] + sums[:, abs(i - j)]) / 2
    if not _accurate(gram, LOSS):
        return None

    r = np.linalg.cholesky(gram, upper=True)
    gained = _solve(r.mT, moment)
    z, beyond = np.matvec(r, pilot) + gained, np.maximum(rest - squares(gained), 0)
    pilot_was_near = rest <= 100 * beyond + (100 * EPS) ** 2 * squares(z)
    return (r, z, beyond) if pilot_was_near.all() else None


def _accurate(gram: Floats, loss: float) -> bool:
    if not np.isfinite(gram).all():
        return False
    values = np.linalg.eigvalsh(gram)
    return bool((gram.shape[-1] * EPS * values[:, -1] < loss * values[:, 0]).all())


def _solve(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.linalg.solve(a, b[..., None])[..., 0], np.float64)


def _sums(sample: Sample, space: Space, pilot: Floats) -> list[Floats]:
    """The first and last rows of T'T; and T'e and e'e, for the pilot's residual e."""

    def of_block(rows: slice) -> list[Floats]:
        t, y = sample.take(rows).system(space, pilot.shape[1])
        e = y - np.vecmat(pilot, t)
        return [*(np.matvec(t, v) for v in (t[:, 0], t[:, -1], e)), np.vecdot(e, e)]

    parts = each_block(of_block, sample.rows, width=pilot.size)
    # Along the last axis NumPy adds in pairs, so rounding does not grow with the rows.
    return [np.stack(part, axis=-1).sum(axis=-1) for part in zip(*parts, strict=True)]


def _narrow_bins(sample: Sample, space: Space, size: int) -> Bools | None:
    """Those across which the highest feature hardly turns, if quadrature would save time."""
    if size < MANY_TERMS or not (is_long(sample) and sample.is_plain and sample.is_ascending):
        return None
    narrow = size * angles(sample, space) <= NARROW
    return narrow if narrow.mean() > 0.5 else None


def _sums_by_rule(
    sample: Sample, space: Space, pilot: Floats, rule: Rule, narrow: Bools
) -> list[Floats]:
    """What `_sums` gives, by quadrature in the narrow bins."""
    size = pilot.shape[1]
    t = features(space, rule.nodes[narrow].reshape(1, -1), size)
    ones, firsts, seconds = rule.weights[:, narrow].reshape(3, 1, -1)
    sums = [(t * v[:, None]).sum(axis=-1) for v in (t[:, 0] * ones, t[:, -1] * ones, firsts)]
    sums.append(seconds.sum(axis=-1))
    if not (rest := outside(sample, narrow)).rows:
        return sums
    return [a + b for a, b in zip(sums, _sums(rest, space, pilot), strict=True)]
