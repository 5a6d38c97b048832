"""Estimates of the gradient from a few points at a time."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from polyfit_cli.core.arrays import Floats, blocks, squares
from polyfit_cli.core.sample import BLOCK
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.methods import Settings


def gradients(p: Problem, settings: Settings) -> Iterator[Callable[[Floats], Floats]]:
    """A gradient function for each batch. Every epoch deals the points out in a new order."""
    n, random = p.sample.rows, p.stream()
    size = min(settings.batch_size, n)

    def gradient(x: Floats, y: Floats, w: Floats) -> Floats:
        return n / size * ((w @ x.mT - y) @ x) + p.lam * w  # scaled up to the sum over all n

    while True:
        # A short last batch would need another scale, so those points wait for the next epoch.
        epochs = [random.permutation(n)[: n - n % size] for _ in range(max(1, 256 // n))]
        dealt = np.concatenate(epochs)
        for part in blocks(len(dealt), size * max(1, 1024 // size)):
            x, y = p.design(dealt[part])
            for batch in blocks(y.shape[1], size):
                yield partial(gradient, x[:, batch], y[:, None, batch])


def batch_curvature(p: Problem, settings: Settings) -> Floats:
    """L as a batch feels it: that of the worst single point, falling to L for the whole sample."""
    n = p.sample.rows
    size = min(settings.batch_size, n)
    longest = np.max([squares(p.design(rows)[0]).max(axis=1) for rows in blocks(n, BLOCK)], axis=0)
    single = n * longest[:, None, None] + p.optimum.lambdas[:, None]
    share = (n - size) / (size * max(1, n - 1))
    mixed: Floats = share * single + (1 - share) * p.curvature
    return mixed
