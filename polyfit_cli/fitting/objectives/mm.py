"""The MM-estimate (Yohai, 1987), for a stack of draws.

The S-estimate, the curve whose residuals have the least bisquare scale, is sought from many starts
(Salibian-Barrera and Yohai, 2006). From there the M-step minimises a wider bisquare at that scale.
Both reweight least squares, on orthonormal features, where the normal equations are accurate.
Reweighting is safe but gains under a digit a step, so Newton's method takes over near the end.
"""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import BLOCK, EPS, Bools, Floats, Ints, blocks, squares
from polyfit_cli.fitting.objectives.bisquare import (
    C_FIT,
    C_SCALE,
    m_scale,
    nearness,
    rough_scale,
    slope_of_psi,
    total_rho,
)

SEARCHED = 500  # points; of more, a sample finds the start
STARTS = 48
STRETCHES = 9  # of each length
FIRST_STEPS = 2  # from every start
FINALISTS = 4
MOST_STEPS = 2000
NEAR = 1e-2  # scales; after a step so short, Newton's method is tried
NEWTON_STEPS = 6
ROUNDING = 200 * EPS  # of the curve's size; a scale below it is 0


class MM(NamedTuple):
    coordinates: Floats  # (draws, size)
    residuals: Floats  # (draws, points)
    scale: Floats  # (draws, 1): the S-estimate's, and no less than the floor
    floor: Floats  # (draws, 1): the size of rounding in a residual
    converged: Bools  # (draws,)

    @property
    def near(self) -> Floats:
        """The roots of the points' weights."""
        return nearness(self.residuals, C_FIT * self.scale)


class System(NamedTuple):
    """Curves are (draws, starts, size), and residuals (draws, starts, points)."""

    q: Floats  # (draws or 1, size, points)
    y: Floats  # (draws, 1, points)
    rows: int  # over which q is orthonormal

    @property
    def freedom(self) -> int:
        return int(self.q.shape[2] - self.q.shape[1])

    def of(self, draws: Ints) -> System:
        return System(self.q if len(self.q) == 1 else self.q[draws], self.y[draws], self.rows)

    def residuals(self, curves: Floats) -> Floats:
        values = curves @ self.q
        return np.asarray(np.subtract(self.y, values, out=values))

    def floor(self, curves: Floats) -> Floats:
        return np.asarray(ROUNDING * np.sqrt(squares(curves) / self.rows)[..., None] + 1e-150)

    def gram(self, weights: Floats) -> Floats:
        q, size = self.q, self.q.shape[1]
        if weights.shape[1] > 1:
            products = (q[:, :, None] * q[:, None]).reshape(len(q), size * size, -1)
            return np.asarray(weights @ products.mT).reshape(-1, weights.shape[1], size, size)
        gram = np.zeros((len(weights), size, size))
        for rows in blocks(q.shape[2], BLOCK):
            gram += (q[..., rows] * weights[..., rows]) @ q[..., rows].mT
        return gram[:, None]

    def solve(self, weights: Floats, targets: Floats) -> Floats:
        """Weighted least squares. The tiny ridge holds still what no weighted point determines."""
        gram, pull = self.gram(weights), (weights * targets) @ self.q.mT
        ridge = 1e-13 * np.trace(gram, axis1=2, axis2=3)[..., None, None] + 1e-100
        gram += ridge * np.eye(gram.shape[-1])
        return np.asarray(np.linalg.solve(gram, pull[..., None])[..., 0])


@np.errstate(all="ignore")
def mm_estimate(q: Floats, y: Floats, random: np.random.Generator) -> MM:
    """For orthonormal features (draws or 1, size, points), with more points, in order of x."""
    size, rows = q.shape[1:]
    whole, count = System(q, y[:, None], rows), max(SEARCHED, 10 * size)
    if rows <= count:
        curves, scale = _s_estimate(whole, random, 1e-6)
    else:
        some = ((np.arange(count) + random.random(count)) * (rows / count)).astype(np.int64)
        curves, scale = _s_estimate(System(q[..., some], y[:, None, some], rows), random, 1e-2)
        # The scale is least there, so its error is the square of the curve's.
        curves, scale, _ = _descend(whole, curves, scale, C_SCALE, min(rows * 1e-7, 1e-2))
    curves = _newton(whole, _descend(whole, curves, scale, C_FIT, NEAR)[0], scale)
    curves, scale, converged = _descend(whole, curves, scale, C_FIT, 1e-10)
    residuals, floor = whole.residuals(curves), whole.floor(curves)
    return MM(curves[:, 0], residuals[:, 0], scale[:, 0], floor[:, 0], converged)


