"""Join the chunks' outcomes into arrays over all of the spec's axes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, squares
from polyfit_cli.experiment.chunk import FirstDraw, Outcome
from polyfit_cli.experiment.job import Job
from polyfit_cli.spec.model import Spec

ERRORS = ("train_rmse", "validation_rmse", "test_rmse", "true_rmse", "loo_rmse")


@dataclass(frozen=True)
class Grid:
    """Arrays are (sample_size, sigma, basis, order, lambda, solver, ...)."""

    columns: dict[str, Floats]  # (..., repeats)
    choices: Ints  # (sample_size, sigma, basis, solver, repeats)
    stable_step: Floats
    bias2: Floats
    variance: Floats
    first: dict[tuple[int, int], FirstDraw]


def column_names(spec: Spec) -> list[str]:
    """The columns of metrics.csv that have a value for each repeat."""
    errors = ("train_rmse", "loo_rmse") if spec.from_file else ERRORS
    names = ["status", *errors, "dof", "weight_norm", "condition", "loss", "gap", "iterations"]
    names.append(spec.score)
    if spec.from_file:
        names += ["r2", "residual_sd", "max_residual", "aicc", "bic"]
    if spec.y_err is not None:
        names.append("chi2")
    return list(dict.fromkeys(names))


def collect(
    job: Job,
    names: Sequence[str],
    outcomes: Iterable[Outcome],
    progress: Callable[[float], None] = lambda share: None,
) -> Grid:
    """Outcomes must come in the order of the job's chunks: the order of sums decides rounding."""
    spec, shape = job.spec, job.spec.shape
    columns = {name: np.empty((*shape, spec.repeats)) for name in names}
    choices = np.empty((*shape[:3], shape[5], spec.repeats), np.int64)
    stable_step, bias2, scatter = np.full(shape, np.inf), np.zeros(shape), np.zeros(shape)
    first, mean = {}, np.zeros(1)
    for outcome in outcomes:
        i, j, repeats = outcome.chunk
        span = slice(repeats.start, repeats.stop)
        for name, values in outcome.columns.items():
            columns[name][i, j, ..., span] = values
        choices[i, j, ..., span] = outcome.choices
        stable_step[i, j] = np.fmin(stable_step[i, j], outcome.stable_step)
        progress((i * shape[1] + j + repeats.stop / spec.repeats) / (shape[0] * shape[1]))
        if outcome.first:
            first[i, j], mean = outcome.first, outcome.mean
        if spec.repeats > 1:
            # Chan's update of a mean and its sum of squares, which does not cancel.
            shift, share = outcome.mean - mean, len(repeats) / repeats.stop
            scatter[i, j] += outcome.scatter + squares(shift) * repeats.start * share
            mean = mean + shift * share
            bias2[i, j] = (squares(mean) + outcome.beyond) / spec.test_size
    return Grid(
        columns, choices, stable_step, bias2, scatter / (spec.repeats * spec.test_size), first
    )
