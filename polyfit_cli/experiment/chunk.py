"""Fit and score one chunk of repeats: the unit of work that a worker is sent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from time import perf_counter

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, squares
from polyfit_cli.core.fits import History, Solved
from polyfit_cli.core.reduce.triangle import Reduced, reduce
from polyfit_cli.core.ridge.optimum import Optimum
from polyfit_cli.core.sample import Sample
from polyfit_cli.core.scores import Scores
from polyfit_cli.core.solvers.solve import solve
from polyfit_cli.core.solvers.solver import Solver, descents
from polyfit_cli.data import drawn, streams
from polyfit_cli.experiment.job import Chunk, Job
from polyfit_cli.experiment.threads import steady_arithmetic

FAN = 20  # the repeats whose curves are kept for a figure


@dataclass(frozen=True)
class FirstDraw:
    """Arrays are (basis, order, lambda, solver, ...)."""

    sample: Sample
    reduced: Reduced
    status: Ints
    gap: Floats
    weights: Floats
    curves: Floats  # (..., the first few repeats, size)
    seconds: Floats
    paths: dict[tuple[int, ...], History]


@dataclass(frozen=True)
class Outcome:
    """Arrays are (basis, order, lambda, solver, ...)."""

    chunk: Chunk
    columns: dict[str, Floats]  # (..., repeats or 1)
    choices: Ints  # (basis, solver, repeats)
    stable_step: Floats
    mean: Floats  # (..., size): the mean curve less the truth, in the test points' coordinates
    scatter: Floats  # the curves' sum of squares about that mean
    beyond: float  # the part of the truth that no polynomial of the top order reaches
    first: FirstDraw | None


def run_chunk(job: Job, names: Sequence[str], chunk: Chunk) -> Outcome:
    """Compute the named columns of metrics.csv for each repeat."""
    with steady_arithmetic(job):
        return _run(job, names, chunk)


def _run(job: Job, names: Sequence[str], chunk: Chunk) -> Outcome:
    spec, count = job.spec, len(chunk.repeats)
    sample, holdouts = _points(job, chunk)
    reduced = reduce(sample, job.space, job.top)
    folds = cache(partial(streams.folds, spec.seed, sample.rows, spec.folds))

    shape, averaged = spec.shape[2:], spec.repeats > 1
    columns = {name: np.empty((*shape, count)) for name in names}
    choices = np.empty((shape[0], shape[3], count), np.int64)
    stable_step, scatter = np.full(shape, np.inf), np.zeros(shape)
    mean = np.zeros((*shape, job.top * averaged))
    first = _first_draw(job, sample, reduced, min(FAN, count)) if 0 in chunk.repeats else None

    for b in range(shape[0]):
        optimum = job.optimum(reduced, b)
        for v, fit in _fits(job, spec.solver, sample, optimum):
            refit = partial(_refit, job, spec.solver[v])
            scores = Scores(sample, optimum, fit, holdouts, folds, refit, spec.noise(chunk.sigma))
            at = (b, slice(None), slice(None), v)
            for name, column in columns.items():
                column[at] = scores.column(name).transpose(1, 2, 0)
            choices[b, v] = scores.best(spec.score)
            if isinstance(fit, Solved):
                stable_step[at] = fit.stable_step.min(axis=0)
            if averaged:
                mean[at], scatter[at] = _moments(holdouts["true"], fit, shape[1:3])
            if first:
                _record(job, first, b, v, fit)
    beyond = float(holdouts["true"].tail[0, -1]) if averaged else 0.0
    columns = {name: _once_if_constant(values) for name, values in columns.items()}
    return Outcome(chunk, columns, choices, stable_step, mean, scatter, beyond, first)


def _once_if_constant(values: Floats) -> Floats:
    """A column that is the same in every repeat, as many are, need not travel in full."""
    bits = values.view(np.int64)  # so that NaN equals NaN
    return values[..., :1] if bits.shape[-1] > 1 and (bits == bits[..., :1]).all() else values


def _points(job: Job, chunk: Chunk) -> tuple[Sample, dict[str, Reduced]]:
    if job.source:
        return job.source.sample, {}
    spec = job.spec
    draw = spec.sample_size[chunk.size], spec.sigma[chunk.sigma], chunk.repeats
    holdouts = {
        purpose: reduce(drawn.holdout(spec, purpose, *draw), job.space, job.top)
        for purpose in ("validation", "test", "true")
    }
    return drawn.training(spec, *draw), holdouts


def _fits(
    job: Job, solvers: Sequence[Solver], sample: Sample, optimum: Optimum
) -> Iterator[tuple[int, Solved | Optimum]]:
    """Each solver's position and fit. Solvers that differ only in max_iter share one descent."""
    for descent, members in descents(solvers).items():
        if descent.name == "direct":
            yield members[0], optimum
            continue
        budgets = [solvers[v].settings.max_iter for v in members]
        fits = solve(descent, budgets, job.problems(sample, optimum))
        yield from zip(members, fits, strict=True)


def _refit(job: Job, solver: Solver, sample: Sample, optimum: Optimum) -> Solved | Optimum:
    return next(_fits(job, [solver], sample, optimum))[1]


def _moments(
    truth: Reduced, fit: Solved | Optimum, shape: tuple[int, ...]
) -> tuple[Floats, Floats]:
    mean, scatter = np.tile(-truth.z[0], (*shape, 1)), np.empty(shape)
    for (_, *place), curves in fit.curves:
        values = truth.coordinates(curves)
        centre = values.mean(axis=0)
        values -= centre
        mean[(*place, slice(centre.shape[1]))] += centre
        scatter[(*place,)] = squares(values).sum(axis=0)
    return mean, scatter


def _first_draw(job: Job, sample: Sample, reduced: Reduced, fan: int) -> FirstDraw:
    shape = job.spec.shape[2:]
    return FirstDraw(
        sample=sample.first_draw(),
        reduced=reduced.first_draw(),
        status=np.empty(shape, np.int64),
        gap=np.empty(shape),
        weights=np.empty((*shape, job.top)),
        curves=np.empty((*shape, fan, job.top)),
        seconds=np.zeros(shape),
        paths={},
    )


def _record(job: Job, first: FirstDraw, b: int, v: int, fit: Solved | Optimum) -> None:
    at = (b, slice(None), slice(None), v)
    first.status[at], first.gap[at] = fit.status[0], fit.gap[0]
    first.weights[at], curves = fit.leading(first.curves.shape[-2])
    first.curves[at] = curves.transpose(1, 2, 0, 3)
    if isinstance(fit, Solved):
        first.seconds[at] = fit.seconds[0]
        first.paths.update({(b, i, j, v): path for (i, j), path in fit.paths.items()})
    elif len(job.spec.solver) > 1:
        # The closed form is computed piece by piece on demand, so it is timed on a fresh copy.
        started = perf_counter()
        weights = job.optimum(fit.reduced, b).weights
        first.seconds[at] = (perf_counter() - started) / weights[..., 0].size
