"""Numbers rounded to suit their uncertainty."""

import math

import numpy as np

from polyfit_cli.core.arrays import Floats

ALIKE = 30  # uncertainties within this factor of each other share their last decimal place


def places(uncertainties: Floats, values: Floats) -> list[int]:
    """The decimal places that show each uncertainty to two digits, or else a value to ten."""
    size = float(np.abs(values[np.isfinite(values)]).max(initial=0)) or 1.0
    usable = np.isfinite(uncertainties) & (uncertainties > 1e-14 * size)
    scales = np.where(usable, uncertainties, 1e-8 * size)
    if scales.max() < ALIKE * scales.min():
        scales[:] = scales.min()
    return [1 - math.floor(math.log10(scale)) for scale in scales.tolist()]


def fixed(value: float, decimals: int) -> str:
    """Empty where there is no number. One that is very large or small gets an exponent."""
    if not math.isfinite(value):
        return ""
    if -6 <= decimals <= 12:
        return f"{round(value, decimals):z.{max(decimals, 0)}f}"
    if not (value := round(value, decimals)):
        return "0"
    return f"{value:.{min(15, max(0, decimals + math.floor(math.log10(abs(value)))))}e}"
