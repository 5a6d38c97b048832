"""A spec with its data, checked and cut into chunks of work."""

import math
from dataclasses import replace
from typing import NamedTuple

from polyfit_cli.core.arrays import blocks
from polyfit_cli.core.record import record
from polyfit_cli.core.sample import Sample
from polyfit_cli.core.solvers.solver import Solver
from polyfit_cli.core.solvers.user import Function
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.data.resampling import resampled
from polyfit_cli.spec.spec import Spec

CHUNK_FLOATS = 7_500_000  # working memory of a chunk, where one repeat needs no more
CHUNK_REPEATS = 250
DESCENTS = 128  # that step together: enough to share Python's overhead, but all wait for the last


class Chunk(NamedTuple):
    sample_size: int  # positions on those axes
    sigma: int
    repeats: range


@record
class Job:
    spec: Spec
    measurements: Dataset | None = None  # None where the points are drawn

    @property
    def mine(self) -> Function | None:
        return self.spec.solver[-1].function

    def with_mine(self, function: Function) -> Job:
        """This job with the user's function as one more solver."""
        spec = replace(self.spec, solver=(*self.spec.solver, Solver("mine", function=function)))
        spec.options.check()
        return replace(self, spec=spec)

    def dataset(self, chunk: Chunk) -> Dataset:
        spec = self.spec
        size = spec.sample_size[chunk.sample_size]
        if (dataset := self.measurements) is None:
            return spec.population.dataset(size, spec.sigma[chunk.sigma], chunk.repeats)
        if spec.resamples:
            repeat = chunk.repeats.start if spec.repeats > 1 else None
            dataset = resampled(dataset, size, spec.holdout, spec.seed, repeat)
        return spec.with_noise(dataset, chunk.sigma)

    def test_points(self, chunk: Chunk) -> Sample:
        if self.measurements:
            return self.measurements.holdouts["test"]
        size, sigma = self.spec.sample_size[chunk.sample_size], self.spec.sigma[chunk.sigma]
        return self.spec.population.holdout("test", size, sigma, chunk.repeats)

    def floats_per_repeat(self, rows: int) -> int:
        """Roughly the working memory that one repeat adds to a chunk."""
        spec, top, sizes = self.spec, self.spec.options.top, self.spec.options.sizes
        lambdas, variants = len(spec.lambda_), len(spec.solver) * len(spec.objective)
        closed_form = variants == 1 and spec.solver[0].direct
        cell = 5 * int(sizes.mean() + 1) + 16 * variants
        matrices = 5 if any(spec.lambda_) else 0
        if not closed_form:  # weights and curves padded to the top order, and a Hessian a lambda
            cell += (3 + 2 * variants) * top
            matrices += 3 * lambdas
        floats = lambdas * (len(spec.basis) * len(spec.order) * cell + 3 * min(rows, 512))
        if self.measurements is None:
            floats += 3 * rows + 4 * max(spec.validation_size, spec.test_size)
        if spec.spacing == "random" or spec.x_sigma or spec.repeats == 1:  # each has its own x
            floats += len(spec.basis) * matrices * int((sizes**2).sum())
            floats += 10 * top * min(rows, 8192)
        return floats

    def chunk_repeats(self, rows: int) -> int:
        """The repeats in a chunk: as many as suit, spread evenly."""
        spec = self.spec
        if spec.repeats == 1 or self.measurements:  # each choice of rows has its own rank and y_err
            return 1
        iterative = any(solver.iterative for solver in spec.solver)
        most = DESCENTS // len(spec.lambda_) if iterative else CHUNK_REPEATS
        most = max(1, min(most, CHUNK_FLOATS // self.floats_per_repeat(rows)))
        return math.ceil(spec.repeats / math.ceil(spec.repeats / most))

    def chunks(self) -> list[Chunk]:
        """The cut depends on the spec alone, so the results cannot depend on who runs them."""
        return [
            Chunk(i, j, range(part.start, part.stop))
            for i, rows in enumerate(self.spec.sample_size)
            for j in range(self.spec.shape[1])
            for part in blocks(self.spec.repeats, self.chunk_repeats(rows))
        ]
