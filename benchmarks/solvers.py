"""Gradient descent beside the loop that tutorials give."""

from collections.abc import Iterator

import numpy as np

import polyfit_cli as pf
from benchmarks.measure import Comparison, call
from polyfit_cli.core.arrays import Floats

STEPS, STEP = 20_000, 0.1
SOLVER = {"name": "gd-halving", "step": STEP, "max_iter": STEPS}
SPEC = {"order": 9, "sample_size": 20, "lambda": 1e-4, "solver": SOLVER}


def compare() -> Iterator[Comparison]:
    cases = (
        (f"One `gd-halving` run of {STEPS:,} steps", "the tutorial loop", {}, 3),
        ("The same over 50 lambdas", "that loop 50 times", {"lambda_": np.logspace(-9, -3)}, 30),
        ("The same over 50 repeats", "that loop 50 times", {"repeats": 50}, 30),
    )
    for work, peer, keys, goal in cases:
        ours = call(lambda keys=keys: pf.run(SPEC, **keys), memory=False)
        spec = ours.answer.spec
        sample = spec.population.training(20, 0.05, range(spec.repeats))
        design = np.vander(sample.x[0], 10, increasing=True)
        cells = [(design, y, lam) for y in sample.y for lam in spec.lambda_]
        theirs = call(
            lambda cells=cells: [tutorial(*cell) for cell in cells],
            tries=3 if len(cells) == 1 else 1,
            memory=False,
        )
        losses = np.median(np.reshape(theirs.answer, (spec.repeats, -1)), axis=0)
        np.testing.assert_allclose(ours.answer.metrics.loss, losses, rtol=1e-8)
        yield Comparison(work, peer, ours, theirs, goal)


def tutorial(x: Floats, y: Floats, lam: float) -> float:
    def loss(w: Floats) -> float:
        residual = x @ w - y
        return (residual @ residual + lam * (w @ w)) / 2

    w, step, moves = np.zeros(x.shape[1]), STEP, 0
    while moves < STEPS:
        trial = w - step * (x.T @ x @ w - x.T @ y + lam * w)
        if loss(trial) < loss(w):
            w, moves = trial, moves + 1
        else:
            step /= 2
    return loss(w)
