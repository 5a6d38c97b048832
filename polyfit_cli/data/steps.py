"""A formula that holds x once, as a chain of steps. They keep only numbers and known names."""

import ast
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.data.expression import CONSTANTS, FUNCTIONS, Formula, parse, value_of
from polyfit_cli.errors import Invalid

MOST = 30
SYNONYMS = {"log": "ln", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
INVERSES = {
    **{"ln": "exp", "exp": "ln", "sqrt": "square", "-v": "-v", "c-v": "c-v", "c/v": "c/v"},
    **{"v*c": "v/c", "v/c": "v*c", "v+c": "v-c", "v-c": "v+c"},
    **{name: f"a{name}" for name in ("sin", "cos", "tan", "sinh", "tanh")},
    **{f"a{name}": name for name in ("sin", "cos", "tan")},
}
OPERATORS: dict[type, tuple[str, str]] = {  # with x on the left, and on the right
    ast.Add: ("v+c", "v+c"),
    ast.Sub: ("v-c", "c-v"),
    ast.Mult: ("v*c", "v*c"),
    ast.Div: ("v/c", "c/v"),
    ast.Pow: ("v^c", "c^v"),
}
ARITHMETIC: dict[str, Any] = {
    "v+c": lambda v, c: v + c,
    "v-c": lambda v, c: v - c,
    "c-v": lambda v, c: c - v,
    "v*c": lambda v, c: v * c,
    "v/c": lambda v, c: v / c,
    "c/v": lambda v, c: c / v,
    "v^c": lambda v, c: v**c,
    "c^v": lambda v, c: c**v,
    "-v": lambda v, _: -v,
    "root": lambda v, c: np.copysign(np.abs(v) ** c, v),
    "square": lambda v, _: np.where(v < 0, np.nan, v * v),
    "asinh": lambda v, _: np.asinh(v),
    "atanh": lambda v, _: np.atanh(v),
}


class Step(NamedTuple):
    """An operation on the value v so far, and its constant c if it has one."""

    kind: str
    c: float = 0.0


Steps = tuple[Step, ...]


@np.errstate(all="ignore")
def applied(steps: Iterable[Step], value: Any) -> Any:
    """In the precision of the value, which is a NumPy array or number."""
    for kind, c in steps:
        value = ARITHMETIC[kind](value, c) if kind in ARITHMETIC else FUNCTIONS[kind](value)
    return value


@np.errstate(all="ignore")
def steps_of(text: str) -> Steps:
    """From x outwards. Raises Invalid unless x appears once, and each step can be undone."""
    formula = parse(text)
    if formula.names.count("x") != 1:
        raise Invalid("must hold x exactly once.")
    node, steps = formula.tree, []
    while not isinstance(node, ast.Name):
        match node:
            case ast.UnaryOp(op=ast.UAdd() | ast.USub() as op, operand=node):
                steps += [Step("-v")] if isinstance(op, ast.USub) else []
            case ast.Call(func=ast.Name() as function, args=[node], keywords=[]):
                name = formula.name(function).lower()
                name = SYNONYMS.get(name, name)
                if name not in FUNCTIONS or name not in (*INVERSES, "log2", "log10"):
                    raise Invalid("calls a function that cannot be undone.")
                steps.append(Step(name))
            case ast.BinOp(op=operator, left=left, right=right) if type(operator) in OPERATORS:
                on_right = _has_x(right, formula)
                node, other = (right, left) if on_right else (left, right)
                steps.append(Step(OPERATORS[type(operator)][on_right], _constant(other, formula)))
            case _:
                raise Invalid("may hold only numbers, + - * / ^ and functions of one value.")
    if len(steps) > MOST:
        raise Invalid(f"has more than {MOST} steps.")
    return tuple(reversed(steps))


def undoing(steps: Steps, near: float) -> Steps:
    """The inverse. An even power is undone on the side where `near` lies."""
    inverse: list[Step] = []
    for k, step in enumerate(steps):
        inverse[:0] = _undone(step, bool(applied(steps[:k], np.float64(near)) < 0))
    return tuple(inverse)


def _undone(step: Step, negative: bool) -> list[Step]:
    kind, c = step
    if kind in INVERSES:
        return [Step(INVERSES[kind], c)]
    if kind in ("log2", "log10"):
        return [Step("c^v", float(kind.removeprefix("log")))]
    if kind == "c^v" and c > 0:
        return [Step("log10")] if c == 10 else [Step("ln"), Step("v/c", math.log(c))]
    if kind == "c^v" or c == 0:
        raise Invalid("has a power that cannot be undone.")
    if c % 2 == 1:
        return [Step("c/v", 1.0) if c == -1 else Step("root", 1 / c)]
    root = Step("sqrt") if c == 2 else Step("v^c", 1 / c)
    return [root, Step("-v")] if negative else [root]


def _has_x(node: ast.expr, formula: Formula) -> bool:
    return any(isinstance(n, ast.Name) and formula.name(n) == "x" for n in ast.walk(node))


def _constant(node: ast.expr, formula: Formula) -> float:
    def lookup(name: str) -> float:
        if name not in CONSTANTS:
            raise Invalid("uses a name other than x, pi and e.")
        return CONSTANTS[name]

    value = value_of(node, formula, lookup)
    if isinstance(value, str) or not math.isfinite(value):
        raise Invalid("has a constant that is not a finite number.")
    return float(value)
