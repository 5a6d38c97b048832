"""A spec with its data, checked and cut into chunks of work."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Ints, blocks
from polyfit_cli.core.polynomial.basis import Basis
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.core.ridge.optimum import Optimum
from polyfit_cli.core.sample import Sample
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.core.solvers.solver import Solver
from polyfit_cli.core.solvers.user import Function
from polyfit_cli.data import streams
from polyfit_cli.data.measurements import Measurements
from polyfit_cli.spec.model import Spec

CHUNK_FLOATS = 7_500_000  # working memory of a chunk, where one repeat needs no more
CHUNK_REPEATS = 250
DESCENTS = 128  # enough fits in step to spread Python's cost; more would only wait for the slowest


class Chunk(NamedTuple):
    size: int  # positions on the sample_size and sigma axes
    sigma: int
    repeats: range


@dataclass(frozen=True)
class Job:
    spec: Spec
    space: Space
    source: Measurements | None = None
    mine: Function | None = None

    @cached_property
    def sizes(self) -> Ints:
        """The number of weights at each order."""
        return np.array([self.space.size(order) for order in self.spec.order])

    @cached_property
    def top(self) -> int:
        return self.space.size(max(self.spec.order))

    def with_mine(self, function: Function) -> "Job":
        """This job with the user's function as one more solver."""
        return replace(
            self,
            spec=replace(self.spec, solver=(*self.spec.solver, Solver("mine", function=function))),
            mine=function,
        )

    def basis(self, index: int) -> Basis:
        return Basis(self.spec.basis[index], self.space, self.top, self.spec.intercept == "free")

    def optimum(
        self,
        reduced: Reduced,
        basis: int,
        orders: Ints | slice = slice(None),
        lambdas: Ints | slice = slice(None),
    ) -> Optimum:
        """The closed form over the whole grid, or over the given positions in it."""
        return Optimum(
            reduced, self.basis(basis), self.sizes[orders], np.array(self.spec.lambda_)[lambdas]
        )

    def problems(self, sample: Sample, optimum: Optimum) -> list[Problem]:
        """What an iterative solver is given at each of the optimum's orders."""
        stream = partial(streams.generator, self.spec.seed, "batches", sample.rows)
        return [Problem(sample, optimum, row, stream) for row in range(len(optimum.sizes))]

    def floats_per_repeat(self, rows: int) -> int:
        """Roughly the working memory that one repeat adds to a chunk."""
        spec, top = self.spec, self.top
        lambdas, iterative = len(spec.lambda_), any(s.name != "direct" for s in spec.solver)
        padded = (3 + 2 * len(spec.solver)) * top * iterative
        cell = 5 * int(self.sizes.mean() + 1) + 16 * len(spec.solver) + padded
        floats = lambdas * (len(spec.order) * cell + 3 * min(rows, 512))
        if not spec.from_file:
            floats += 3 * rows + 4 * max(spec.validation_size, spec.test_size)
        if spec.spacing == "random" or spec.x_sigma or spec.repeats == 1:
            matrices = 5 * any(spec.lambda_) + 3 * lambdas * iterative
            floats += matrices * int((self.sizes**2).sum()) + 10 * top * min(rows, 8192)
        return floats

    def chunk_repeats(self, rows: int) -> int:
        """The repeats in a chunk: as many as suit, spread evenly."""
        spec = self.spec
        if spec.repeats == 1:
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
