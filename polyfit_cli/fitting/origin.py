"""Whether points that were fitted through the origin do pass through it."""

from dataclasses import replace

import numpy as np

from polyfit_cli.core.arrays import EXACT
from polyfit_cli.core.distributions import two_sided
from polyfit_cli.fitting.automatic.account import Points, account
from polyfit_cli.fitting.automatic.decisions import FEWEST_ROWS
from polyfit_cli.fitting.automatic.outliers import judge
from polyfit_cli.fitting.options import HIGHEST_ORDER, Options
from polyfit_cli.fitting.residuals import Residuals
from polyfit_cli.fitting.structure import RISK
from polyfit_cli.model.noise import KINDS, Pattern


@np.errstate(all="ignore")
def offset(residuals: Residuals, options: Options) -> str:
    """A t test of the value at 0 of a curve that is free to miss the origin.

    Its order, noise and outliers are chosen afresh: an offset can pass for shared noise or for
    outliers, and too low an order for an offset.
    """
    model, used = residuals.model, residuals.used
    if residuals.are_levelled or residuals.fitted.exact:
        return ""
    sample = replace(used, correlation=None, y_err=used.y_err if model.noise.weighted else None)
    highest = max(model.order, min(HIGHEST_ORDER, used.rows // 2))
    points = Points(sample, False, np.arange(model.order, highest + 1) + 1)
    if points.rank <= model.order or used.rows <= model.order + 1:
        return ""
    if used.rows < FEWEST_ROWS:
        free = account(points, Pattern())
    else:
        kinds = ["constant"] if model.noise.known or model.noise.weighted else list(KINDS)
        free = judge(points, kinds, options.random_starts()).rest
    value, unit_error = (float(f(np.zeros(1))[0]) for f in (free.curve, free.curve.std_error))
    error = unit_error * max(free.sigma, EXACT * np.sqrt(free.reduced.tail[0, 0]))
    if not abs(value) > two_sided(RISK, free.freedom(free.size)) * error:
        return ""
    taken = (
        " That offset can pass for shared noise or a drift." if model.noise.pattern.share else ""
    )
    return (
        f"The points do not pass through the origin: a free curve is {value:.4g} at x = 0, with a "
        f"standard error of {free.sigma * unit_error:.2g}.{taken} Try `intercept=free`."
    )
