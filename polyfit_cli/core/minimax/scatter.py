"""How closely any sound curve could follow the points."""

import numpy as np

from polyfit_cli.core.minimax.points import Points
from polyfit_cli.core.minimax.polynomial import best_polynomial

MEDIAN_SIZE = 0.6745  # of a standard normal value
SCATTERS = 1.5  # standard deviations; even noise with no tails, as from rounding, reaches 1.73
MOST_WINDOWS = 2000
FEWEST_WINDOWS = 12
STRETCH = 100  # sites
STRETCH_SIZE = 7  # coefficients
MOST_STRETCHES = 20
ONLY_NOISE = 3.5  # standard deviations; a stretch with a larger error has a shape of its own


def least_error(points: Points) -> float:
    """An error below this is impossible, or is reached only by following the noise."""
    noise = min(_noise(points, 4), _noise(points, 8))
    return max(_repeats(points), SCATTERS * noise, _tails(points, noise))


def _tails(points: Points, noise: float) -> float:
    """The error that is often left on a short stretch, where nothing but noise is left."""
    count = min(len(points.sites) // STRETCH, MOST_STRETCHES)
    firsts = np.linspace(0, len(points.sites) - STRETCH, count).astype(np.int64).tolist()
    parts = (points.between(first, first + STRETCH - 1) for first in firsts)
    errors = [best_polynomial(part, part.space, STRETCH_SIZE).error for part in parts]
    quiet = [error for error in errors if error < ONLY_NOISE * noise]
    return float(np.quantile(quiet, 0.75)) if len(quiet) > count / 2 else 0.0


def _repeats(points: Points) -> float:
    """What the highest and lowest y at one x force upon any curve."""
    if len(points.sites) == len(points.x):
        return 0.0
    rows = np.lexsort((points.y, points.x))
    low, high = rows[points.starts[:-1]], rows[points.starts[1:] - 1]
    gaps = (points.y[high] - points.y[low]) / (points.scale[high] + points.scale[low])
    return float(gaps.max())


@np.errstate(all="ignore")
def _noise(points: Points, order: int) -> float:
    """The scaled noise's standard deviation, from divided differences of this order."""
    count = len(points.sites) - order
    if count < FEWEST_WINDOWS:
        return 0.0
    firsts = np.arange(0, count, 1 + count // MOST_WINDOWS)
    rows = points.starts[firsts[:, None] + np.arange(order + 1)]
    x = points.x[rows]
    t = (x - x[:, :1]) / (x[:, -1:] - x[:, :1])
    weights = 1 / (t[:, :, None] - t[:, None] + np.eye(order + 1)).prod(axis=2)
    sizes = np.vecdot(weights, points.y[rows]) / np.linalg.norm(
        weights * points.scale[rows], axis=1
    )
    return float(np.median(np.nan_to_num(np.abs(sizes)))) / MEDIAN_SIZE
