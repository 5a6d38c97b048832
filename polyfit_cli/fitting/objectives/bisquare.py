"""Tukey's bisquare, and the scale that it defines.

With u a residual over the scale and v = min((u / c)^2, 1), rho = 1 - (1 - v)^3. A point's weight
is (1 - v)^2, which is 0 beyond c scales. Points are the last axis, and a scale has length 1 there.
"""

import numpy as np

from polyfit_cli.core.arrays import Floats

C_SCALE = 1.54764  # the mean rho of normal noise is then 1/2, so half the points may be wild
C_FIT = 4.685061  # 95% as efficient as least squares on normal noise
NEWTON_STEPS = 60


def nearness(residuals: Floats, reach: Floats) -> Floats:
    """1 - v, where the reach is c times the scale."""
    v = residuals / reach
    np.square(v, out=v)
    np.fmin(v, 1.0, out=v)
    return np.subtract(1.0, v, out=v)


def slope_of_psi(near: Floats) -> Floats:
    """Where psi is a residual times its weight."""
    return near * (5 * near - 4)


def total_rho(near: Floats) -> Floats:
    return np.asarray(near.shape[-1] - np.vecdot(near * near, near))[..., None]


def rough_scale(residuals: Floats, freedom: int) -> Floats:
    """From the median size, leaving out as many small residuals as the fit can make 0."""
    middle = residuals.shape[-1] - 1 - freedom // 2
    return np.asarray(np.partition(np.abs(residuals), middle)[..., middle, None] / 0.6745)


def m_scale(residuals: Floats, freedom: int, start: Floats, floor: Floats, tol: float) -> Floats:
    """The scale at which the sum of rho is freedom / 2, or else the floor.

    That sum is concave in 1 / scale^2, so Newton's method in it overshoots on one side only.
    """
    scale, moving = np.maximum(start, floor), np.ones(start.shape, bool)
    for _ in range(NEWTON_STEPS):
        near = nearness(residuals, C_SCALE * scale)
        weights = near * near
        cubes = np.vecdot(weights, near)[..., None]
        slope = 3 * (weights.sum(axis=-1, keepdims=True) - cubes)
        excess = residuals.shape[-1] - cubes - freedom / 2
        factor = np.clip(1 - excess / np.maximum(slope, 1e-100), 1 / 16, 16)
        new = np.where(moving, np.maximum(scale / np.sqrt(factor), floor), scale)
        scale, moving = new, np.abs(new - scale) > tol * scale
        if not moving.any():
            break
    return scale
