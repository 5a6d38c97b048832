"""What repeated readings show: the repeatability, and whether the curve misses by more."""

import math
from typing import NamedTuple

import numpy as np

from polyfit_cli.fitting.patterns import lack_of_fit
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.fitting.structure import RISK
from polyfit_cli.report.blocks import Block, Listing, Paragraph, number
from polyfit_cli.report.units import columns
from polyfit_cli.wording import counted

SUGGESTIVE = 0.05  # a p below this is mentioned, though only one below RISK is a warning


class Repeats(NamedTuple):
    pooled_sd: float  # unweighted, in the own units of y
    repeated: int  # the values of x that have more than one reading
    within: tuple[float, float]  # a sum of squares as fitted, and its degrees of freedom
    between: tuple[float, float]
    f: float  # NaN where there is no test
    p: float

    @property
    def finding(self) -> str:
        test = f"(F = {self.f:.4g}, p = {self.p:.2g})"
        if self.p >= SUGGESTIVE:
            return f"The means at each x miss the curve by no more than scatter explains {test}."
        text = f"The means at each x miss the curve by more than scatter explains {test}"
        if self.p < RISK:
            return f"{text}."
        return f"{text} at the {SUGGESTIVE:.0%} level, but not at the check's {RISK:.1%}."


@np.errstate(all="ignore")
def repeats_of(solution: Solution) -> Repeats | None:
    """Of the points that were used. None where no x repeats."""
    model, residuals = solution.model, solution.residuals
    used, y = residuals.used, columns(model.labels)[1]
    if not (levels := used.levels).repeats:
        return None
    pure = plain = used.pure_error
    if y.transform or used.y_err is not None:
        plain = levels.pooled(y.own(used.y[0])).pure_error
    rss, freedom, f, p = residuals.fitted.rss, used.rows - levels.count, math.nan, math.nan
    if model.objective == "least-squares" and model.status == "optimal":
        f, p = map(float, lack_of_fit(np.array(rss), np.array(model.dof), pure, levels))
    between = max(rss - pure, 0.0), levels.count - model.dof
    return Repeats(math.sqrt(plain / freedom), levels.repeated, (pure, freedom), between, f, p)


def repeatability(solution: Solution, found: Repeats | None) -> list[Block]:
    if found is None:
        return []
    y, used = columns(solution.model.labels)[1], solution.residuals.used
    text = (
        f"The repeatability is {found.pooled_sd:.4g}, in the units of {y.name}. It is the "
        f"standard deviation of readings at the same x, pooled over "
        f"{counted(found.repeated, 'value')} of x, with "
        f"{counted(int(found.within[1]), 'degree')} of freedom."
    )
    if solution.model.dropped:
        text += " Dropped outliers are left out."
    if y.transform or used.y_err is not None:
        text += " This fit lets the scatter vary over the range, so that is only an average."
    if math.isnan(found.f):
        reason = (
            "it needs repeats that differ, a least-squares optimum, and more values of x than "
            "coefficients"
        )
        return [Paragraph(text), Paragraph(f"Lack of fit is not tested: {reason}.")]
    rows = [
        [name, number(total, 4), f"{round(freedom, 2):,.12g}", number(total / freedom, 4)]
        for name, (total, freedom) in (("lack of fit", found.between), ("repeats", found.within))
    ]
    kind = "residuals" if used.y_err is None else "weighted residuals"
    caption = f"Of the {kind} in {y.fitted_name}; F is the ratio of the mean squares"
    header = ["variation", "sum of squares", "degrees of freedom", "mean square"]
    return [Paragraph(text), Listing(header, rows, caption=caption), Paragraph(found.finding)]
