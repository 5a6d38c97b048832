"""What a fit's residuals say about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import EPS, Bools, Floats, squares
from polyfit_cli.core.distributions import f_above, two_sided
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.triangle import reduce
from polyfit_cli.core.ridge.leverage import row_blocks
from polyfit_cli.core.ridge.optimum import Optimum
from polyfit_cli.core.sample import Sample

OUTLIER_RISK = 0.01  # that a clean file has any point flagged, however many rows it has
STRUCTURE_RISK = 0.001  # for each of the two tests
STRUCTURE_ROWS = 100_000
EXACT = 1000 * EPS  # residuals below this share of y are rounding, and say nothing


@dataclass(frozen=True)
class Residuals:
    raw: Floats
    scaled: Floats  # divided by y_err
    leverage: Floats
    studentized: Floats
    threshold: float
    structured: bool

    @cached_property
    def outliers(self) -> Bools:
        return (self.studentized > self.threshold) | (self.studentized < -self.threshold)


def examine(sample: Sample, cell: Optimum, curve: Curve) -> Residuals:
    """The residuals of a curve fitted to one draw, in a cell with this optimum."""
    raw = sample.y[0] - curve(sample.x[0])
    scaled = raw if sample.y_err is None else raw / sample.y_err
    rss, freedom = float(squares(scaled)), sample.rows - float(cell.dof[0, 0, 0])
    rounding = EXACT**2 * float(cell.reduced.tail[0, 0])
    telling = rss > rounding and freedom > 1.001

    leverage, studentized = np.empty(sample.rows), np.full(sample.rows, np.nan)
    for rows in row_blocks(sample, cell):
        slack = rows.residuals(cell.groups[0][1])[1][0, 0]
        leverage[rows.where] = 1 - np.nan_to_num(slack)
        if telling:
            # Against the scatter of the other points, so that an outlier cannot hide itself.
            r, slack = scaled[rows.where], np.where(slack > 1e-12, slack, np.nan)
            others = np.maximum(rss - r * r / slack, rounding + EPS * rss) / (freedom - 1)
            studentized[rows.where] = r / np.sqrt(others * slack)
    threshold = two_sided(OUTLIER_RISK / sample.rows, freedom - 1) if telling else np.inf
    structured = telling and _structured(sample, raw, curve)
    return Residuals(raw, scaled, leverage, studentized, threshold, structured)


def _structured(sample: Sample, raw: Floats, curve: Curve) -> bool:
    """Whether neighbours in x have like residuals, or a few more orders would explain them."""
    share = slice(None, None, -(-sample.rows // STRUCTURE_ROWS))
    left = Sample(sample.x, raw[None], sample.y_err).take(share)
    n, r = left.rows, left.y[0] if left.y_err is None else left.y[0] / left.y_err
    r = r[np.argsort(left.x[0], kind="stable")]
    likeness = 1 - squares(np.diff(r)) / (2 * squares(r))  # von Neumann's ratio, centred
    if n > 8 and likeness * np.sqrt(n) > two_sided(2 * STRUCTURE_RISK):
        return True
    space = Space(curve.space.low, curve.space.high)
    size = len(curve.chebyshev)
    reduced = reduce(left, space, size + 3)
    for wider in range(size + 1, min(reduced.rank, n - 1) + 1):
        rest = reduced.tail[0, wider] / (n - wider)
        gain = (reduced.tail[0, size] - reduced.tail[0, wider]) / (wider - size)
        if f_above(gain / rest, wider - size, n - wider) < STRUCTURE_RISK:
            return True
    return False
