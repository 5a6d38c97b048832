"""What is asked of a curve in pieces, and whether the points can bear it."""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.options import Options
from polyfit_cli.model.scale import Scale
from polyfit_cli.model.tolerance import Tolerance


class Request(NamedTuple):
    options: Options
    pieces: int | None  # None leaves it to the knots, or to polyfit
    knots: tuple[float, ...]  # in x's own units
    tolerance: Tolerance | None

    @property
    def is_minimax(self) -> bool:
        return self.options.objective == ("minimax",)


def supported_orders(request: Request, dataset: Dataset) -> list[int]:
    """Ascending. One that was asked for and that the points cannot fix is a fault."""
    options, top = request.options, max(request.options.order, default=0)
    rank = dataset.sample.rank(options.through_origin, top + 1)
    size = top if options.through_origin else top + 1
    if 0 < rank < size:
        raise KeyFault("order", f"{rank} distinct x are too few for order {top}. Lower the order.")
    return sorted(options.completed(dataset).order)


def fitted_knots(request: Request, dataset: Dataset) -> Floats:
    """Ascending, in fitted units. A fault names them in x's own."""
    scale = Scale("x", dataset.labels.x_transform)
    low, high = sorted(scale.own(np.array(dataset.domain)).tolist())
    for knot in request.knots:
        if not low < knot < high:
            problem = f"{knot:.12g} is outside the range of x, {low:.12g} to {high:.12g}"
            raise KeyFault(
                "knots", f"{problem}{dataset.labels.since}. A join lies between the ends."
            )
    knots = np.sort(scale.fitted(np.array(request.knots, float)))
    if request.is_minimax and len(knots):
        _require_points(dataset, knots, max(request.options.order))
    return knots


def _require_points(dataset: Dataset, knots: Floats, order: int) -> None:
    """A minimax piece takes only its value from a neighbour, so its own points must fix it."""
    x, ends = np.unique(dataset.sample.x), np.array([dataset.domain[0], *knots, dataset.domain[1]])
    counts = np.searchsorted(x, ends[1:], "right") - np.searchsorted(x, ends[:-1])
    if counts.min() <= order:
        k = int(counts.argmin())
        low, high = sorted(Scale("x", dataset.labels.x_transform).own(ends[k : k + 2]).tolist())
        raise KeyFault(
            "knots",
            f"there are too few points from {low:.12g} to {high:.12g}: {counts[k]} distinct x, and "
            f"a piece of order {order} needs {order + 1}. Remove a knot, or lower the order.",
        )
