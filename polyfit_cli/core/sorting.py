"""Put points in order of x."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.passes import fill_blocks, in_threads


def in_full_order(x: Floats, y: Floats, y_err: Floats | None) -> Ints:
    """By x, y and y_err. Sorting by several keys is slow, so it is done only where x repeats."""
    rows = np.argsort(x)
    ordered = x[rows]
    if (repeats := ordered[1:] == ordered[:-1]).any():
        shared = np.append(repeats, False) | np.append(False, repeats)
        tied = np.sort(rows[shared])
        rows[shared] = tied[np.lexsort([key[tied] for key in (y_err, y, x) if key is not None])]
    return rows


def sorted_by_first(columns: Sequence[Floats]) -> list[Any]:
    """Where each point stood before, and then each column. Equal x stay in their order.

    On millions of points this is faster than argsort and indexing. They are dealt into buckets by
    their place in the range of x. A bucket fits in the processor's cache, and NumPy sorts whole
    numbers of up to 16 bits by radix, in linear time.
    """
    x, buckets = columns[0], np.empty(len(columns[0]), np.uint8)
    low, high = x.min(), x.max()

    def deal(part: slice) -> None:
        buckets[part] = (x[part] - low) / (high - low) * 255

    fill_blocks(deal, len(x))
    rows, found = np.argsort(buckets, kind="stable"), [np.empty(len(x)) for _ in columns]
    ends = np.searchsorted(buckets, np.arange(256, dtype=np.uint8), "right", rows).tolist()

    def settle(part: slice) -> None:
        values = x.take(rows[part])
        order = _order_of(values)
        rows[part], found[0][part] = rows[part].take(order), values.take(order)
        for column, ordered in zip(columns[1:], found[1:], strict=True):
            ordered[part] = column.take(rows[part])

    list(in_threads(settle, [slice(a, b) for a, b in pairwise([0, *ends]) if a < b]))
    return [rows, *found]


def _order_of(x: Floats) -> Ints:
    """By two 16-bit digits. Any values too close for those to tell apart get a merge sort."""
    low, high = x.min(), x.max()
    place = ((x - low) / ((high - low) or 1.0) * (2.0**32 - 1)).astype(np.uint32)
    order = np.argsort(place.astype(np.uint16), kind="stable")
    order = order.take(np.argsort((place >> 16).astype(np.uint16).take(order), kind="stable"))
    nearly = x.take(order)
    return order if (nearly[1:] >= nearly[:-1]).all() else order[np.argsort(nearly, kind="stable")]
