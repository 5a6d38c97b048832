"""Patterns in the residuals of points that are in order of x."""

import numpy as np

from polyfit_cli.core.arrays import Floats, squares
from polyfit_cli.core.distributions import f_above
lazy from polyfit_cli.core.levels import Levels

DIFFERENCES = 4  # divided differences of this order cancel a smooth curve, and leave its noise
QUARTILE = 0.6745  # the median size of a standard normal number


def lack_of_fit(
    rss: Floats, dof: Floats, pure_error: float, levels: Levels
) -> tuple[Floats, Floats]:
    """The F statistic of the misses between levels against the scatter within them, and its p.

    See Draper and Smith, "Applied Regression Analysis", section 2.1.
    """
    between, within = levels.count - dof, len(levels.x) - levels.count
    defined = (between > 1e-9) & (pure_error > 0)
    f = np.where(defined, np.maximum(rss - pure_error, 0) / between * within / pure_error, np.nan)
    return f, np.asarray(f_above(f, between, within))


def likeness(values: Floats) -> Floats:
    """The correlation of neighbours along the last axis, from von Neumann's ratio (1941)."""
    ends = values[..., 0] ** 2 + values[..., -1] ** 2
    products = np.vecdot(values[..., 1:], values[..., :-1]) + ends / 2
    return np.asarray(products / (np.vecdot(values, values) + 1e-300))


def drift(values: Floats) -> Floats:
    """How far neighbours are alike, in standard errors: the most over single values, and over
    sums of 4, 16, ... of them, which show a slow drift under much white noise.
    """
    count = values.shape[-1]
    score = likeness(values) * np.sqrt(count) if count > 8 else np.zeros(values.shape[:-1])
    while count >= 128:
        count //= 4
        values = values[..., : 4 * count].reshape(*values.shape[:-1], count, 4) @ np.ones(4)
        score = np.maximum(score, likeness(values) * np.sqrt(count) - 0.5)  # another look's price
    return np.asarray(score)


def local_scatter(x: Floats, values: Floats, errors: Floats) -> float:
    """The noise that neighbouring levels show among themselves, whatever smooth curve they follow.

    This is a difference-based estimate (Gasser, Sroka and Jennen-Steinmetz, 1986), in units of
    `errors`. It is NaN on too few levels.
    """
    if len(x) < 3 * DIFFERENCES:
        return np.nan
    windows = (
        np.arange(DIFFERENCES + 1) + np.arange(0, len(x) - DIFFERENCES, 1 + len(x) // 2000)[:, None]
    )
    at = x[windows] - x[windows[:, :1]]
    at /= at[:, -1:]
    weights = 1 / (at[:, :, None] - at[:, None] + np.eye(DIFFERENCES + 1)).prod(axis=-1)
    sizes = np.vecdot(weights, values[windows]) / np.sqrt(squares(weights * errors[windows]))
    return typical(sizes)


def typical(values: Floats) -> float:
    """The standard deviation of values about 0, from their median size."""
    sizes = np.abs(values[:: 1 + len(values) // 20_000])
    return float(np.partition(sizes, len(sizes) // 2)[len(sizes) // 2]) / QUARTILE
