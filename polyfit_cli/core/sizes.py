"""The sizes of very many residuals. One pass serves their sum of squares and every search."""

from collections.abc import Iterator

import numpy as np

from polyfit_cli.core.arrays import BLOCK, Floats, Ints, blocks, squares
from polyfit_cli.core.passes import each_block

RUN = 32  # residuals, of which only the largest size is kept; it divides the rows of a block


class Sizes:
    """Of values over their errors. A value that is NaN is never found."""

    def __init__(self, values: Floats, errors: Floats | None) -> None:
        self._values, self._errors = values, errors

        def of_block(rows: slice) -> tuple[float, Floats]:
            sizes = self._at(rows)
            return float(squares(sizes)), np.fmax.reduceat(sizes, np.arange(0, len(sizes), RUN))

        totals, peaks = zip(*each_block(of_block, len(values)), strict=True)
        self.total: float = sum(totals)  # of their squares
        self._peaks = np.nan_to_num(np.concatenate(peaks), nan=-1.0, posinf=np.inf)

    def at_least(self, limit: float) -> Iterator[Ints]:
        """The positions of those so large, ascending, a few at a time."""
        runs = np.flatnonzero(self._peaks >= limit)
        for some in blocks(len(runs), 16 * BLOCK // RUN):
            yield self._among(runs[some], limit)

    def largest(self, most: int) -> Ints:
        """Their positions, with the very largest first. They are in the runs that peak highest."""
        runs = _highest(self._peaks, most)
        at = self._among(runs, self._peaks[runs].min() if len(runs) == most else 0.0)
        at = at[_highest(self._at(at), most)]
        return at[np.argsort(-self._at(at), kind="stable")]

    def _among(self, runs: Ints, limit: float) -> Ints:
        at = np.add.outer(RUN * runs, np.arange(RUN)).ravel()
        at = at[: np.searchsorted(at, len(self._values))]
        return at[self._at(at) >= limit]

    def _at(self, rows: Ints | slice) -> Floats:
        values = self._values[rows]
        return np.abs(values if self._errors is None else values / self._errors[rows])


def _highest(values: Floats, most: int) -> Ints:
    """Their positions, ascending."""
    if len(values) <= most:
        return np.arange(len(values))
    return np.sort(np.argpartition(-values, most)[:most])
