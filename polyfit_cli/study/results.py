"""The outcome of a study."""

from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, Table
from polyfit_cli.core.record import record
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting.axes import TUNED
from polyfit_cli.fitting.checks import Check
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.bias import Extrapolation, extrapolation
from polyfit_cli.study.cell import Cell
from polyfit_cli.study.chunk import FirstDraw
from polyfit_cli.study.mine.function import UserFunction


@record
class Study:
    spec: Spec
    dataset: Dataset | None  # the user's points; None if they were drawn
    tables: dict[str, Table]  # one for each CSV file
    best: Solution | None  # the saved model's; None if every fit diverged, or has no score
    selected: Cell | None  # its cell
    choices: Ints  # (*Cell.contest, repeats): into (order, lambda), or -1
    first: dict[tuple[int, int], FirstDraw]  # by Cell.points
    advice: list[str]  # the warnings that do not come from the saved model's residuals
    checks: list[Check]
    mine_fault: str | None  # why the user's own solver is not optimal

    def grid(self, column: str, table: str = "metrics") -> Floats:
        """A column that has one row a cell, with one dimension for each axis."""
        return self.tables[table][column].reshape(self.spec.shape)

    def describe(self, cell: Cell, *names: str) -> str:
        return self.spec.axes.describe(cell, names)

    def scored_on(self, holdout: str) -> bool:
        """Whether there are `validation` or `test` points, or a `true` curve."""
        return holdout in self.spec.holdouts

    @cached_property
    def warnings(self) -> list[str]:
        checked = self.best.diagnostics.warnings if self.best and self.dataset else []
        return [*self.advice, *filter(None, [self.mine_excuse]), *checked]

    @property
    def mine_excuse(self) -> str | None:
        """What the user's solver missed without being failed for it."""
        function = self.spec.solver[-1].function
        return function.excuse if isinstance(function, UserFunction) else None

    @property
    def mine_missed(self) -> bool:
        """Whether the fault of the user's solver shows in this study's own table."""
        if not self.mine_fault:
            return False
        own = self.grid("status").take(-1, axis=list(self.spec.axes).index("solver"))
        return not set(own.flat) <= {"optimal", "min_norm"}

    @property
    def failures(self) -> list[str]:
        """Why any check that the user asked for has failed."""
        failed = [check.verdict for check in self.checks if not check.passed]
        return [self.mine_fault, *failed] if self.mine_fault else failed

    @cached_property
    @np.errstate(all="ignore")
    def extrapolation(self) -> Extrapolation | None:
        return extrapolation(self.spec, self.first) if self.scored_on("true") else None

    @cached_property
    def varying(self) -> list[str]:
        return self.spec.axes.varying

    @property
    def tuned(self) -> list[str]:
        """The axes along which there was something to select."""
        return [name for name in TUNED if name in self.varying]

    @property
    def pools_draws(self) -> bool:
        """The best lambda of one draw is too erratic to report, so the medians give the verdict."""
        return self.spec.repeats > 1 and "lambda" in self.tuned and not self.spec.one_se

    @cached_property
    def marked(self) -> Cell | None:
        """The cell that the verdict names. It is the saved model's, unless the draws are pooled."""
        return self.best_median if self.pools_draws else self.selected

    @cached_property
    def best_median(self) -> Cell | None:
        """Of the saved model's rivals in order and lambda, the one with the best median score."""
        if self.selected is None:
            return None
        cost = self.spec.options.criterion.cost(self.grid(self.spec.score))
        cost = np.nan_to_num(cost[self.selected.across(*TUNED)], nan=np.inf)
        order, lambda_ = map(int, np.unravel_index(cost.argmin(), cost.shape))
        return self.selected._replace(order=order, lambda_=lambda_)

    @property
    def focus(self) -> Cell:
        """The cell through which the summary and the figures cut the grid."""
        return self.marked or Cell()

    def winners(self, cell: Cell) -> dict[str, Ints]:
        """The positions of the order and lambda that won in each draw of this cell's contest."""
        choices = self.choices[cell.contest]
        return dict(zip(TUNED, divmod(choices[choices >= 0], len(self.spec.lambda_)), strict=True))