def _starts(rows: int, size: int, random: np.random.Generator) -> Floats:
    """Subsets of just enough points, one from each slice of x; and of all points but a stretch."""
    picks = (np.arange(size) + random.random((STARTS, size))) * (rows / size)
    subsets = [np.zeros((STARTS, rows), bool)]
    np.put_along_axis(subsets[0], picks.astype(np.int64), True, axis=1)
    for gap in ((rows - size) // 5, (rows - size) // 2):
        offsets = np.arange(rows) - np.linspace(0, rows - gap, STRETCHES).round()[:, None]
        subsets.append((offsets < 0) | (offsets >= gap))
    return np.vstack(subsets).astype(np.float64)


def _s_estimate(system: System, random: np.random.Generator, tol: float) -> tuple[Floats, Floats]:
    draws, (size, rows) = np.arange(len(system.y)), system.q.shape[1:]
    curves = system.solve(_starts(rows, size, random)[None], system.y)
    for _ in range(FIRST_STEPS):
        residuals = system.residuals(curves)
        scale = np.maximum(rough_scale(residuals, system.freedom), system.floor(curves))
        curves += system.solve(nearness(residuals, C_SCALE * scale) ** 2, residuals)
    scale = m_scale(system.residuals(curves), system.freedom, scale, system.floor(curves), 1e-2)

    owners = np.repeat(draws, FINALISTS)
    finalists = owners, np.argsort(scale[..., 0], kind="stable")[:, :FINALISTS].ravel(), None
    curves, scale, _ = _descend(
        system.of(owners), curves[finalists], scale[finalists], C_SCALE, 1e-2
    )
    best = FINALISTS * draws + np.nan_to_num(scale, nan=np.inf).reshape(-1, FINALISTS).argmin(1)
    return _descend(system, curves[best], scale[best], C_SCALE, tol)[:2]


def _descend(
    system: System, curves: Floats, scale: Floats, c: float, tol: float
) -> tuple[Floats, Floats, Bools]:
    """Reweight one curve a draw, until a step moves it by less than `tol` scales.

    With C_SCALE the scale follows the curve. Each draw stops alone, so none depends on the others.
    """
    curves, scale = curves.copy(), scale.copy()
    active, part = np.arange(len(curves)), system
    for _ in range(MOST_STEPS):
        residuals, floor = part.residuals(curves[active]), part.floor(curves[active])
        near = nearness(residuals, c * scale[active])
        step = part.solve(near * near, residuals)
        curves[active] += step
        if c == C_SCALE:
            change = np.sqrt(total_rho(near) / (part.freedom / 2))
            scale[active] = np.maximum(scale[active] * change, floor)
        # Only where the points have weight: elsewhere a high order may wander for ever.
        moved = np.sqrt(squares((step @ part.q) * near) / near.shape[-1])[..., None]
        moving = (moved > tol * scale[active] + floor / 20).ravel()
        if not moving.all():
            active = active[moving]
            part = system.of(active)
        if not len(active):
            break
    if c == C_SCALE:
        floor = system.floor(curves)
        scale = m_scale(system.residuals(curves), system.freedom, scale, floor, tol)
    return curves, scale, ~np.isin(np.arange(len(curves)), active)


def _newton(system: System, curves: Floats, scale: Floats) -> Floats:
    """Newton's steps for the M-step. A draw takes them while they are short and shrink fast."""
    longest = 10 * NEAR * scale
    for _ in range(NEWTON_STEPS):
        residuals = system.residuals(curves)
        near = nearness(residuals, C_FIT * scale)
        curvatures, directions = np.linalg.eigh(np.nan_to_num(system.gram(slope_of_psi(near))))
        pull = (near * near * residuals) @ system.q.mT
        step = np.matvec(directions, np.vecmat(pull, directions) / curvatures)
        moved = np.sqrt(squares(step) / system.rows)[..., None]
        taken = (curvatures[..., :1] > 0) & (moved < longest)
        curves = np.where(taken, curves + step, curves)
        # The next step would be about the square of this one.
        longest = np.where(taken & (moved > 1e-6 * scale), moved / 2, 0.0)
        if not longest.any():
            break
    return curves
