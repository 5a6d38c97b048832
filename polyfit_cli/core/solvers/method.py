"""What there is to know of a solver's method, and the settings that it may take."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.problem import Problem

ITERATING = ("max_iter", "tol", "stop", "start")
FIXED_STEP = ("step", *ITERATING)
SHRINKING_STEP = ("step", "shrink", *ITERATING)


@dataclass(frozen=True)
class Settings:
    step: float | None = None  # None leaves it to the method
    shrink: float = 0.5
    beta: float | None = None
    batch_size: int = 4
    max_iter: int = 100_000
    tol: float = 1e-10
    stop: str = "gap"
    start: str = "zero"


# Theory's bound on E(w_k) - E*, over that at the start, for k of shape (iterations, 1, 1, 1).
Bound = Callable[[Problem, Settings, Floats], Floats]


class Method(NamedTuple):
    """It has `iterates` or a `formula`. With neither, it is the objective's own exact solution."""

    name: str
    summary: str
    settings: tuple[str, ...] = ()
    iterates: Callable[[Problem, Settings], Iterator[Floats]] | None = None
    formula: Callable[[Problem], Floats] | None = None
    descends: bool = False  # E falls at every stable move, so a rise can only be rounding
    few_steps: bool = False  # it needs about as many steps as there are weights, at most
    stable_step: Callable[[Problem, Settings], Floats] | None = None  # larger steps may diverge
    bound: Bound | None = None
    objectives: tuple[str, ...] = ("least-squares",)
