"""Join the chunks' outcomes into arrays over all of the spec's axes."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, squares
from polyfit_cli.fitting.criteria import CRITERIA
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.chunk import FirstDraw, Outcome
from polyfit_cli.study.job import Job

ERRORS = ("train_rmse", "validation_rmse", "test_rmse", "true_rmse", "loo_rmse")
COVERAGE = (
    "The share of the first draw's test points inside its 95% prediction band: for the saved "
    "model, and for every cell of a run of up to 200 fits."
)
OVER_REPEATS = {  # the columns of metrics.csv that no single fit has
    "bias2": "The expected curve's squared distance from the true one (repeats). Exact for "
    " `direct` least squares on fixed x; otherwise estimated.",
    "variance": "The curves' variance, averaged over the test x (repeats).",
}


class Grid(NamedTuple):
    """Arrays are indexed by Cell, but for the choices."""

    columns: dict[str, Floats]  # (..., repeats)
    choices: Ints  # (*Cell.contest, repeats)
    stable_step: Floats
    over_repeats: dict[str, Floats]
    first: dict[tuple[int, int], FirstDraw]


def column_names(job: Job) -> list[str]:
    """The columns of metrics.csv that have a value for each repeat."""
    spec = job.spec
    names = ["status", "train_rmse", *(f"{name}_rmse" for name in spec.holdouts), "loo_rmse"]
    names += ["dof", "weight_norm", "condition", "loss", "gap", "iterations", spec.score]
    if spec.options.criterion.standard_error and (spec.one_se or spec.select == "kfold"):
        names.append(spec.options.criterion.error_column)
    names += [column for name in spec.objective for column in OBJECTIVES[name].columns]
    if spec.measured:
        names += ["r2", "residual_sd", "max_residual"]
        names += [rule.column for rule in CRITERIA.values() if rule.always_reported]
    if (
        job.measurements
        and not spec.resamples
        and job.measurements.sample.ascending.sample.levels.repeats
    ):
        names += ["lack_of_fit_f", "lack_of_fit_p"]
    if spec.y_err is not None:
        names.append("chi2")
    return list(dict.fromkeys(names))


def every_column(job: Job) -> list[str]:
    """All the columns that metrics.csv will have."""
    spec = job.spec
    names = list(dict.fromkeys([*spec.axes, "status", *ERRORS, *column_names(job)]))
    if spec.repeats > 1:
        quartiles = [
            name + end for name in names if name.endswith("_rmse") for end in ("_q25", "_q75")
        ]
        names += [*quartiles, *(OVER_REPEATS if "true" in spec.holdouts else ())]
    return [*names, "coverage"] if "test" in spec.holdouts else names


def collect(
    spec: Spec, names: Sequence[str], outcomes: Iterable[Outcome], progress: Callable[[float], None]
) -> Grid:
    """Outcomes must come in the order of the job's chunks: the order of sums decides rounding."""
    shape = spec.shape
    columns = {name: np.empty((*shape, spec.repeats)) for name in names}
    choices = np.empty((*shape[:3], *shape[5:], spec.repeats), np.int64)
    stable_step, bias2, scatter = np.full(shape, np.inf), np.zeros(shape), np.zeros(shape)
    first, mean, over_repeats = {}, np.zeros(1), {}
    for outcome in outcomes:
        i, j, repeats = outcome.chunk
        span = slice(repeats.start, repeats.stop)
        for name, values in outcome.columns.items():
            columns[name][i, j, ..., span] = values
        choices[i, j, ..., span] = outcome.choices
        stable_step[i, j] = np.fmin(stable_step[i, j], outcome.stable_step)
        progress((i * shape[1] + j + repeats.stop / spec.repeats) / (shape[0] * shape[1]))
        if outcome.first:
            first[i, j] = outcome.first
        if moments := outcome.moments:
            # Chan, Golub and LeVeque's update of a mean and its sum of squares (1979).
            mean = moments.mean if outcome.first else mean
            shift, share = moments.mean - mean, len(repeats) / repeats.stop
            scatter[i, j] += moments.scatter + squares(shift) * repeats.start * share
            mean = mean + shift * share
            bias2[i, j] = (squares(mean) + moments.beyond) / spec.test_size
    if moments:
        variance = scatter / ((spec.repeats - 1) * spec.test_size)
        # The mean of the repeats has a variance of its own, which is no part of the bias.
        bias2 = np.maximum(bias2 - variance / spec.repeats, 0)
        over_repeats = {"bias2": bias2, "variance": variance}
    return Grid(columns, choices, stable_step, over_repeats, first)
