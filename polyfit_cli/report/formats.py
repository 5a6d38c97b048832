"""How a column of metrics.csv is shown to a person."""

import math

from polyfit_cli.fitting.criteria import CRITERIA
from polyfit_cli.report.blocks import number

DIGITS = {"gap": 2, "loss": 5, "seconds": 2, "loo_rmse": 4, "residual_sd": 4}


def metric(name: str, value: object) -> str:
    """To the digits that tell its rows apart."""
    if isinstance(value, float) and math.isfinite(value):
        if name in ("iterations", "nonzero"):
            return f"{value:,.0f}"
        if name == "r2":
            return f"{round(value, 7) + 0.0:.7f}"
        if any(rule.column == name and not rule.is_error for rule in CRITERIA.values()):
            return f"{value:.2f}"
    return number(value, DIGITS.get(name, 3))
