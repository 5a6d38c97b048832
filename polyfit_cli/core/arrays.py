"""Array types, and the sums of squares that every part of the core takes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Table = dict[str, NDArray[Any]]  # named columns of equal length

BLOCK = 8192  # rows whose features stay in the processor's cache
EPS = float(np.finfo(np.float64).eps)
EXACT = 1000 * EPS  # residuals below this share of y are rounding, and say nothing
TINY = float(np.finfo(np.float64).tiny)


def squares(a: Floats) -> Floats:
    """The sum of squares along the last axis."""
    return np.einsum("...i,...i->...", a, a)


def combine(amounts: Floats, rows: Floats) -> Floats:
    """amounts @ rows, stored by columns: NumPy is fastest when the longest axis is contiguous."""
    return (rows.mT @ amounts.mT).mT


def norm(a: Floats) -> Floats:
    """The length of each vector along the last axis, safe where its square would overflow."""
    size = np.abs(a).max(axis=-1, initial=TINY)
    return size * np.sqrt(squares(a / size[..., None]))


def tail_sums(a: Floats) -> Floats:
    """Entry j is the sum of a[..., j:]. Small tails keep their digits: nothing is subtracted."""
    return np.add.accumulate(a[..., ::-1], axis=-1)[..., ::-1]


def blocks(count: int, size: int) -> list[slice]:
    """Cut range(count) into consecutive slices of the given size."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def gram(rows: Floats) -> Floats:
    """rows @ rows.T. Without the copy, BLAS takes a routine that is slow for a few long rows."""
    return rows.copy().dot(rows.T)
