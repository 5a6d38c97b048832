"""Put points in order of x."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, blocks
from polyfit_cli.core.passes import in_threads

DEALT = 2**16  # points at a time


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
    x. A bucket fits in the processor's cache, and NumPy sorts whole numbers of up to 16 bits by
    radix, in linear time.
    """
    x, parts = columns[0], blocks(len(columns[0]), DEALT)
    bucket_of, buckets = _even_buckets(x), np.empty(len(x), np.uint8)
    rows, found = np.empty(len(x), np.int32), [np.empty(len(x)) for _ in columns]

    def count(part: slice) -> Ints:
        buckets[part] = bucket_of(x[part])
        return np.bincount(buckets[part], minlength=256)

    counts = np.array(list(in_threads(count, parts, at_a_time=2)))  # (parts, buckets)
    ends = np.cumsum(counts.T).reshape(256, -1).T  # of each part's share of each bucket

    def deal(k: int) -> None:
        order = np.argsort(buckets[parts[k]], kind="stable")
        places = np.repeat(ends[k] - np.cumsum(counts[k]), counts[k]) + np.arange(len(order))
        rows[places] = parts[k].start + order
        for column, dealt in zip(columns, found, strict=True):
            dealt[places] = column[parts[k]].take(order)

    def settle(bucket: slice) -> None:
        order = _order_of(found[0][bucket])
        rows[bucket] = rows[bucket].take(order)
        for column in found:
            column[bucket] = column[bucket].take(order)

    list(in_threads(deal, range(len(parts)), at_a_time=2))
    list(in_threads(settle, [slice(a, b) for a, b in pairwise([0, *ends[-1].tolist()]) if a < b]))
    return [rows, *found]


def _even_buckets(x: Floats) -> Callable[[Floats], Any]:
    """Numbers from 0 to 255 that rise with x, and share it about equally even over decades.

    A search among the quantiles is slow, so it is done once for each first half of a float32.
    Those are finest near 0, so x is measured from where its points are densest.
    """
    some = np.sort(x[:: 1 + len(x) // 8192])
    edges = some[np.arange(1, 256) * len(some) // 256]
    gaps = np.diff(edges)
    origin = edges[np.where(gaps > 0, gaps, np.inf).argmin()]
    unit = (edges[-1] - edges[0]) or 1.0
    halves = (np.arange(2**16, dtype=np.uint32) << 16).view(np.float32)
    table = np.searchsorted(((edges - origin) / unit).astype(np.float32), halves).astype(np.uint8)

    @np.errstate(over="ignore")
    def bucket_of(values: Floats) -> Any:
        return table.take(((values - origin) / unit).astype(np.float32).view(np.uint32) >> 16)

    return bucket_of


def _order_of(x: Floats) -> Ints:
    """By place in their range. That leaves a merge sort little to do, and often nothing."""
    low, high = np.minmax(x)
    place = ((x - low) / ((high - low) or 1.0) * (2**16 - 1)).astype(np.uint16)
    order = np.argsort(place, kind="stable")
    nearly = x.take(order)
    return order if (nearly[1:] >= nearly[:-1]).all() else order[np.argsort(nearly, kind="stable")]
