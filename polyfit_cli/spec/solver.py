"""The `solver` axis: names, their settings, and settings given as lists."""

import itertools
import math
from typing import Any

from polyfit_cli import limits
from polyfit_cli.core.solvers import SOLVERS
from polyfit_cli.core.solvers.solver import Solver
from polyfit_cli.errors import Invalid, quoted, suggest
from polyfit_cli.spec.axes import axis
from polyfit_cli.spec.document import normal_key
from polyfit_cli.spec.values import Kind, choice, integer, items, one_of, real

SETTINGS = {
    "step": axis(real(0, above=True)),
    "shrink": axis(real(0, 0.99, above=True)),
    "beta": axis(real(0, 0.999999)),
    "batch_size": axis(integer(1, limits.POINTS)),
    "max_iter": axis(integer(1, limits.ITERATIONS)),
    "tol": axis(real(0)),
    "stop": axis(choice("gap", "loss", "gradient")),
    "start": axis(choice("zero", "random")),
}


def read_solvers(value: Any) -> tuple[Solver, ...]:
    solvers: list[Solver] = []
    for item in items(value):
        solvers += _expand(item, room=limits.SOLVERS - len(solvers))
    if not solvers:
        raise Invalid("is an empty list. Name at least one solver.")
    return tuple(dict.fromkeys(solvers))


def with_setting(solvers: tuple[Solver, ...], key: str, value: Any) -> tuple[Solver, ...]:
    """Set `key` on each solver that has it."""
    if key not in SETTINGS:
        raise Invalid(f"{quoted(key)} is not a solver setting. {suggest(key, SETTINGS)}")
    if not any(key in SOLVERS[solver.name].settings for solver in solvers):
        names = ", ".join(dict.fromkeys(solver.name for solver in solvers))
        raise Invalid(
            f"no listed solver ({names}) has a `{key}`. Choose one that does, such as `solver=gd`."
        )
    return read_solvers(
        [
            {
                "name": s.name,
                **dict(s.given),
                **({key: value} if key in SOLVERS[s.name].settings else {}),
            }
            for s in solvers
        ]
    )


def _expand(item: Any, room: int) -> list[Solver]:
    entries = item if isinstance(item, dict) else {"name": item}
    names = [value for key, value in entries.items() if normal_key(key) == "name"]
    if not names:
        raise Invalid("needs a `name`, as in {name: gd, step: 0.05}.", next(iter(entries), None))
    name, lists = one_of(names[0], SOLVERS), {}
    for key, value in entries.items():
        if (setting := normal_key(key)) == "name":
            continue
        if setting not in (allowed := SOLVERS[name].settings):
            advice = suggest(setting, allowed) if allowed else "It has no settings."
            raise Invalid(f"`{name}` has no setting {quoted(key)}. {advice}", key)
        try:
            lists[setting] = SETTINGS[setting].read(value)
        except Invalid as error:
            raise Invalid(f"`{setting}`: {error}", key) from None
    if math.prod(map(len, lists.values())) > room:
        raise Invalid(f"expands to more than the limit of {limits.SOLVERS:,} solvers.", names[0])
    return [
        Solver(name, tuple(zip(lists, values, strict=True)))
        for values in itertools.product(*lists.values())
    ]


_NAME = {"enum": list(SOLVERS)}
_MAPPING = {
    "type": "object",
    "properties": {"name": _NAME, **{key: kind.schema for key, kind in SETTINGS.items()}},
    "required": ["name"],
    "additionalProperties": False,
}
_LIST = {"type": "array", "items": {"anyOf": [_NAME, _MAPPING]}, "minItems": 1}
SOLVER_AXIS = Kind(read_solvers, {"anyOf": [_NAME, _MAPPING, _LIST]})
