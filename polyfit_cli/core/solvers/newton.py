"""Newton's method, and L-BFGS, which learns the Hessian from its own last few moves.

See Nocedal and Wright, "Numerical Optimization", sections 3.3 and 7.2.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from polyfit_cli.core.arrays import EPS, Floats
from polyfit_cli.core.solvers.line_search import backtrack
from polyfit_cli.core.solvers.method import FIXED_STEP, ITERATING, Method, Settings
from polyfit_cli.core.solvers.problem import Problem, dot

MEMORY = 10


def newton(p: Problem, settings: Settings) -> Iterator[Floats]:
    """E is quadratic, so one whole step lands on the optimum, in any basis.

    The Hessian is J'J, with J = A over sqrt(lambda) I. Solving with J keeps twice the digits.
    """
    root = np.sqrt(p.lam)
    j = np.concatenate(np.broadcast_arrays(p.a[:, None], root[..., None] * np.eye(p.size)), axis=-2)
    w, step = p.start(settings.start), settings.step or 1.0
    while True:
        r = np.concatenate([w @ p.a.mT - p.z, root * w], axis=-1)
        w = w - step * np.matvec(np.linalg.pinv(np.nan_to_num(j), rtol=p.size * EPS), r)
        yield w


def lbfgs(p: Problem, settings: Settings) -> Iterator[Floats]:
    w = p.start(settings.start)
    g, scale = p.gradient(w), 1 / p.curvature
    moves: deque[tuple[Floats, Floats, Floats]] = deque(maxlen=MEMORY)
    while True:
        d, alphas = -g, []
        for s, y, sy in reversed(moves):  # the two-loop recursion
            alphas.append(dot(s, d) / sy)
            d = d - alphas[-1] * y
        d = scale * d
        for (s, y, sy), alpha in zip(moves, reversed(alphas), strict=True):
            d = d + (alpha - dot(y, d) / sy) * s
        s = backtrack(p, g, d, np.array(1.0), settings.shrink) * d
        w = w + s
        yield w
        g, y = (w @ p.a.mT - p.z) @ p.a + p.lam * w, s @ p.a.mT @ p.a + p.lam * s
        moves.append((s, y, dot(s, y)))
        scale = dot(s, y) / dot(y, y)


NEWTON = Method(
    "newton",
    "Newton's method, which needs one step. A `step` below 1 damps it.",
    FIXED_STEP,
    newton,
    descends=True,
    few_steps=True,
    stable_step=lambda p, _: np.full_like(p.curvature, 2.0),
)
LBFGS = Method(
    "lbfgs",
    f"L-BFGS with a backtracking step, remembering {MEMORY} moves.",
    ("shrink", *ITERATING),
    lbfgs,
    descends=True,
)
