"""The least-squares curve that only rises, or only falls, over the whole range.

In the coordinates w = Rc, the curves whose slope is not negative at some x form a cone Gw >= 0.
The nearest to z is z + G'm, where m >= 0 makes that vector shortest: non-negative least squares.
Each round adds the x at which the slope is then lowest. Finitely many x ask less than the whole
range does, so each round also bounds the optimum from below, which shows when it is reached.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
lazy from scipy.optimize import nnls

from polyfit_cli.core.arrays import EPS, Floats, squares
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.core.status import OPTIMAL_GAP

ROUNDS = 60
LEVEL = 1e-13  # a slope below this share of the slope's size is rounding


class Monotone(NamedTuple):
    chebyshev: Floats
    rss: float
    optimal: bool


def best_monotone(reduced: Reduced, space: Space, size: int, draw: int = 0) -> Monotone:
    """For a size that the points determine."""
    own = draw % len(reduced.r), slice(size), slice(size)
    r, inverse, z = reduced.r[own], reduced.r_inverse[own], reduced.z[draw, :size]
    free, rest, slopes = inverse @ z, float(reduced.tail[draw, size]), _slopes(space, size)
    if not np.isfinite(free).all():
        return Monotone(free, np.nan, False)
    if is_monotone(free, space):
        return Monotone(free, rest, True)
    # A constant has no slope, so its size must not set the tolerances.
    moving = z * slopes.any(axis=1)
    likelier = 1 if (free @ slopes)[0] >= 0 else -1
    first = _rising(r, inverse, moving, likelier * slopes, space, np.inf)
    found = [first, _rising(r, inverse, moving, -likelier * slopes, space, first[1])]
    curve, excess, _ = min(found, key=lambda one: one[1])
    gap = excess - min(bound for _, _, bound in found)
    optimal = bool(gap <= OPTIMAL_GAP * squares(moving))
    return Monotone(curve + inverse @ (z - moving), rest + excess, optimal)


def is_monotone(series: Floats, space: Space) -> bool:
    slope = series @ _slopes(space, len(series))
    values, level = _extremes(slope)[1], LEVEL * np.abs(slope).sum()
    return bool(values.min() >= -level or values.max() <= level)


def _rising(
    r: Floats, inverse: Floats, z: Floats, slopes: Floats, space: Space, rival: float
) -> tuple[Floats, float, float]:
    """The best rising curve, its |Rc - z|^2, and a bound below which that cannot be.

    The search ends early if the bound shows that it cannot beat the `rival`.
    """
    line = int(not space.through_origin)  # the feature whose slope is constant
    at = grid = np.cos(np.linspace(0, np.pi, 4 * len(z)))
    best, least, bound = np.zeros(len(z)), float(squares(z)), 0.0
    for _ in range(ROUNDS):
        normals = inverse.T @ slopes @ chebyshev.chebvander(at, slopes.shape[1] - 1).T
        normals /= np.linalg.norm(normals, axis=0)
        try:
            multipliers = nnls(normals, -z, maxiter=30 * len(at))[0]
        except RuntimeError:
            break
        nearest = z + normals @ multipliers
        bound = max(bound, float((z - nearest) @ (z + nearest)))
        if squares(nearest) <= LEVEL**2 * squares(z):  # nothing that rises beats a constant
            break
        if bound > rival:
            break
        curve = inverse @ nearest
        where, values = _extremes(curve @ slopes)
        # Tilting the curve by what is left of the dip makes it rise everywhere.
        curve[line] -= min(values.min(), 0.0) / slopes[line, 0]
        if (excess := float(squares(r @ curve - z))) < least:
            best, least = curve, excess
        if least - bound <= 16 * EPS * squares(z) or values.min() >= 0:
            break
        # Constraints that do not bind are dropped, or each round would be slower than the last.
        binding = at[len(grid) :][multipliers[len(grid) :] > 0]
        at = np.concatenate([grid, binding, where[values < 0]])
    return best, least, bound


def _slopes(space: Space, size: int) -> Floats:
    """Row j is the slope of feature j, as a Chebyshev series."""
    return Curve(space, np.zeros(size), np.eye(size)).derivative.covariance_factor * space.half


def _extremes(series: Floats) -> tuple[Floats, Floats]:
    """Places in [-1, 1] that include every extreme of a series, and its values there."""
    change = chebyshev.chebder(series)
    roots = chebyshev.chebroots(chebyshev.chebtrim(change, EPS * np.abs(change).max()))
    where = np.unique(np.concatenate([[-1.0, 1.0], np.clip(roots.real, -1, 1)]))
    return where, chebyshev.chebval(where, series)
