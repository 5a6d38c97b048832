"""What there is to know of a criterion."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from polyfit_cli.core.arrays import Floats
from polyfit_cli.fitting.scores import Scores


class Situation(NamedTuple):
    """What is known before any fit, from which a criterion can tell that it would be undefined."""

    rows: int
    sigmas: Sequence[float]
    holdouts: Collection[str]
    lambdas: Sequence[float]
    folds: int


class Criterion(NamedTuple):
    name: str  # the value of `select`
    column: str  # of metrics.csv
    meaning: str  # of that column, for the manual
    best: str  # what the winner has, as in "it has the lowest BIC"
    compute: Callable[[Scores], Floats]  # NaN where it is undefined
    standard_error: Callable[[Scores], Floats] | None = None
    higher_is_better: bool = False
    is_error: bool = False  # an RMS error in the units of y, and not a logarithm
    closed_form: bool = False  # it exists only at ridge's optimum
    uses_sigma: bool = False  # a known sigma enters it, and an unknown one is estimated
    always_reported: bool = False  # for measured points, even where it does not select
    check: Callable[[Situation], None] = lambda situation: None  # raises KeyFault

    @property
    def error_column(self) -> str:
        return f"{self.name}_se"

    def cost(self, score: Floats) -> Floats:
        """The score, turned so that lower is better."""
        return -score if self.higher_is_better else score
