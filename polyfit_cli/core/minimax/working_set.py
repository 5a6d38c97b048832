"""Minimax on any number of rows: exchange among a few, and add those that are then missed most."""

from collections.abc import Callable

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.minimax.exchange import Levelled, exchange, first_reference, independent_rows

MOST_ROUNDS = 60


def solve(
    system: Callable[[Ints], tuple[Floats, Floats]],
    errors: Callable[[Floats], Floats],
    rows: Ints,
    count: int,
    limit: float | None = None,
    independent: Ints | None = None,
) -> Levelled:
    """`system` gives some rows of a and b, and `errors` the sizes of all `count` errors.

    The first `rows` must determine the unknowns; `independent` are places among them that do.
    """
    a, b = system(rows)
    reference = first_reference(a, b, independent_rows(a) if independent is None else independent)
    for _ in range(MOST_ROUNDS):
        found = exchange(a, b, reference, limit)
        if len(rows) == count or (limit is not None and found.bound > limit):
            break
        sizes, level, reference = errors(found.coefficients), found.error, found.reference
        found = found._replace(error=float(sizes.max()))
        if found.optimal or (limit is not None and found.error <= limit):
            break
        peaks = _peaks(sizes, 32 + 4 * a.shape[1])
        added = np.setdiff1d(peaks[sizes[peaks] > level], rows, assume_unique=True)
        if not len(added):
            break
        more_a, more_b = system(added)
        rows, a, b = np.append(rows, added), np.vstack([a, more_a]), np.append(b, more_b)
    return found._replace(reference=found.reference._replace(rows=rows[found.reference.rows]))


def spread(x: Floats, count: int) -> Ints:
    """The places of `count` of these ascending, distinct x, near the extrema of a Chebyshev T."""
    if count >= len(x):
        return np.arange(len(x))
    steps = np.arange(count)
    wanted = x[0] + (x[-1] - x[0]) * np.sin(steps * (np.pi / 2 / max(count - 1, 1))) ** 2
    places = np.maximum.accumulate(np.searchsorted(x, wanted) - steps)
    return np.minimum(places, len(x) - count) + steps


def _peaks(sizes: Floats, stretches: int) -> Ints:
    """The place of the largest in each stretch."""
    width = -(-len(sizes) // stretches)
    whole = len(sizes) // width * width
    peaks = sizes[:whole].reshape(-1, width).argmax(axis=1) + np.arange(0, whole, width)
    return peaks if whole == len(sizes) else np.append(peaks, whole + sizes[whole:].argmax())
