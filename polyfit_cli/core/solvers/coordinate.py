"""Cyclic coordinate descent (Friedman, Hastie, Hofling and Tibshirani, 2007)."""

from collections.abc import Iterator

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.method import ITERATING, Method, Settings
from polyfit_cli.core.solvers.problem import Problem, soft_threshold


def coordinate(p: Problem, settings: Settings) -> Iterator[Floats]:
    """An iteration sets each weight in turn to its best value, given the others."""
    w, h = p.start(settings.start), p.hessian
    diagonal = h.diagonal(0, -2, -1) + 1e-300
    others = h * (1 - np.eye(p.size))
    while True:
        w = w.copy()
        for j in range(p.size):
            pull = p.b[..., j] - np.vecdot(others[..., j, :], w)
            w[..., j] = soft_threshold(pull, p.l1[..., j]) / diagonal[..., j]
        yield w


COORDINATE = Method(
    "coordinate",
    "One weight at a time, for the lasso too. An iteration goes through them all.",
    ITERATING,
    coordinate,
    descends=True,
    objectives=("least-squares", "lasso"),
)
