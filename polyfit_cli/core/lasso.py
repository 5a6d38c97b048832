"""The lasso's exact path, by the homotopy of Osborne, Presnell and Turlach (2000).

The lasso minimises 1/2 |Aw - z|^2 + lambda |w|_1. At its optimum the correlations c = A'(z - Aw)
equal lambda sign(w) where w is not 0, and are no larger than lambda elsewhere. While the set of
non-zero weights stays the same, w and c are linear in lambda. So lambda is lowered from one event
to the next: a weight reaches 0 and leaves the set, or a correlation reaches lambda and joins it.

Each stretch is solved afresh from a QR of the set's columns, so no error builds up along the path.
All the draws take their steps together.
"""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import EPS, Bools, Floats, Ints, norm, squares

TOLERANCE = 1e-10  # of the optimality conditions, relative to the largest that c_j could be


class Stretch(NamedTuple):
    """With the active columns first, Rw = fit - lambda pull. Arrays are (draws, ...)."""

    columns: Ints
    r: Floats
    fit: Floats
    pull: Floats
    end: Floats  # the lambda of the next event
    weight: Ints  # the one that then joins or leaves
    sign: Floats  # that it joins with; 0 if it leaves


def path(a: Floats, z: Floats, lambdas: Floats, free: Bools) -> Floats:
    """The weights, of shape (draws, lambdas, size). Those that are `free` are not penalised."""
    draws, size = z.shape
    a = np.broadcast_to(a, (draws, size, size))
    weights, signs = np.full((draws, len(lambdas), size), np.nan), np.zeros((draws, size))
    level, last = np.full(draws, np.inf), np.full(draws, -1)
    lengths = norm(a.mT)
    going = np.flatnonzero(np.isfinite(a).all(axis=(1, 2)))
    for _ in range(20 * size**2):
        if not len(going):
            break
        now = _stretch(
            a[going], lengths[going], z[going], signs[going], free, level[going], last[going]
        )
        k, j = np.nonzero((lambdas < level[going, None]) & (lambdas >= now.end[:, None]))
        if len(k):
            # Solving for each lambda, and not for the two ends, keeps a small w from cancelling.
            solved = _back_substitute(now.r, k, now.fit[k] - lambdas[j, None] * now.pull[k])
            weights[going[k, None], j[:, None], now.columns[k]] = solved
        signs[going, now.weight], level[going], last[going] = now.sign, now.end, now.weight
        going = going[now.end > lambdas.min()]
    weights += 0.0  # -0.0 is 0.0
    return weights


def is_optimal(a: Floats, z: Floats, l1: Floats, weights: Floats) -> Bools:
    c = (z[:, None] - weights @ a.mT) @ a
    miss = np.where(weights == 0, np.abs(c) - l1, np.abs(c - l1 * np.sign(weights)))
    return (miss <= TOLERANCE * (norm(a.mT) * norm(z)[:, None])[:, None]).all(axis=-1)


def _stretch(
    a: Floats, lengths: Floats, z: Floats, signs: Floats, free: Bools, level: Floats, last: Ints
) -> Stretch:
    rows, size = np.arange(len(z))[:, None], z.shape[1]
    columns = np.argsort((signs == 0) & ~free, axis=1, kind="stable")
    s, active = signs[rows, columns], ((signs != 0) | free)[rows, columns]
    both = np.concatenate([a.mT[rows, columns], z[:, None]], axis=1).mT
    triangle = np.asarray(np.linalg.qr(both, mode="r"))
    whole, qz = triangle[..., :size], triangle[..., size]
    r = np.where(active[:, :, None] & active[:, None], whole, np.eye(size))
    fit, pull = qz * active, np.asarray(np.linalg.solve(r.mT, s[..., None])[..., 0], np.float64)

    # An active weight is u - lambda v, and changes sign on the way down if u has the other sign.
    u, v = np.moveaxis(np.linalg.solve(r, np.stack([fit, pull], axis=-1)), -1, 0)
    leaves = np.where(s * u < 0, u / v, 0.0)
    # Another's correlation is c + lambda d, where c comes from the part of z that is left over.
    c, d = np.vecmat(qz * ~active, whole), np.vecmat(pull, whole)
    outside = whole * ~active[..., None] / lengths[rows, columns][:, None]
    independent = squares(outside.mT) > (16 * EPS) ** 2
    room = 1 - np.sign(c) * d
    joins = np.where(independent & (c != 0), np.abs(c) / np.maximum(room, 1e-300), 0.0)

    events = np.minimum(np.nan_to_num(np.where(active, leaves, joins)), level[:, None])
    # Rounding must not undo the event that has just happened.
    events[(columns == last[:, None]) & (events >= level[:, None] * (1 - 1e-9))] = 0.0
    first = rows[:, 0], events.argmax(axis=1)
    sign = np.where(active[first], 0.0, np.sign(c[first]))
    return Stretch(columns, r, fit, pull, np.maximum(events[first], 0), columns[first], sign)


def _back_substitute(r: Floats, owners: Ints, b: Floats) -> Floats:
    """Solve r[owners] w = b. LAPACK would copy and factor a triangle for each of them."""
    w = np.empty_like(b)
    for j in reversed(range(b.shape[1])):
        row = r[owners, j, j:]
        w[:, j] = (b[:, j] - np.vecdot(row[:, 1:], w[:, j + 1 :])) / row[:, 0]
    return w
