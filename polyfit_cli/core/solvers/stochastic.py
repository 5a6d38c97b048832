"""Methods that estimate the gradient from a few points at a time."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from polyfit_cli.core.arrays import BLOCK, Floats, blocks, squares
from polyfit_cli.core.solvers.method import ITERATING, Method, Settings
from polyfit_cli.core.solvers.problem import Problem

BATCHED = ("step", "batch_size", *ITERATING)
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8  # Kingma and Ba's values


def sgd(p: Problem, settings: Settings) -> Iterator[Floats]:
    """Stochastic gradient descent. With a fixed step it ends up circling the optimum."""
    w, step = p.start(settings.start), p.full(settings.step or 1 / batch_curvature(p, settings))
    for gradient in gradients(p, settings):
        w = w - step * gradient(w)
        yield w


def adam(p: Problem, settings: Settings) -> Iterator[Floats]:
    """Each weight moves by its mean gradient over its RMS gradient (Kingma and Ba, 2015)."""
    step = p.full(settings.step or 1 / p.curvature)
    w = p.start(settings.start)
    m = v = p.full(0.0)
    for k, gradient in enumerate(gradients(p, settings), 1):
        g = gradient(w)
        m = BETA1 * m + (1 - BETA1) * g
        v = BETA2 * v + (1 - BETA2) * g * g
        w = w - step * (m / (1 - BETA1**k)) / (np.sqrt(v / (1 - BETA2**k)) + EPSILON)
        yield w


def gradients(p: Problem, settings: Settings) -> Iterator[Callable[[Floats], Floats]]:
    """A gradient function for each batch. Every epoch deals the points out in a new order."""
    n, random = p.design.sample.rows, p.design.stream()
    size = min(settings.batch_size, n)

    def gradient(x: Floats, y: Floats, w: Floats) -> Floats:
        return n / size * ((w @ x.mT - y) @ x) + p.lam * w  # scaled up to the sum over all n

    while True:
        # A short last batch would need another scale, so those points wait for the next epoch.
        epochs = [random.permutation(n)[: n - n % size] for _ in range(max(1, 256 // n))]
        dealt = np.concatenate(epochs)
        for part in blocks(len(dealt), size * max(1, 1024 // size)):
            x, y = p.points(dealt[part])
            for batch in blocks(y.shape[1], size):
                yield partial(gradient, x[:, batch], y[:, None, batch])


def batch_curvature(p: Problem, settings: Settings) -> Floats:
    """The expected smoothness of a batch's loss (Gower and others, 2019), which stands for L.

    It is that of the worst point for a batch of one, and falls to L for the whole sample.
    """
    n = p.design.sample.rows
    size = min(settings.batch_size, n)
    longest = np.max([squares(p.points(rows)[0]).max(axis=1) for rows in blocks(n, BLOCK)], axis=0)
    single = n * longest[:, None, None] + p.design.lambdas[:, None]
    share = (n - size) / (size * max(1, n - 1))
    return share * single + (1 - share) * p.curvature


SGD = Method(
    "sgd",
    "Stochastic gradient descent on shuffled batches.",
    BATCHED,
    sgd,
    stable_step=lambda p, settings: 2 / batch_curvature(p, settings),
)
ADAM = Method("adam", "Adam, on the same batches.", BATCHED, adam)
