"""The singular value decomposition that separates a fit into one-dimensional problems.

With A = U diag(s) V', component j moves the weights along V[:, j] and the fitted values along
U[:, j], s[j] times as far. Ridge keeps the share s^2 / (s^2 + lambda) of each component, so one
decomposition serves every lambda. Without a penalty the columns of Q are such components
already, and a lower order keeps the first few whole, so one decomposition serves every order.
"""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import EPS, Floats, squares
from polyfit_cli.core.jacobi import jacobi_svd
from polyfit_cli.core.polynomial.basis import Basis
from polyfit_cli.core.reduce.triangle import Reduced

POLISH_ROUNDS = 8


class Svd(NamedTuple):
    """Each matrix has a row for each component. Those in A's null space come last, with s = 0."""

    s: Floats  # (draws or 1, size)
    u: Floats  # U': the component's fitted values, in the coordinates of Q
    v: Floats  # V': its weights
    curves: Floats  # (KV)': its Chebyshev coefficients
    noise: Floats  # (draws or 1, size): the rounding error in each row of `curves`
    mixing: Floats  # the rounding error in each entry of U'AV = diag(s)


def ridge_svd(reduced: Reduced, basis: Basis, size: int) -> Svd:
    """The components of one order. A free intercept is component 0, with s = 1."""
    free, rank = int(basis.free_intercept), min(size, reduced.rank)
    seen, own = slice(free, rank), slice(free, size)
    r = reduced.r[:, :size, :size]
    s = np.zeros((len(r), size))
    u = np.tile(np.eye(size), (len(r), 1, 1))
    v, curves, mixing = np.zeros_like(u), np.zeros_like(u), np.zeros_like(u)
    noise = np.zeros_like(s)

    if size > free:
        k, k_size, rotation = basis.rotated(size)
        r_own = r[:, seen, own]
        s[:, seen], left, right = jacobi_svd(r_own @ k)
        right, mixing[:, seen, own] = _polish(
            r_own @ k, abs(r_own) @ k_size, s[:, seen], left, right
        )
        u[:, seen, seen], v[:, own, own] = left, right @ rotation
        by_weights = right @ k.T
        traces = np.triu(np.nan_to_num(mixing[:, seen, own] / s[:, seen, None], posinf=0), 1)
        curves[:, own, own], noise[:, own] = _curves(
            r_own,
            reduced.r_inverse[:, seen, seen],
            values=s[:, own, None] * u[:, own, seen],
            by_weights=by_weights,
            bound=EPS * abs(right) @ k_size.T + traces.mT @ abs(by_weights[:, : rank - free]),
        )
    if free:
        # The constant is fitted whole, and takes out the mean of every other component.
        s[:, 0] = 1.0
        curves[:, :, 0] = (u[:, :, 0] - np.matvec(curves, r[:, 0])) / r[:, :1, 0]
        v[:, :, 0] = curves[:, :, 0] - v @ basis.to_chebyshev[0, :size]
    return Svd(s, u, v, curves, noise, mixing)


def _polish(a: Floats, a_size: Floats, s: Floats, u: Floats, v: Floats) -> tuple[Floats, Floats]:
    """V' with its tiny entries made accurate, and the error that remains in U'AV = diag(s).

    An entry of V that is off by 1e-16 matters when it multiplies a power as large as 1e20.
    The error shows above the diagonal of U'AV, as a small multiple of a singular vector with a
    larger singular value. Subtracting that multiple is a step of iterative refinement.
    """
    rank, size = a.shape[1:]
    ua_size = EPS * abs(u) @ a_size
    values = u.mT @ (s[..., None] * np.eye(rank, size))
    for rounds_left in reversed(range(POLISH_ROUNDS)):
        stray, bound = u @ (a @ v.mT - values), ua_size @ abs(v).mT
        traces = np.where(np.triu(abs(stray) > 30 * bound, 1), stray / s[..., None], 0.0)
        traces[~(abs(traces) < 1e-12)] = 0.0  # more would spoil V's orthogonality
        if not (rounds_left and traces.any()):
            break
        v = v - traces.mT @ v[:, :rank]
    return v, bound + abs(stray)


def _curves(
    r: Floats, r_inverse: Floats, values: Floats, by_weights: Floats, bound: Floats
) -> tuple[Floats, Floats]:
    """Each component's Chebyshev coefficients and their error, by the safer of two equal routes.

    Kv cancels where the weights are large. Solving Rc = s u does not, but magnifies rounding
    where R is ill conditioned.
    """
    rank = r.shape[1]
    if rank == 0:
        return by_weights, np.sqrt(squares(bound))
    r_size = np.sqrt(squares(r).sum(axis=1))[:, None]
    weights_noise = np.sqrt(squares(bound))

    by_values = by_weights.copy()
    by_values[..., :rank] = (values - by_weights[..., rank:] @ r[..., rank:].mT) @ r_inverse.mT
    carried = EPS * np.sqrt(squares(values)) + r_size * np.sqrt(squares(bound[..., rank:]))
    values_noise = np.sqrt(squares(r_inverse).sum(axis=1))[:, None] * carried

    safer = values_noise < weights_noise
    return np.where(safer[..., None], by_values, by_weights), np.fmin(values_noise, weights_noise)
