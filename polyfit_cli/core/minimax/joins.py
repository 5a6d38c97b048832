"""Where to join pieces, judged by fitting each alone. A join is the index of a distinct x."""

import math
from itertools import pairwise

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.minimax.exchange import Levelled
from polyfit_cli.core.minimax.points import Points
from polyfit_cli.core.minimax.polynomial import best_polynomial

PRECISION = 1000  # a piece's length is found to one part in this many
BALANCINGS = 6
HALVINGS = 10


def longest(points: Points, order: int, level: float, most: int) -> Ints | None:
    """Both ends and the joins of pieces that are each as long as this error allows.

    None if that takes more than `most` pieces.
    """
    last, edges = len(points.sites) - 1, [0]
    length = last // most
    while edges[-1] < last:
        if len(edges) > most:
            return None
        length = _reach(points, order, level, edges[-1], length)
        edges.append(edges[-1] + length)
    return _spaced(np.array(edges), order)


def evenly(points: Points, order: int, count: int) -> Ints:
    return _spaced(np.linspace(0, len(points.sites) - 1, count + 1).round().astype(np.int64), order)


def balanced(points: Points, order: int, edges: Ints, count: int) -> tuple[Ints, float]:
    """Move to `count` pieces of like errors, as if each grew as its length to the order + 1.

    Returns the best that was seen, with its largest error.
    """
    errors = _errors(points, order, edges)
    best = edges, (float(errors.max()) if len(errors) == count else math.inf)
    for _ in range(BALANCINGS):
        shares = (errors / (errors.max() or 1.0) + 1e-12) ** (1 / (order + 1))
        total = np.append(0.0, np.cumsum(shares))
        moved = np.interp(np.linspace(0, total[-1], count + 1), total, edges)
        before, edges = edges, _spaced(moved.round().astype(np.int64), order)
        if np.array_equal(before, edges):
            break
        errors = _errors(points, order, edges)
        if errors.max() < best[1]:
            best = edges, float(errors.max())
        if errors.min() > 0.95 * errors.max():
            break
    return best


def tightest(points: Points, order: int, count: int, level: float) -> Ints | None:
    """Bisect below this level for the least that `count` pieces reach, which finds any corners."""
    best, low = None, 0.0
    for _ in range(HALVINGS):
        middle = math.sqrt(low * level) if low else level / (2 if best is None else 8)
        edges = longest(points, order, middle, count)
        if edges is None:
            low = middle
        else:
            best, level = edges, middle
        if low > 0.98 * level:
            break
    while best is not None and len(best) <= count:
        widest = np.diff(best).argmax()
        best = np.insert(best, widest + 1, (best[widest] + best[widest + 1]) // 2)
    return None if best is None else _spaced(best, order)


def _errors(points: Points, order: int, edges: Ints) -> Floats:
    known, pieces = points.least_errors, [(order, *ends) for ends in pairwise(edges.tolist())]
    for piece in set(pieces).difference(known):
        part = points.between(*piece[1:])
        known[piece] = best_polynomial(part, part.space, order + 1).error
    return np.array([known[piece] for piece in pieces])


def _reach(points: Points, order: int, level: float, first: int, guess: int) -> int:
    """How many sites further a piece from `first` can go. It can always meet order + 1 of them."""
    room = len(points.sites) - 1 - first
    good, bad, tries = min(order, room), room + 1, 0
    while bad - good > 1 + good // PRECISION or good < room == bad - 1:
        length = min(max(guess, good + 1 + good // PRECISION), bad - 1 - good // PRECISION, room)
        length = room if bad > room and guess >= room else max(length, good + 1)
        part = points.between(first, first + length)
        found = best_polynomial(part, part.space, order + 1, level)
        if found.error <= level + found.rounding:
            good = length + _beyond(points, first + length, bad - 1 - length, part, found, level)
        elif found.bound > level:  # the reference's rows are too much, whatever follows them
            bad = max(int(part.sites.searchsorted(part.x[found.reference.rows.max()])), good + 1)
        else:
            bad = length
        tries += 1
        if tries <= 3:  # on a smooth curve the error grows as a power of the length
            ratio = level / ((found.error + found.bound) / 2 + 1e-300)
            guess = round(length * min(ratio ** (1 / (order + 1)), 8.0))
        else:
            guess = 2 * good if bad > room else min((good + bad) // 2, 2 * good)
    return good


def _beyond(
    points: Points, last: int, most: int, part: Points, found: Levelled, level: float
) -> int:
    """How many more sites the curve of a part that ends at `last` meets, just as it is."""
    most = min(most, len(part.sites) // 8)
    if most < 1:
        return 0
    ahead = points.between(last + 1, last + most)
    missed = np.flatnonzero(~(ahead.errors(part.space, found.coefficients) <= level))
    return int(ahead.sites.searchsorted(ahead.x[missed[0]])) if len(missed) else most


def _spaced(edges: Ints, order: int) -> Ints:
    """Moved apart where a piece would have too few sites to determine it."""
    least = order * np.arange(len(edges))
    return np.minimum(np.maximum.accumulate(edges - least), edges[-1] - least[-1]) + least
