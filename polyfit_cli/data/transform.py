"""An expression of one column, such as ln(x), which can be undone over that column's range."""

import ast
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.data.expression import CONSTANTS, Formula, calculate, parse, value_of

INVERSES: dict[str, Any] = {
    **dict.fromkeys(("ln", "log"), np.exp),
    **dict.fromkeys(("asin", "arcsin"), np.sin),
    **dict.fromkeys(("acos", "arccos"), np.cos),
    **dict.fromkeys(("atan", "arctan"), np.tan),
    "log2": np.exp2,
    "log10": lambda v: 10.0**v,
    "exp": np.log,
    "sqrt": lambda v: np.where(v < 0, np.nan, v * v),
    "sin": np.asin,
    "cos": np.acos,
    "tan": np.atan,
    "sinh": np.asinh,
    "tanh": np.atanh,
}


@dataclass(frozen=True)
class Transform:
    """In `text` the column is written x, even for the column of y, and appears once."""

    text: str
    low: float  # the column's range, in its own units
    high: float

    def __call__(self, own: Any) -> Floats:
        values = {**CONSTANTS, "x": np.asarray(own, float)}
        return np.asarray(calculate(self.text, values.__getitem__))

    @np.errstate(all="ignore")
    def inverse(self, fitted: Any) -> Floats:
        """NaN where there is none. An even power is undone on the side of the column's range."""
        formula = parse(self.text)
        known = {**CONSTANTS, "x": np.float64((self.low + self.high) / 2)}
        node, value = formula.tree, np.asarray(fitted, float)
        while not isinstance(node, ast.Name):
            if isinstance(node, ast.UnaryOp):
                value = -value if isinstance(node.op, ast.USub) else value
                node = node.operand
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                undo = INVERSES.get(formula.name(node.func).lower(), lambda v: v * np.nan)
                node, value = node.args[0], undo(value)
            else:
                assert isinstance(node, ast.BinOp)
                a, b = (value_of(n, formula, known.__getitem__) for n in (node.left, node.right))
                is_left = _has_column(node.left, formula)
                value = _solved(type(node.op), a, b, value, is_left)
                node = node.left if is_left else node.right
        return value

    def undoes(self, own: Floats) -> bool:
        """Whether it runs one way over the range, and gives these values back."""
        if not self.low < self.high:
            return False
        steps = np.diff(self(np.linspace(self.low, self.high, 257)))
        back = self.inverse(self(own))
        close = np.allclose(back, own, rtol=1e-6, atol=1e-6 * (self.high - self.low))
        return bool(close and ((steps >= 0).all() or (steps <= 0).all()))


def _has_column(node: ast.expr, formula: Formula) -> bool:
    return any(isinstance(n, ast.Name) and formula.name(n) == "x" for n in ast.walk(node))


def _solved(operator: type, a: Any, b: Any, value: Floats, for_a: bool) -> Any:
    """One operand of `a operator b = value`, whose own value only gives its sign."""
    if operator is ast.Add:
        return value - (b if for_a else a)
    if operator is ast.Sub:
        return value + b if for_a else a - value
    if operator is ast.Mult:
        return value / (b if for_a else a)
    if operator is ast.Div:
        return value * b if for_a else a / value
    if not for_a:
        return np.log(value) / np.log(a)
    if b % 2 == 1:
        return np.sign(value) * np.abs(value) ** (1 / b)
    return np.copysign(value ** (1 / b), a)
