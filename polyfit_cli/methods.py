"""The solvers that a spec can name, and their settings. The methods are in core/solvers."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Settings:
    step: float | None = None  # None leaves it to the method
    shrink: float = 0.5
    batch_size: int = 4
    max_iter: int = 100_000
    tol: float = 1e-10
    stop: str = "gap"


class Method(NamedTuple):
    summary: str
    settings: tuple[str, ...] = ()


_STOPPING = ("max_iter", "tol", "stop")
_FIXED = ("step", *_STOPPING)
_BATCHED = ("step", "batch_size", *_STOPPING)
_SHRINKING = ("step", "shrink", *_STOPPING)

MINE = "mine"  # the function that --mine names, which no spec can ask for

METHODS = {
    "direct": Method("The closed form, computed stably. The others are measured against it."),
    "normal": Method("The textbook inverse of X'X + lambda I, to show what that loses."),
    "gd": Method("Gradient descent with a fixed step.", _FIXED),
    "gd-halving": Method(
        "A step that does not lower E is refused, and shrinks for good.", _SHRINKING
    ),
    "gd-backtracking": Method("The same, but each move starts from the first step.", _SHRINKING),
    "gd-exact": Method("Steepest descent with exact line search.", _STOPPING),
    "nesterov": Method("Gradient descent with momentum (k - 1)/(k + 2).", _FIXED),
    "cg": Method("Conjugate gradient (Fletcher-Reeves) with exact line search.", _STOPPING),
    "cg-fixed": Method("Conjugate gradient with a fixed step.", _FIXED),
    "cg-backtracking": Method("Conjugate gradient with a backtracking step.", _SHRINKING),
    "pcg": Method("Conjugate gradient, preconditioned by the Chebyshev basis.", _STOPPING),
    "sgd": Method("Stochastic gradient descent on shuffled batches.", _BATCHED),
    "adam": Method("Adam, on the same batches.", _BATCHED),
}
