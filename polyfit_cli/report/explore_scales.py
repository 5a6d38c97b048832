"""The ranges of a page's axes. Each serves every step of the sliders, so that no axis moves."""

import math

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.study.explore import Exploration

Range = tuple[float, float]

ERROR_BELOW = 4  # how far the axis may reach below the best held-out error
ERROR_ABOVE = 10  # and above the worst training error
WEIGHT_DECADES = 12


def x_range(found: Exploration) -> Range:
    return _padded(float(found.x[0]), float(found.x[-1]), 0.03)


def y_range(found: Exploration) -> Range:
    """Of the points and the true curve. No fit stretches it, nor does a far dropped point."""
    sets = [draw.points for draw in found.draws]
    used = np.concatenate([np.delete(points.y, points.dropped) for points in sets])
    if found.truth is not None:
        used = np.append(used, found.truth[np.isfinite(found.truth)])
    dropped = np.concatenate([points.y[points.dropped] for points in sets])
    low, high = _padded(used.min(), used.max(), 0.5)
    shown = np.append(used, dropped[(low <= dropped) & (dropped <= high)])
    return _padded(float(shown.min()), float(shown.max()), 0.06)


def error_range(found: Exploration, train: str, held_out: str) -> Range:
    """For a logarithmic axis. Exact fits and wild ones fall outside it."""
    trained, held = (
        _positive([draw.columns[name] for draw in found.draws]) for name in (train, held_out)
    )
    both = np.append(trained, held)
    if not both.size:
        return 0.1, 10.0
    # A solver that is about to diverge has a wild training error too.
    worst = min(trained.max(initial=both.min()), np.ptp(y_range(found)))
    low = max(both.min(), held.min() / ERROR_BELOW if held.size else 0)
    high = min(both.max(), worst * ERROR_ABOVE)
    return float(min(low, high) / 1.5), float(max(low, high) * 1.5)


def weight_decades(found: Exploration) -> tuple[int, int]:
    """The powers of ten at which the axis turns from linear to logarithmic, and ends."""
    sizes = _positive([np.abs(draw.weights) for draw in found.draws])
    if not sizes.size:
        return 0, 1
    small = min(float(np.quantile(sizes, 0.2)), float(np.ptp(y_range(found))) / 10)
    low = math.floor(math.log10(max(small, float(np.median(sizes)) * 1e-4)))
    return low, min(max(math.ceil(math.log10(sizes.max())), low + 1), low + WEIGHT_DECADES)


def _positive(arrays: list[Floats]) -> Floats:
    values = np.ravel(arrays)
    return values[np.isfinite(values) & (values > 0)]


def _padded(low: float, high: float, share: float) -> Range:
    margin = share * (high - low) or share * abs(high) or 1.0
    return low - margin, high + margin
