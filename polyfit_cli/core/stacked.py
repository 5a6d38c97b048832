"""Least squares on many small sets of points at once, at every order up to a highest.

Each set has its own orthonormal polynomials, which follow from a three-term recurrence (Forsythe,
1957). At the points they are the columns of Q, and their Chebyshev coefficients those of R^-1:

    b[j+1] q[j+1] = (t - a[j]) q[j] - b[j] q[j-1].

That takes a few array operations an order, where LAPACK would be called for each set. It is
accurate only while T is well conditioned, so the caller must look at `condition`.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, blocks, tail_sums
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.record import record

IN_CACHE = 2**16  # floats


@record
class Stack:
    """Points are (sets, points), with x mapped to t in [-1, 1]."""

    t: Floats
    y: Floats  # times its weight
    q: Floats  # (size, sets, points)
    a: Floats  # (size, sets, 1), as are b and z
    b: Floats
    z: Floats
    tail: Floats  # (sets, size + 1): the residual sum of squares left by the first j polynomials

    @property
    def rows(self) -> int:
        return int(self.t.shape[1])

    def take(self, sets: Ints | slice, size: int) -> Stack:
        """Some of the sets, up to a lower size."""
        q, a, b, z = (part[:size, sets] for part in (self.q, self.a, self.b, self.z))
        return Stack(self.t[sets], self.y[sets], q, a, b, z, self.tail[sets, : size + 1])

    def residuals(self) -> Iterator[Floats]:
        """Of each size in turn."""
        left = self.y
        for z, q in zip(self.z, self.q, strict=True):
            yield (left := left - z * q)

    def largest_leverage(self, count: int, y_err: Floats | None = None) -> Floats:
        """Column j: of a curve of j + 1 weights, at any of `count` values of t over the range.

        It is for a stack that has no `factor`. One with weights needs each set's `y_err` there.
        """
        size, sets = self.q.shape[:2]
        grid = Space(-1.0, 1.0).matrix(np.linspace(-1, 1, count), size)
        largest = np.empty((sets, size))
        for some in blocks(sets, IN_CACHE // count):
            total = np.zeros((count, some.stop - some.start))
            for j, series in enumerate(self.r_inverse[:, some]):
                values = grid[: j + 1].T @ series[:, : j + 1].T
                if y_err is not None:
                    values /= y_err[some].T
                total += np.square(values, out=values)
                largest[some, j] = total.max(axis=0)
        return largest

    def at(self, t: Floats) -> Floats:
        """The polynomials without weight or factor, at any t, of shape (size, sets, points)."""
        return np.array(list(self._recur(np.ones_like(t), partial(np.multiply, t))))

    @cached_property
    def r_inverse(self) -> Floats:
        """Transposed, of shape (size, sets, size): the polynomials' Chebyshev coefficients."""
        size = len(self.q)
        times_t = (np.eye(size, k=1) + np.eye(size, k=-1)) / 2  # t T_j = (T_(j+1) + T_|j-1|) / 2
        times_t[0] *= 2
        return np.array(list(self._recur(np.eye(size)[0], lambda series: series @ times_t)))

    @cached_property
    def condition(self) -> Floats:
        return np.sqrt(np.square(self.r_inverse).sum(axis=(0, 2))) * self.b[0, :, 0]

    def _recur(self, one: Floats, times_t: Callable[[Floats], Floats]) -> Iterator[Floats]:
        """The polynomials in turn, in whatever form `one` and `times_t` hold them."""
        scale = 1 / self.b
        last = now = one * scale[0]
        yield now
        for j in range(len(self.q) - 1):
            following = times_t(now)
            following -= self.a[j] * now
            if j:
                following -= self.b[j] * last
            following *= scale[j + 1]
            last, now = now, following
            yield now


def stack(
    t: Floats, y: Floats, size: int, weight: Floats | None = None, factor: Floats | None = None
) -> Stack:
    """`weight` multiplies each residual, so it is 1 / y_err. `factor` multiplies each feature."""
    first = np.ones_like(t) if factor is None else factor
    following, weighted = (first, y) if weight is None else (weight * first, weight * y)
    q, (a, b, z) = np.empty((size, *t.shape)), np.zeros((3, size, len(t), 1))
    # Taking out the mean first keeps a large offset from costing the other terms their digits.
    mean = _dot(following, weighted) / _dot(following, following)
    left = y - (mean if factor is None else mean * factor)
    if weight is not None:
        left *= weight
    for j in range(size):
        b[j] = np.sqrt(_dot(following, following))
        np.divide(following, b[j], out=q[j])
        z[j] = _dot(left, q[j])
        left -= z[j] * q[j]
        if j + 1 < size:
            following = t * q[j]
            if j:
                following -= b[j] * q[j - 1]
            a[j] = _dot(following, q[j])
            following -= a[j] * q[j]
    z[0] += mean * b[0]
    tail = tail_sums(np.hstack([z[..., 0].T ** 2, _dot(left, left)]))
    return Stack(t, weighted, q, a, b, z, tail)


def _dot(u: Floats, v: Floats) -> Floats:
    return np.asarray(np.vecdot(u, v))[:, None]
