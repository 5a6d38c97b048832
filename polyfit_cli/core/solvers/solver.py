"""A solver as it is asked for: a method's name, with any settings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from polyfit_cli.core.solvers import DIRECT, SOLVERS
from polyfit_cli.core.solvers.method import Method, Settings
from polyfit_cli.core.solvers.user import Function


@dataclass(frozen=True)
class Solver:
    name: str
    given: tuple[tuple[str, Any], ...] = ()  # the settings that were not left to their defaults
    function: Function | None = field(default=None, compare=False)  # a user's own, if this is it

    @property
    def method(self) -> Method:
        return Method(self.name, "The user's function.") if self.function else SOLVERS[self.name]

    @property
    def settings(self) -> Settings:
        return Settings(**dict(self.given))

    @property
    def direct(self) -> bool:
        return self.name == DIRECT.name

    @property
    def iterative(self) -> bool:
        return self.method.iterates is not None

    @property
    def label(self) -> str:
        shown = ", ".join(f"{key}={str(value).removesuffix('.0')}" for key, value in self.given)
        return f"{self.name}({shown})" if shown else self.name

    @property
    def descent(self) -> Solver:
        """This solver without its max_iter. Solvers that agree here share one descent."""
        return replace(self, given=tuple(pair for pair in self.given if pair[0] != "max_iter"))


def descents(solvers: Sequence[Solver]) -> dict[Solver, list[int]]:
    """The positions of the solvers that each descent serves, in order of max_iter."""
    members: dict[Solver, list[int]] = {}
    for v, solver in enumerate(solvers):
        members.setdefault(solver.descent, []).append(v)
    return {
        descent: sorted(at, key=lambda v: solvers[v].settings.max_iter)
        for descent, at in members.items()
    }
