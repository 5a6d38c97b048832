"""Try the candidates that a request leaves open, and choose one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.minimax import pieces as minimax
from polyfit_cli.core.minimax.pieces import Approximation
from polyfit_cli.core.polynomial.piecewise import Piecewise
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.pieces.allowance import Band, band
from polyfit_cli.fitting.pieces.request import Request, fitted_knots, supported_orders
lazy from polyfit_cli.core.spline import fit as splines

if TYPE_CHECKING:
    from polyfit_cli.core.spline.fit import Spline

COMPARED_ROWS = 100_000  # beyond this, a fuller table is not worth its time
HALVINGS = 12  # of the range in which the least weighted error lies


class Search(NamedTuple):
    best: Approximation | Spline
    tried: Sequence[Approximation | Spline]


def search(dataset: Dataset, request: Request) -> Search:
    orders = supported_orders(request, dataset)
    knots, sample = fitted_knots(request, dataset), dataset.sample.ascending.sample
    x = sample.x[0]
    if x[0] == x[-1]:
        raise KeyFault("x", "every x is the same, so there is no curve to follow.")
    if not request.is_minimax:
        return _splines(dataset, request, orders, knots)
    origin, tolerance = request.options.through_origin, request.tolerance
    target = band(dataset, tolerance) if tolerance else Band(sample.y[0], sample.y_err)
    size = tolerance.size if tolerance else 0.0
    if request.pieces or len(knots):
        tried = []
        for order in orders:
            tried.append(_minimax(x, target, order, request.pieces or 1, knots, origin))
            if tried[-1].error <= size:
                break
        best = min(tried, key=lambda one: one.error)
    else:
        best, tried = minimax.cheapest(x, *target, size, orders, origin)
    if tolerance and sample.y_err is not None and best.error <= size:
        best = _weighted(x, sample.y[0], sample.y_err, target, size, best, origin)
    return Search(best, tried)


def fewer_pieces(dataset: Dataset, request: Request, found: Search) -> list[Approximation]:
    """2, 4, 8, ... pieces, well short of those that a tolerance took, to show what they buy."""
    best, sample = found.best, dataset.sample.ascending.sample
    if not request.tolerance or request.pieces or request.knots or sample.rows > COMPARED_ROWS:
        return []
    known = {one.pieces for one in found.tried if one.order == best.order}
    counts = [count for count in (2, 4, 8, 16) if count <= 0.7 * best.pieces and count not in known]
    target = band(dataset, request.tolerance)
    return [minimax.with_count(sample.x[0], *target, best.order, count) for count in counts]


def _minimax(
    x: Floats, target: Band, order: int, count: int, knots: Floats, origin: bool
) -> Approximation:
    if len(knots):
        return minimax.with_knots(x, *target, order, knots)
    if count == 1:
        return minimax.single(x, *target, order, origin)
    if (distinct := 1 + np.count_nonzero(np.diff(x))) < (needed := count * order + 1):
        raise KeyFault(
            "pieces",
            f"{count} pieces of order {order} need {needed} distinct x, and there are "
            f"{distinct}. Use fewer pieces, or a lower order.",
        )
    return minimax.with_count(x, *target, order, count)


def _weighted(
    x: Floats,
    y: Floats,
    y_err: Floats,
    allowed: Band,
    size: float,
    met: Approximation,
    origin: bool,
) -> Approximation:
    """Of the curves with this order and these joins that meet the tolerance, the one with the
    least weighted error. Each step narrows the band to a level of that error.
    """
    knots = met.curve.knots if isinstance(met.curve, Piecewise) else np.zeros(0)
    half = size * (1.0 if allowed.scale is None else allowed.scale)
    low, high = 0.0, float(np.max(np.abs(y - met.curve(x)) / y_err))
    for _ in range(HALVINGS):
        level = (low + high) / 2
        under = np.maximum(allowed.middle - half, y - level * y_err)
        over = np.minimum(allowed.middle + half, y + level * y_err)
        if not (under < over).all():
            break
        narrowed = Band((under + over) / 2, (over - under) / 2)
        found = _minimax(x, narrowed, met.order, 1, knots, origin)
        if found.error <= 1:
            met, high = found._replace(error=met.error), level
        else:
            low = level
    return met


def _splines(dataset: Dataset, request: Request, orders: list[int], knots: Floats) -> Search:
    sample = dataset.sample.ascending.sample
    points = sample.x[0], sample.y[0], sample.y_err, dataset.sigma
    winners, tried = [], []
    for order in orders:
        if len(knots):
            best = splines.with_knots(*points, order, knots)
        elif request.pieces:
            best = splines.with_count(*points, order, request.pieces)
        else:
            best, others = splines.automatic(*points, order)
            tried += others
        winners.append(best)
    return Search(min(winners, key=lambda one: one.score), tried or winners)
