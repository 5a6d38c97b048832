"""Minimax curves of one or more pieces, and the cheapest that is within a tolerance.

x is ascending and may repeat. The error at a point is |f(x) - y|, divided by any `scale`.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import EPS, Floats, Ints
from polyfit_cli.core.minimax import joins
from polyfit_cli.core.minimax.joined import Joined
from polyfit_cli.core.minimax.points import Points
from polyfit_cli.core.minimax.polynomial import best_polynomial
from polyfit_cli.core.minimax.scatter import least_error
from polyfit_cli.core.minimax.swing import swing
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.piecewise import Piecewise
from polyfit_cli.core.polynomial.space import Space

MOST_PIECES = 100
SITES_A_COEFFICIENT = 2  # on average; with fewer, pieces only copy the table
MOST_SHOWN = 256  # coefficients, of a curve that only shows how small an error is possible
TIGHTENINGS = 6
MOST_FAILURES = 4  # orders that looked cheaper, and were not once their pieces had to meet
WORTHWHILE = 0.8  # twice the pieces must leave no more than this share of the error


class Approximation(NamedTuple):
    curve: Curve | Piecewise
    order: int
    pieces: int
    error: float  # the largest scaled error
    optimal: bool  # for its order and its joins


def single(
    x: Floats, y: Floats, scale: Floats | None, order: int, through_origin: bool = False
) -> Approximation:
    return _single(Points.of(x, y, scale), order, through_origin)


def with_knots(
    x: Floats, y: Floats, scale: Floats | None, order: int, knots: Iterable[float]
) -> Approximation:
    """Pieces that meet in value. Each needs order + 1 distinct x, counting any at its ends."""
    points, inner = Points.of(x, y, scale), np.sort(np.fromiter(knots, np.float64))
    if not len(inner):
        return _single(points, order)
    edges = np.concatenate([x[:1], inner, x[-1:]])
    held = np.searchsorted(points.sites, edges[1:], "right") - points.sites.searchsorted(edges[:-1])
    if order < 1 or held.min() <= order:
        raise ValueError("Pieces need an order of 1 or more, and each more distinct x than that.")
    return _solved(Joined(points, order, inner))


def with_count(x: Floats, y: Floats, scale: Floats | None, order: int, count: int) -> Approximation:
    """So many pieces, joined at rows. It takes count * order + 1 distinct x."""
    points = Points.of(x, y, scale)
    if count == 1:
        return _single(points, order)
    if order < 1 or len(points.sites) <= count * order:
        raise ValueError("Pieces need an order of 1 or more, and each more distinct x than that.")
    even = joins.evenly(points, order, count)
    edges, level = joins.balanced(points, order, even, count)
    choices = edges, joins.tightest(points, order, count, level), even
    tried = [_joined(points, order, choice) for choice in choices if choice is not None]
    return _solved(min(tried, key=lambda joined: joined.best().error))


def cheapest(
    x: Floats,
    y: Floats,
    scale: Floats | None,
    tolerance: float,
    orders: Iterable[int],
    through_origin: bool = False,
) -> tuple[Approximation, list[Approximation]]:
    """The lowest order that meets it, else the pieces with the fewest coefficients, else the
    curve of least error; and all that were tried. A curve through the origin has one piece.

    The error of a curve that swings beyond the tolerance is the size of its swing.
    """
    points, ascending = Points.of(x, y, scale), sorted(set(map(int, orders)))
    tried: list[Approximation] = []
    for order in ascending:
        size = order if through_origin else order + 1
        if tried and size > len(points.sites):
            break
        tried.append(_judged(points, _single(points, order, through_origin), tolerance))
        if tried[-1].error <= tolerance:
            return tried[-1], tried
    if not through_origin:
        tried += _in_pieces(points, ascending, tolerance) or _doubled(points, ascending, tolerance)
    if met := [each for each in tried if each.error <= tolerance]:
        return min(met, key=lambda each: (_cost(each), each.error)), tried
    least = min(each.error for each in tried)
    return min((each for each in tried if each.error <= least * (1 + 1e-9)), key=_cost), tried


def _cost(found: Approximation) -> int:
    return found.pieces * (found.order + 1)


def _most(points: Points, order: int) -> int:
    return min(MOST_PIECES, len(points.sites) // (SITES_A_COEFFICIENT * (order + 1)))


def _curve(space: Space, chebyshev: Floats) -> Curve:
    return Curve(space, chebyshev, np.full((len(chebyshev), len(chebyshev)), np.nan))


def _single(points: Points, order: int, through_origin: bool = False) -> Approximation:
    space = replace(points.space, through_origin=through_origin)
    found = best_polynomial(points, space, max(space.size(order), 1))
    return Approximation(_curve(space, found.coefficients), order, 1, found.error, found.optimal)


def _joined(points: Points, order: int, edges: Ints) -> Joined:
    return Joined(points, order, points.sites[edges[1:-1]])


def _solved(joined: Joined, *, ease: bool = True) -> Approximation:
    found = joined.best()
    unknowns = joined.eased(found) if ease else found.coefficients
    pieces = tuple(map(_curve, joined.spaces, joined.chebyshev(unknowns), strict=True))
    error = float(joined.errors(unknowns).max())
    optimal = found._replace(error=error).optimal
    return Approximation(Piecewise(pieces), joined.order, len(pieces), error, optimal)


def _judged(points: Points, found: Approximation, tolerance: float) -> Approximation:
    """With the size of any swing beyond the tolerance as its error."""
    worst = 0.0
    for piece in found.curve.pieces if isinstance(found.curve, Piecewise) else [found.curve]:
        first, last = points.sites.searchsorted([piece.space.low, piece.space.high]).tolist()
        worst = max(worst, swing(points.between(first, last), piece, found.error))
    return found._replace(error=worst) if worst > max(tolerance, found.error) else found


def _attempt(points: Points, order: int, edges: Ints, tolerance: float) -> Approximation:
    return _judged(points, _solved(_joined(points, order, edges), ease=False), tolerance)


def _in_pieces(points: Points, orders: list[int], tolerance: float) -> list[Approximation]:
    """Pieces that meet the tolerance, at each order that might be the cheapest."""
    if tolerance < max(least_error(points), EPS * np.abs(points.y / points.scale).max()):
        return []
    apart: dict[int, Ints] = {}  # pieces that need not meet are never more than those that do
    budget = math.inf
    for order in sorted(orders, key=lambda order: abs(order - 5)):
        most = int(min(_most(points, order), budget / (order + 1)))
        edges = joins.longest(points, order, tolerance, most) if order and most > 1 else None
        if edges is not None:
            apart[order] = edges
            budget = min(budget, 1.5 * max(len(edges) - 1, 2) * (order + 1))
    met: list[Approximation] = []
    failures = 0
    for order in sorted(apart, key=lambda order: (len(apart[order]) - 1) * (order + 1)):
        most = min([_most(points, order), *((_cost(each) - 1) // (order + 1) for each in met)])
        if found := _meeting(points, order, tolerance, apart[order], most):
            met.append(found)
        elif (failures := failures + 1) == MOST_FAILURES:
            break
    return met


def _meeting(
    points: Points, order: int, tolerance: float, edges: Ints, most: int
) -> Approximation | None:
    """From the joins of pieces that meet the tolerance apart, to few that meet each other too."""
    least, level = max(len(edges) - 1, 2), tolerance
    if least > most:
        return None

    for _ in range(TIGHTENINGS):
        even = joins.balanced(points, order, edges, max(len(edges) - 1, 2))[0]
        found = _attempt(points, order, even, tolerance)
        if found.error > tolerance and len(edges) > 2 and not np.array_equal(even, edges):
            uneven = _attempt(points, order, edges, tolerance)
            found = min(found, uneven, key=lambda each: each.error)
        if found.error <= tolerance:
            break
        level *= min(max(tolerance / found.error, 0.5), 0.9)
        shorter = joins.longest(points, order, level, most)
        if shorter is None:
            return None
        edges = shorter
    else:
        return None
    return _thinned(points, tolerance, found, even, least)


def _thinned(
    points: Points, tolerance: float, found: Approximation, edges: Ints, least: int
) -> Approximation:
    """Take pieces away while the tolerance is met: several at a time, and fewer after a miss."""
    stride = max(found.pieces // 6, 1)
    while (stride := min(stride, found.pieces - least)) > 0:
        fewer = joins.balanced(points, found.order, edges, found.pieces - stride)[0]
        if (rival := _attempt(points, found.order, fewer, tolerance)).error <= tolerance:
            found, edges = rival, fewer
        else:
            stride //= 2
    return found


def _doubled(points: Points, orders: list[int], tolerance: float) -> Iterator[Approximation]:
    """Ever more pieces, for as long as that helps, to show how small an error is possible."""
    floor = least_error(points)
    for order in sorted(
        {min(orders, key=lambda order: abs(order - near)) for near in (3, 7, 15)} - {0}
    ):
        most = min(_most(points, order), MOST_SHOWN // (order + 1))
        edges = joins.evenly(points, order, 1)
        errors = [math.inf, _single(points, order).error]
        while len(edges) <= most:
            edges, apart = joins.balanced(points, order, edges, min(2 * (len(edges) - 1), most))
            if apart > WORTHWHILE * errors[-2] or apart < floor * WORTHWHILE:
                break
            found = _attempt(points, order, edges, tolerance)
            if found.error < floor:
                break
            errors.append(apart)
            yield found
