"""How to fit: the candidates to try, and the rule that selects among them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from polyfit_cli.core.arrays import Ints
from polyfit_cli.core.design import Design
from polyfit_cli.core.polynomial.basis import Basis
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.core.solvers import SOLVERS
from polyfit_cli.core.solvers.solver import Solver
from polyfit_cli.data import streams
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.axes import EVERY, AxisValues
from polyfit_cli.fitting.criteria import CRITERIA
from polyfit_cli.fitting.criteria.criterion import Criterion
from polyfit_cli.fitting.objectives import OBJECTIVES

HIGHEST_ORDER = 15  # that is tried on measured points by default


@dataclass(frozen=True)
class Options:
    """Each field is the spec key of its name."""

    order: tuple[int, ...]  # empty to leave the orders to the data
    lambda_: tuple[float, ...]
    basis: tuple[str, ...]
    solver: tuple[Solver, ...]
    objective: tuple[str, ...]
    intercept: str
    select: str
    one_se: bool
    folds: int
    seed: int
    noise: str
    outliers: str
    monotone: bool

    @cached_property
    def through_origin(self) -> bool:
        return self.intercept == "none"

    @cached_property
    def automatic(self) -> bool:
        """Whether polyfit was left to choose the order."""
        plain = not any(self.lambda_) and self.objective == ("least-squares",)
        return self.select == "auto" and len(self.order) != 1 and plain

    @property
    def is_direct(self) -> bool:
        """Whether there is one unconstrained fit at each order and lambda, in closed form."""
        is_single = len(self.basis) == len(self.solver) == 1 and self.solver[0].direct
        return is_single and self.objective == ("least-squares",) and not self.monotone

    @cached_property
    def is_plain(self) -> bool:
        """Whether this asks for the textbook least squares of one order, and nothing else."""
        return (
            self.is_direct
            and (len(self.order), self.lambda_) == (1, (0,))
            and self.noise in ("auto", "constant")
            and self.outliers != "drop"
            and self.select == "auto"
        )

    @property
    def criterion(self) -> Criterion:
        return CRITERIA["mdl" if self.select == "auto" else self.select]

    @property
    def shape(self) -> tuple[int, ...]:
        axes = self.basis, self.order, self.lambda_, self.solver, self.objective
        return tuple(map(len, axes))

    @property
    def axes(self) -> AxisValues:
        return AxisValues(
            {
                "basis": np.array(self.basis, object),
                "order": np.array(self.order),
                "lambda": np.array(self.lambda_),
                "solver": np.array([solver.label for solver in self.solver], object),
                "objective": np.array(self.objective, object),
            }
        )

    @cached_property
    def sizes(self) -> Ints:
        """The number of weights at each order."""
        return np.array([order if self.through_origin else order + 1 for order in self.order])

    @cached_property
    def top(self) -> int:
        return int(self.sizes.max())

    def random_starts(self) -> np.random.Generator:
        """For the search for outliers."""
        return streams.generator(self.seed, "starts", 0)

    def space(self, dataset: Dataset) -> Space:
        return Space(*dataset.domain, self.through_origin)

    def design(
        self,
        dataset: Dataset,
        reduced: Reduced,
        basis: int,
        orders: Ints | slice = EVERY,
        lambdas: Ints | slice = EVERY,
    ) -> Design:
        """The whole grid in one basis, or the given positions in it."""
        return Design(
            dataset.sample,
            reduced,
            Basis(self.basis[basis], self.space(dataset), self.top, self.intercept == "free"),
            self.sizes[orders],
            np.array(self.lambda_)[lambdas],
            partial(streams.generator, self.seed, "batches", dataset.sample.rows),
        )

    def check(self) -> None:
        """Refuse options that make no sense together, whatever the data."""
        if self.through_origin and 0 in self.order:
            raise KeyFault("order", "order 0 has no weights with `intercept: none`. Start at 1.")
        if self.one_se and not self.criterion.standard_error:
            raise KeyFault("one_se", "needs `select` to be `kfold`, `loo` or `validation`.")
        for objective in (OBJECTIVES[name] for name in self.objective):
            if any(self.lambda_) and not objective.penalty:
                raise KeyFault("lambda", f"the objective `{objective.name}` has no penalty.")
            if self.criterion.closed_form and not objective.closed_form:
                problem = f"`{self.select}` is a formula of least squares and ridge"
                raise KeyFault("select", f"{problem}, not of `{objective.name}`. Use `kfold`.")
            if not objective.closed_form and self.noise not in ("auto", "constant"):
                raise KeyFault(
                    "noise", f"`{self.noise}` is for least squares, not `{objective.name}`."
                )
            for solver in self.solver:
                if not solver.direct and objective.name not in solver.method.objectives:
                    problem = f"`{solver.name}` cannot minimise `{objective.name}`."
                    able = [n for n, m in SOLVERS.items() if objective.name in m.objectives]
                    raise KeyFault("solver", f"{problem} Use {', '.join(['direct', *able])}.")

    def completed(self, dataset: Dataset) -> Options:
        """With the orders that measured points support, or a fault if those given are too high."""
        sample, lowest = dataset.sample, int(self.through_origin)
        rank = sample.rank(self.through_origin, max(self.order, default=HIGHEST_ORDER) + 1)
        supported = rank - 1 + lowest
        if rank == 0:
            raise KeyFault(
                "intercept", "every x is 0, so no curve through the origin can be fitted."
            )
        if self.order and max(self.order) > supported and 0 in self.lambda_:
            distinct = "distinct non-zero" if self.through_origin else "distinct"
            raise KeyFault(
                "order",
                f"{rank} {distinct} x support order {supported} at most, not {max(self.order)}. "
                "Lower the order, or set lambda above 0.",
            )
        if self.order:
            return self
        return replace(self, order=default_orders(sample.rows, lowest, supported))


def default_orders(rows: int, lowest: int, supported: int) -> tuple[int, ...]:
    return tuple(range(lowest, max(lowest, min(HIGHEST_ORDER, rows // 2, supported)) + 1))
