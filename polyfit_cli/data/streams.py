"""Random numbers that depend on the seed, their purpose, the sample size and the repeat alone.

So adding an order, a solver, more repeats or more workers changes no existing draw.
"""

from collections.abc import Iterator

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints

PURPOSES = (
    "x",
    "x_noise",
    "train",
    "validation",
    "test",
    "folds",
    "batches",
    "starts",
    "holdout",
    "rows",
    "outliers",
)


def generators(seed: int, purpose: str, size: int, repeats: range) -> Iterator[np.random.Generator]:
    """One stream a repeat. Philox is a counter, so each repeat can start at its own count."""
    bits = np.random.Philox(np.random.SeedSequence(seed, spawn_key=(PURPOSES.index(purpose), size)))
    stream, start = np.random.Generator(bits), bits.state
    for repeat in repeats:
        start["state"]["counter"][-1] = repeat
        bits.state = start
        yield stream


def generator(seed: int, purpose: str, size: int) -> np.random.Generator:
    """The stream for a shuffle, which is the same in every repeat."""
    return next(generators(seed, purpose, size, range(1)))


def draw(seed: int, purpose: str, size: int, repeats: range, count: int) -> Floats:
    """Uniform numbers for x, and standard normal ones for noise: `count` for each repeat."""
    values = np.empty((len(repeats), count))
    for row, stream in zip(values, generators(seed, purpose, size, repeats), strict=True):
        (stream.random if purpose == "x" else stream.standard_normal)(out=row)
    return values


def folds(seed: int, size: int, count: int) -> Ints:
    """The fold of each point."""
    return generator(seed, "folds", size).permutation(size) % count
