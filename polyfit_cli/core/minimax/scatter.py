"""How closely any sound curve could follow the points."""

import numpy as np

from polyfit_cli.core.minimax.points import Points

MEDIAN_SIZE = 0.6745  # of a standard normal value
SCATTERS = 1.5  # standard deviations; even noise with no tails, as from rounding, reaches 1.73
MOST_WINDOWS = 2000
FEWEST_WINDOWS = 12


def least_error(points: Points) -> float:
    """An error below this is impossible, or is reached only by following the noise."""
    return max(_repeats(points), SCATTERS * min(_noise(points, 4), _noise(points, 8)))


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
