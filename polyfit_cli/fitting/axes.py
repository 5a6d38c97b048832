"""The axes of a grid of fits, and positions on them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

EVERY = slice(None)
TUNED = ("order", "lambda")  # the axes along which a criterion selects


class Candidate(NamedTuple):
    """One way to fit a set of points: a position on each of the options' axes."""

    basis: int
    order: int
    lambda_: int
    solver: int
    objective: int

    @property
    def variant(self) -> Variant:
        return Variant(self.basis, self.solver, self.objective)


class Variant(NamedTuple):
    """The axes that are compared and not selected along. Each variant has its own winner."""

    basis: int
    solver: int
    objective: int

    def at(self, order: int, lambda_: int) -> Candidate:
        return Candidate(self.basis, order, lambda_, self.solver, self.objective)

    @property
    def candidates(self) -> tuple[int | slice, ...]:
        """The index of all its orders and lambdas."""
        return self.basis, EVERY, EVERY, self.solver, self.objective


class AxisValues(dict[str, NDArray[Any]]):
    """The values along each axis, as their CSV columns write them."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.values()))

    @property
    def varying(self) -> list[str]:
        return [name for name, values in self.items() if len(values) > 1]

    def describe(self, position: Sequence[int], names: Iterable[str]) -> str:
        """Such as `order 3, lambda 0.001`."""
        at = dict(zip(self, position, strict=True))
        values = {name: self[name][at[name]] for name in names}
        return ", ".join(
            f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
            for name, value in values.items()
        )
