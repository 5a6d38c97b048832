"""Put points in order of x."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, blocks
from polyfit_cli.core.passes import in_threads

DEALT = 2**17  # points at a time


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
    x, parts = columns[0], blocks(len(columns[0]), DEALT)
    low, high, buckets = x.min(), x.max(), np.empty(len(x), np.uint8)
    rows, found = np.empty(len(x), np.int32), [np.empty(len(x)) for _ in columns]

    def count(part: slice) -> Ints:
        buckets[part] = (x[part] - low) / (high - low) * 255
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


def _order_of(x: Floats) -> Ints:
    """By two 16-bit digits. Any values too close for those to tell apart get a merge sort."""
    low, high = x.min(), x.max()
    place = ((x - low) / ((high - low) or 1.0) * (2.0**32 - 1)).astype(np.uint32)
    order = np.argsort(place.astype(np.uint16), kind="stable")
    order = order.take(np.argsort((place >> 16).astype(np.uint16).take(order), kind="stable"))
    nearly = x.take(order)
    return order if (nearly[1:] >= nearly[:-1]).all() else order[np.argsort(nearly, kind="stable")]
