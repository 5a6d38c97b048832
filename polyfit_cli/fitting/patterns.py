"""Patterns in residuals. Points at one x are pooled, so the order of the rows plays no part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, squares
from polyfit_cli.core.distributions import f_above

DIFFERENCES = 4  # divided differences of this order cancel a smooth curve, and leave its noise
QUARTILE = 0.6745  # the median size of a standard normal number


@dataclass(frozen=True)
class Levels:
    """The distinct x of points that are in order of x."""

    x: Floats  # of every point

    @cached_property
    def starts(self) -> Ints | None:
        """The first row of each level, or None if no x repeats."""
        new = self.x[1:] != self.x[:-1]
        return None if new.all() else np.flatnonzero(np.concatenate([[True], new]))

    @property
    def repeats(self) -> bool:
        return bool((self.x[1:] == self.x[:-1]).any())

    @property
    def count(self) -> int:
        return len(self.x if self.starts is None else self.starts)

    @property
    def distinct(self) -> Floats:
        return self.x if self.starts is None else self.x[self.starts]

    @property
    def sizes(self) -> Ints:
        if self.starts is None:
            return np.ones(len(self.x), np.int64)
        return np.diff(self.starts, append=len(self.x))

    def pooled(self, values: Floats, y_err: Floats | None = None) -> tuple[Floats, Floats]:
        """Each level's weighted mean, and that mean's error in units of y_err."""
        if self.starts is None:
            return values, np.broadcast_to(1.0, values.shape) if y_err is None else y_err
        if y_err is None:
            total, weight = np.add.reduceat(values, self.starts), self.sizes.astype(np.float64)
        else:
            total, weight = (
                np.add.reduceat(v, self.starts) for v in (values / y_err**2, y_err**-2)
            )
        return total / weight, weight**-0.5

    def pure_error(self, values: Floats, y_err: Floats | None = None) -> float:
        """The sum of squares within levels, which no curve can reduce."""
        # Starting each level from its first value makes exact duplicates give exactly 0.
        sizes = self.sizes
        within = values - np.repeat(values if self.starts is None else values[self.starts], sizes)
        within -= np.repeat(self.pooled(within, y_err)[0], sizes)
        return float(squares(within if y_err is None else np.divide(within, y_err, out=within)))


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


def likeness(values: Floats) -> float:
    """The correlation of neighbours, from von Neumann's ratio (1941)."""
    ends = values[0] ** 2 + values[-1] ** 2
    return float((values[1:] @ values[:-1] + ends / 2) / (values @ values + 1e-300))


def drift(values: Floats) -> float:
    """How far neighbours are alike, in standard errors: the most over single values, and over
    sums of 4, 16, ... of them, which show a slow drift under much white noise.
    """
    scores = [likeness(values) * np.sqrt(len(values))] if len(values) > 8 else [0.0]
    while len(values) >= 128:
        values = values[: len(values) // 4 * 4].reshape(-1, 4) @ np.ones(4)
        scores.append(likeness(values) * np.sqrt(len(values)) - 0.5)  # the price of another look
    return float(max(scores))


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
