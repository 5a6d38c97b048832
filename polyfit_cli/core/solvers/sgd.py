"""Stochastic gradient descent. With a fixed step it ends up circling the optimum."""

from collections.abc import Iterator

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.minibatch import batch_curvature, gradients
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.methods import Settings


def sgd(p: Problem, settings: Settings) -> Iterator[Floats]:
    w, step = p.full(0.0), p.full(settings.step or 1 / batch_curvature(p, settings))
    for gradient in gradients(p, settings):
        w = w - step * gradient(w)
        yield w
