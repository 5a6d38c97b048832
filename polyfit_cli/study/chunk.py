"""Fit and score one chunk of repeats: the unit of work that a worker is sent."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, squares
from polyfit_cli.core.fits import History, Solved
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting.axes import Candidate
from polyfit_cli.fitting.fit import Fit, Progress, fit
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.fitting.options import Options
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.fitting.threads import steady_arithmetic
from polyfit_cli.study.job import Chunk, Job

if TYPE_CHECKING:
    from polyfit_cli.fitting.automatic.decisions import Decisions

FAN = 20  # the repeats whose curves are kept for a figure


class FirstDraw(NamedTuple):
    """Arrays are indexed by Candidate."""

    dataset: Dataset
    options: Options
    reduced: Reduced
    decisions: Decisions | None
    best: Solution | None
    status: Ints
    gap: Floats
    weights: Floats
    curves: Floats  # (..., the first few repeats, size)
    seconds: Floats
    histories: dict[Candidate, History]

    def solution(self, at: Candidate) -> Solution:
        ending = self.status[at], self.gap[at], self.weights[at], self.curves[at][0]
        return Solution(self.dataset, self.options, self.reduced, at, *ending, self.decisions)


class Moments(NamedTuple):
    """The curves at the test points, in the coordinates of those points' Q."""

    mean: Floats  # (..., size): the mean curve less the truth
    scatter: Floats  # the curves' sum of squares about their mean
    beyond: float  # the part of the truth that no polynomial of the top order reaches


class Outcome(NamedTuple):
    """Arrays are indexed by Candidate, but for the choices."""

    chunk: Chunk
    columns: dict[str, Floats]  # (..., repeats or 1)
    choices: Ints  # (*Variant, repeats)
    stable_step: Floats
    moments: Moments | None  # where there are repeats of a known curve
    first: FirstDraw | None


def run_chunk(
    job: Job, names: Sequence[str], chunk: Chunk, progress: Progress | None = None
) -> Outcome:
    """Compute the named columns of metrics.csv for each repeat."""
    spec = job.spec
    with steady_arithmetic(spec.options, min(spec.sample_size)):
        found = fit(job.dataset(chunk), spec.options, progress)
        return Outcome(
            chunk,
            {name: _once_if_constant(found.column(name)) for name in names},
            found.choices,
            found.stable_step,
            _moments(found) if spec.repeats > 1 and "true" in spec.holdouts else None,
            _first_draw(found) if 0 in chunk.repeats else None,
        )


def _once_if_constant(values: Floats) -> Floats:
    """A column that is the same in every repeat, as many are, need not travel in full."""
    bits = values.view(np.int64)  # so that NaN equals NaN
    return values[..., :1] if bits.shape[-1] > 1 and (bits == bits[..., :1]).all() else values


def _moments(found: Fit) -> Moments:
    truth, shape = next(iter(found.scores.values())).holdouts["true"], found.options.shape
    mean, scatter = np.tile(-truth.z[0], (*shape, 1)), np.empty(shape)
    for variant, scores in found.scores.items():
        for (_, *place), curves in scores.fits.curves:
            values = truth.coordinates(curves)
            centre = values.mean(axis=0)
            values -= centre
            mean[variant.candidates][(*place, slice(centre.shape[1]))] += centre
            scatter[variant.candidates][(*place,)] = squares(values).sum(axis=0)
    return Moments(mean, scatter, float(truth.tail[0, -1]))


def _first_draw(found: Fit) -> FirstDraw:
    options, shape = found.options, found.options.shape
    fan = min(FAN, len(found.dataset.sample.y))
    first = FirstDraw(
        dataset=found.best.dataset if found.best else found.dataset.first_draw(),
        options=options,
        reduced=found.reduced.first_draw(),
        decisions=found.decisions,
        best=found.best,
        status=np.empty(shape, np.int64),
        gap=np.empty(shape),
        weights=np.empty((*shape, options.top)),
        curves=np.empty((*shape, fan, options.top)),
        seconds=np.zeros(shape),
        histories={},
    )
    for variant, scores in found.scores.items():
        at, fits = variant.candidates, scores.fits
        first.status[at], first.gap[at] = fits.status[0], fits.gap[0]
        first.weights[at], curves = fits.leading(fan)
        first.curves[at] = curves.transpose(1, 2, 0, 3)
        if fits is not scores.optimum and isinstance(fits, Solved):
            first.seconds[at] = fits.seconds[0]
            first.histories.update({variant.at(*k): one for k, one in fits.histories.items()})
        elif len(options.solver) > 1:
            # The optimum is computed piece by piece on demand, so it is timed on a fresh design.
            objective, started = OBJECTIVES[options.objective[variant.objective]], perf_counter()
            objective.optimum(replace(scores.design)).leading(1)
            first.seconds[at] = (perf_counter() - started) / fits.status.size
    return first
