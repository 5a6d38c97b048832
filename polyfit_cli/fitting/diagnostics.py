"""What a fit's residuals say about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import EPS, Floats, Ints, Table, squares
from polyfit_cli.core.distributions import chi2_above, f_above, two_sided
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.triangle import reduce
from polyfit_cli.core.ridge.leverage import row_blocks
from polyfit_cli.core.ridge.optimum import Optimum
from polyfit_cli.core.sample import Sample
from polyfit_cli.data.dataset import Dataset, Source
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.wording import counted, first_few

OUTLIER_RISK = 0.01  # that a clean file has any point flagged, however many rows it has
STRUCTURE_RISK = 0.001  # for each of the two tests
STRUCTURE_ROWS = 100_000
EXACT = 1000 * EPS  # residuals below this share of y are rounding, and say nothing
CHI2_RISK = 0.01


@dataclass(frozen=True)
class Diagnostics:
    dataset: Dataset
    model: FittedCurve
    residuals: Floats
    scaled: Floats  # divided by y_err
    leverage: Floats
    studentized: Floats
    threshold: float  # for the size of a studentized residual
    structured: bool

    @cached_property
    def source(self) -> Source:
        return self.dataset.source or Source("Drawn points", "position")

    @cached_property
    def outliers(self) -> Ints:
        limit = self.threshold
        return np.flatnonzero((self.studentized > limit) | (self.studentized < -limit))

    @cached_property
    def largest(self) -> int:
        """The row whose residual has the largest size."""
        return int(np.abs(self.residuals).argmax())

    @property
    def chi2(self) -> float | None:
        model = self.model
        if not (model.weighted or model.sigma_known):
            return None
        return float(squares(self.scaled) / np.square(model.sigma if model.sigma_known else 1.0))

    def place(self, row: int) -> str:
        """Such as `line 12`."""
        return f"{self.source.place} {self.source.number(row)}"

    def table(self, most: int | None = None) -> Table:
        """Every row, or the `most` with the largest residuals."""
        sample, kept = (
            self.dataset.sample,
            np.arange(min(len(self.scaled), most or len(self.scaled))),
        )
        if most and sample.rows > most:
            sizes = np.abs(self.scaled)
            kept = np.flatnonzero(sizes >= np.partition(sizes, -most)[-most])
            kept = np.sort(kept[np.argsort(-sizes[kept], kind="stable")[:most]])
        return {
            self.source.place: self.source.number(kept),
            "x": sample.x[0, kept],
            "y": sample.y[0, kept],
            "fitted": self.model.curve(sample.x[0, kept]),
            "residual": self.residuals[kept],
            "studentized": self.studentized[kept],
            "leverage": self.leverage[kept],
            "outlier": np.isin(kept, self.outliers),
        }

    @property
    def warnings(self) -> list[str]:
        model, warnings = self.model, []
        if len(at := self.outliers):
            worst = at[np.argsort(-np.abs(self.studentized[at]))[:9]]
            named = first_few([f"{self.place(k)} ({self.studentized[k]:+.3g})" for k in worst])
            warnings.append(
                f"{counted(len(at), 'outlier')} by studentized residual "
                f"(beyond {self.threshold:.3g}): {named}. No point was dropped; check those rows."
            )
        if self.structured:
            warnings.append(
                "The residuals still show structure along x, so the curve misses part of the data "
                "and the intervals may be too narrow. Look at the residuals; try another order."
            )
        freedom = model.rows - model.dof
        if self.chi2 is not None and model.sigma_known and freedom > 1e-9:
            above = chi2_above(self.chi2, freedom)
            if min(above, 1 - above) < CHI2_RISK / 2:
                remedy = (
                    "Set `scale_errors=true` if they are only relative."
                    if model.weighted
                    else "Leave `sigma` out to have it estimated."
                )
                warnings.append(
                    f"chi2 is {self.chi2:.4g} for {freedom:.4g} degrees of freedom, which does not "
                    f"fit the stated errors: they look too "
                    f"{'small, or the order too low' if above < 0.5 else 'large'}. {remedy}"
                )
        if freedom < 1e-9 and not model.sigma_known:
            warnings.append(
                "The curve passes through every point, so nothing is left to estimate its "
                "uncertainty from."
            )
        return warnings


def diagnose(dataset: Dataset, cell: Optimum, model: FittedCurve) -> Diagnostics:
    """The residuals of a model of one draw, whose order and lambda have this optimum."""
    sample, curve = dataset.sample, model.curve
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
    return Diagnostics(dataset, model, raw, scaled, leverage, studentized, threshold, structured)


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
