"""Split a file's rows for validation, and take some of the rest for a learning curve."""

from dataclasses import replace

import numpy as np

from polyfit_cli.core.arrays import Ints
from polyfit_cli.core.sample import Sample
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.data.streams import generators
from polyfit_cli.errors import KeyFault


def held_count(rows: int, holdout: float | None) -> int:
    held = round(rows * (holdout or 0))
    if holdout and not 0 < held < rows:
        left = "validate" if held == 0 else "train"
        raise KeyFault("holdout", f"{holdout:g} of {rows:,} rows leaves none to {left} on.")
    return held


def resampled(
    dataset: Dataset, size: int, holdout: float | None, seed: int, repeat: int | None
) -> Dataset:
    """The first `size` training rows, or for a numbered `repeat` a random choice of them.

    Within a repeat every size has the same validation rows, and holds the rows of a smaller size.
    """

    def shuffled(purpose: str, count: int) -> Ints:
        number = repeat or 0
        return next(generators(seed, purpose, 0, range(number, number + 1))).permutation(count)

    rows, holdouts = np.arange(dataset.sample.rows), dict(dataset.holdouts)
    if held := held_count(len(rows), holdout):
        order = shuffled("holdout", len(rows))
        validation, rows = dataset.sample.take(np.sort(order[:held])), np.sort(order[held:])
        holdouts["validation"] = Sample(validation.x, validation.y)
    rows = rows[:size] if repeat is None else np.sort(rows[shuffled("rows", len(rows))[:size]])
    return replace(dataset.subset(rows), holdouts=holdouts)
