"""Steepest descent: go to the lowest point along the gradient, then turn at a right angle."""

from collections.abc import Iterator

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.problem import Problem, dot
from polyfit_cli.methods import Settings


def gd_exact(p: Problem, settings: Settings) -> Iterator[Floats]:
    w = p.full(0.0)
    while True:
        g = p.gradient(w)
        w = w - dot(g, g) / p.bend(g) * g
        yield w
