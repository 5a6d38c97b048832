"""A tolerance is in y's own units, and the fit is in those of any transform of y."""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.errors import KeyFault
from polyfit_cli.model.scale import Scale
from polyfit_cli.model.tolerance import Tolerance


class Band(NamedTuple):
    """A curve meets a tolerance if it is within size * scale of the middle at every point."""

    middle: Floats
    scale: Floats | None


@np.errstate(all="ignore")
def band(dataset: Dataset, tolerance: Tolerance) -> Band:
    """For the points in order of x."""
    ordered, scale = dataset.sample.ascending, Scale("y", dataset.labels.y_transform)
    y = ordered.sample.y[0]
    own = scale.own(y)
    if tolerance.relative and not own.all():
        assert dataset.source
        number = dataset.source.number(ordered.original(np.flatnonzero(own == 0)))[0]
        raise KeyFault(
            "tolerance",
            f"y is 0 on {dataset.source.place} {number}, where a share of y allows no error. "
            "Give it in y's units, or leave that point out.",
        )
    if scale.transform is None:
        return Band(y, np.abs(y) if tolerance.relative else None)
    allowed = tolerance.size * (np.abs(own) if tolerance.relative else 1.0)
    under, over = (scale.reversible(own + side * allowed) - y for side in (-1, 1))
    # A limit beyond the transform's domain, or across a pole, gives way to the other's mirror.
    usable = under * over < 0
    nearer = np.fmin(np.abs(under), np.abs(over))
    nearer = np.where(nearer > 0, nearer, np.abs(scale.slope(own)) * allowed)
    half = np.where(usable, np.abs(over - under) / 2, nearer)
    return Band(np.where(usable, y + (under + over) / 2, y), half / tolerance.size)


@np.errstate(all="ignore")
def errors(scale: Scale, y: Floats, fitted: Floats, relative: bool) -> Floats:
    """Each y less the curve, in own units or as a share of y. Infinite where the curve has none."""
    missed = np.nan_to_num(scale.errors(y, fitted), nan=np.inf, posinf=np.inf, neginf=-np.inf)
    return missed / np.abs(scale.own(y)) if relative else missed
