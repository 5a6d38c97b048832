"""The curve with the least sum of squared distances from points with errors in x and in y.

With each point's foot found exactly, the sum depends on the curve alone, and the weighted fit to
the tangents at the feet is its Gauss-Newton step (Boggs, Byrd and Schnabel, 1987). Where that is
slow, Newton's step takes over. Either is shortened until the sum falls.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import BLOCK, EPS, Floats, blocks, squares
from polyfit_cli.core.feet import (
    Feet,
    derivatives,
    feet_near,
    feet_on,
    nearest,
    remember,
)
from polyfit_cli.core.joint_newton import rushed, system
from polyfit_cli.core.memo import memo
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.core.sample import Sample

ROUNDS = 100
HALVINGS = 20
RUSHED = 2**20  # points times weights; joint steps hold several arrays of that size
STILL = 1e-5  # of chi2: a step that takes off less hardly changes the feet or their weights
STEEP = 100.0  # times the largest y
TOLERANCE = 1e-20  # of chi2: the most that a further step could still take off it


class Orthogonal(NamedTuple):
    feet: Feet
    converged: bool


def by_size(
    sample: Sample, space: Space, reduced: Reduced, sizes: list[int]
) -> Iterator[Orthogonal]:
    """One draw's fit at each size, ascending. Each starts from `reduced`, which ignores x_err.

    Fits are remembered, as those that choose the order are asked for again.
    """
    lower: Feet | None = None
    known = memo(sample)
    for count, size in enumerate(sizes, start=1):
        if (key := ("orthogonal", space, *sizes[:count])) in known:
            series, shift, converged = known[key]
            with np.errstate(all="ignore"):
                found = Orthogonal(feet_near(sample, space, series, shift), converged)
        else:
            found = _fitted(sample, space, reduced, size, lower)
            shift = found.feet.shift.copy()  # a view would keep all of the feet's arrays
            known[key] = found.feet.chebyshev, shift, found.converged
        lower = found.feet if found.converged else lower
        remember(found.feet)
        yield found


@np.errstate(all="ignore")
def _fitted(
    sample: Sample, space: Space, reduced: Reduced, size: int, lower: Feet | None
) -> Orthogonal:
    inverse, z = reduced.r_inverse[0, :size, :size], reduced.z[0, :size]
    near = rushed(sample, space, inverse, z) if sample.rows * size <= RUSHED else None
    found = _improved(near or feet_near(sample, space, inverse @ z, np.zeros(sample.rows)))
    if not found.converged and (other := _from_the_other_side(found.feet)):
        found = other
    if lower and not found.feet.chi2 <= lower.chi2 * (1 + 1e-9):  # it is a false minimum
        start = np.pad(lower.chebyshev, (0, size - len(lower.chebyshev)))
        return _improved(feet_near(sample, space, start, lower.shift))
    return found


def _from_the_other_side(feet: Feet) -> Orthogonal | None:
    """A curve that grows ever steeper may be heading for a minimum just beyond the vertical."""
    steepness = np.abs(feet.chebyshev).sum() / np.abs(feet.sample.y).max()
    if not STEEP < steepness < np.inf:
        return None
    for side in (-1, 1):  # rounding may already have thrown it over
        start = side * feet.chebyshev * (STEEP / steepness)
        found = _improved(feet_near(feet.sample, feet.space, start, feet.shift))
        if found.converged and found.feet.chi2 <= feet.chi2:
            return found
    return None


def _improved(feet: Feet) -> Orthogonal:
    size, promised = len(feet.chebyshev), np.inf
    inverse, z, rounding, slow = np.zeros((size, size)), np.zeros(size), 0.0, False
    for _ in range(ROUNDS):
        if not math.isfinite(feet.chi2):
            break
        is_still = promised < STILL * feet.chi2 and not slow
        if is_still:
            z = _gradient(feet) @ inverse  # R is as it was
        # Only a fresh R can show the end: under an old one, a curve that runs away seems to stop.
        if not is_still or z.dot(z) <= TOLERANCE * feet.chi2 + rounding:
            local = feet.tangent_fit
            if local.rank < size:
                break
            inverse, z = local.r_inverse[0], local.z[0]
            rounding = _rounding(feet) if z.dot(z) > TOLERANCE * feet.chi2 else 0.0
        if z.dot(z) <= TOLERANCE * feet.chi2 + rounding:
            if not (other := nearest(feet)).chi2 < feet.chi2:
                return Orthogonal(feet, True)
            feet, promised = other, np.inf
            continue
        slow, promised = bool(squares(z) > promised / 1000), float(squares(z))
        step = inverse @ (_newton(feet, inverse, z) if slow else z)
        if not (moved := _downhill(feet, step, rounding)):
            break
        feet = moved
    return Orthogonal(feet_on(feet.sample, feet.space, feet.chebyshev), False)


def _gradient(feet: Feet) -> Floats:
    """T'Wr, for the tangents at the feet. It points downhill."""
    points = feet.linearised(feet.residuals).systems(feet.space, len(feet.chebyshev), BLOCK)
    return np.sum([t[0] @ r[0] for t, r in points], axis=0)


def _rounding(feet: Feet) -> float:
    """What rounding y, the curve and the feet's x could add to the squared length of a step."""
    space, total = feet.space, sum(map(abs, feet.chebyshev.tolist()))
    sizes = (np.abs(feet.sample.y[0]) + total) / feet.errors
    offset = len(feet.chebyshev) * max(abs(space.low), abs(space.high)) / space.half
    return (4 * EPS) ** 2 * (float(sizes @ sizes) + offset**2 * feet.chi2)


def _downhill(feet: Feet, step: Floats, rounding: float) -> Feet | None:
    ceiling = feet.chi2 * (1 + 64 * EPS) + rounding + 2 * np.sqrt(feet.chi2 * rounding)
    for k in range(HALVINGS):
        trial = feet_near(feet.sample, feet.space, feet.chebyshev + step / 2**k, feet.shift)
        if trial.chi2 <= ceiling:
            return trial
    return None


def _newton(feet: Feet, inverse: Floats, z: Floats) -> Floats:
    """Newton's step, in the coordinates in which Gauss-Newton's Hessian is the identity."""
    terms, hessian = derivatives(feet.space, inverse.T)[:2], np.zeros((len(z), len(z)))
    for rows in blocks(feet.sample.rows, BLOCK):
        some, (shift, *state, _) = feet.search.take(rows), (part[rows] for part in feet.state)
        features = some.at(terms, shift, 1 / some.y_err)
        hessian += system(some.x_variance, features, shift, np.array(state) / some.y_err).hessian
    if not np.isfinite(hessian).all():
        return z
    values, vectors = np.linalg.eigh(hessian)
    # Away from a minimum some curvature is negative, and its size still says how far to go.
    return vectors @ (z @ vectors / np.maximum(np.abs(values), 1e-3))
