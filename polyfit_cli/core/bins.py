"""Very many points in order of x, cut into bins across which a curve hardly changes.

The range of y in a bin then bounds the residuals of any curve there, so a search for large ones
can skip nearly every row. Nothing is sampled: the result is the same.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyfit_cli.core.arrays import BLOCK, EPS, Bools, Floats
from polyfit_cli.core.memo import memo
from polyfit_cli.core.passes import LONG, each_block
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.sample import Sample

FEWEST = 2048  # bins
LARGEST = 1024  # rows in one


def is_long(sample: Sample) -> bool:
    return sample.rows >= LONG and len(sample.y) == 1


def binned(values: NDArray[Any]) -> NDArray[Any]:
    """With a row for each whole bin. The last few values may be in none."""
    size = min(LARGEST, len(values) // FEWEST)
    return values[: len(values) // size * size].reshape(-1, size)


@np.errstate(invalid="ignore")
def angles(sample: Sample, space: Space) -> Floats:
    """With t = cos(a), T_j is cos(j a). This bounds the change of a in each bin, or is NaN."""
    x = binned(sample.x[0])
    first, last = np.arccos(space.mapped(x[:, [0, -1]])).T
    return first - last + 4 * EPS**0.5


class Misses(NamedTuple):
    """Bounds on the largest |y - f(x)| in each bin, of shape (curves, bins). NaN for no bound."""

    least: Floats
    most: Floats

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, sample: Sample, space: Space, curves: Floats) -> Misses:
        """No T_j changes by more than j times the angle."""
        if "y in bins" not in (known := memo(sample)):
            known["y in bins"] = np.minmax(binned(sample.y[0]), axis=1)
        (low, high), x = known["y in bins"], binned(sample.x[0])
        first, last, size = x[:, 0], x[:, -1], curves.shape[1]
        change = np.outer(np.arange(size), angles(sample, space)) + 16 * EPS
        if space.through_origin:
            change += (last - first) / space.unit
        values, change = curves @ space.matrix(first, size), np.abs(curves) @ change
        largest = np.maximum(high - values, values - low)
        return cls(largest - change, largest + change)

    @property
    def may_hold_largest(self) -> Bools:
        return self.may_exceed(np.fmax.reduce(self.least, axis=1, keepdims=True))

    def may_exceed(self, limit: Floats | float) -> Bools:
        return ~(self.most < limit).all(axis=0)


def each_chosen[Result](
    work: Callable[[slice], Result],
    sample: Sample,
    chosen: Bools | None,
    block: int = BLOCK,
    width: int = 1,
) -> Iterable[Result]:
    """A pass over at least the chosen bins and the rows that are in no bin. None chooses all."""
    if chosen is None or chosen.mean() > 1 / 16:
        return each_block(work, sample.rows, block, width)
    size = binned(sample.x[0]).shape[1]
    parts = [slice(k * size, (k + 1) * size) for k in np.flatnonzero(chosen).tolist()]
    if len(chosen) * size < sample.rows:
        parts.append(slice(len(chosen) * size, sample.rows))
    return map(work, parts)
