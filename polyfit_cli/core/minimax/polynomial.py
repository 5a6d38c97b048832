"""The one polynomial of least largest error."""

from functools import partial

import numpy as np

from polyfit_cli.core.arrays import Ints
from polyfit_cli.core.minimax.exchange import Levelled, Reference
from polyfit_cli.core.minimax.points import Points
from polyfit_cli.core.minimax.working_set import solve, spread
from polyfit_cli.core.polynomial.space import Space

ALL_AT_ONCE = 3000  # rows, up to which a working set saves nothing
FIRST_SITES = 200


@np.errstate(all="ignore")
def best_polynomial(
    points: Points, space: Space, size: int, limit: float | None = None
) -> Levelled:
    """Coefficients beyond those that the x determine are 0. For `limit`, see `exchange`."""
    sites, starts, count = points.sites, points.starts[:-1], len(points.x)
    if space.through_origin:
        sites, starts = sites[sites != 0], starts[sites != 0]
    used = min(size, len(sites))
    if not used:
        return _zero(points, space, size)
    # Near the extrema of the next polynomial, so that the first reference is nearly the last.
    first = starts[spread(sites, used + 1)]
    first = np.delete(first, len(first) // 2) if len(first) > used else first
    rows: Ints = np.arange(count)
    if count > ALL_AT_ONCE:
        rows = np.union1d(first, starts[spread(sites, FIRST_SITES)])
    system, errors = partial(points.system, space, used), partial(points.errors, space)
    try:
        found = solve(system, errors, rows, count, limit, np.searchsorted(rows, first))
    except np.linalg.LinAlgError:
        found = None
    if found is None or not np.isfinite(found.error):  # the x are too close to tell so many apart
        lower = best_polynomial(points, space, used - 1, limit)
        found = lower._replace(bound=0.0)
    if missing := size - len(found.coefficients):
        return found._replace(coefficients=np.pad(found.coefficients, (0, missing)))
    return found


def _zero(points: Points, space: Space, size: int) -> Levelled:
    """Where no coefficient changes any error."""
    error = float(points.errors(space, np.zeros(1)).max())
    nothing = Reference(np.zeros(0, np.int64), np.zeros(0), np.zeros(0))
    return Levelled(np.zeros(size), error, error, 0.0, nothing)
