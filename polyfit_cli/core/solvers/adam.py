"""Adam: each weight moves by its mean gradient over its root-mean-square gradient."""

from collections.abc import Iterator

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.minibatch import gradients
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.methods import Settings

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8  # Kingma and Ba's values


def adam(p: Problem, settings: Settings) -> Iterator[Floats]:
    step = p.full(settings.step or 1 / p.curvature)
    w = m = v = p.full(0.0)
    for k, gradient in enumerate(gradients(p, settings), 1):
        g = gradient(w)
        m = BETA1 * m + (1 - BETA1) * g
        v = BETA2 * v + (1 - BETA2) * g * g
        w = w - step * (m / (1 - BETA1**k)) / (np.sqrt(v / (1 - BETA2**k)) + EPSILON)
        yield w
