"""Arithmetic in a spec, such as exp(-18) or sin(2*pi*x). It is interpreted, never run as code."""

import ast
import unicodedata
import warnings
from functools import lru_cache
from typing import Any

import numpy as np

from polyfit_cli import limits
from polyfit_cli.errors import Invalid, quoted, suggest

CONSTANTS = {"pi": np.pi, "e": np.e}
_AS_IN_NUMPY = "sin cos tan arcsin arccos arctan sinh cosh tanh exp log log2 log10 sqrt abs sign"
FUNCTIONS = {name: getattr(np, name) for name in _AS_IN_NUMPY.split()}
FUNCTIONS.update(floor=np.floor, ceil=np.ceil, ln=np.log, asin=np.asin, acos=np.acos, atan=np.atan)
OPERATORS: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
TYPESET = str.maketrans(
    {
        "^": "**",
        "\u2212": "-",
        "\u2013": "-",
        "\xd7": "*",
        "\xb7": "*",
        "\u03c0": "pi",
        "\xb2": "**2",
        "\xb3": "**3",
    }
)


def evaluate(text: str, x: Any = None) -> Any:
    """The value in float64, which may be infinite or NaN. Without `x` it must be a constant."""
    names = CONSTANTS if x is None else {**CONSTANTS, "x": x}
    try:
        with np.errstate(all="ignore"):
            return _value(_tree(text), names)
    except Invalid as error:
        raise Invalid(f"{quoted(text)} {error}", text) from None


@lru_cache(maxsize=64)
def _tree(text: str) -> ast.expr:
    if len(text) > limits.EXPRESSION_LENGTH:
        raise Invalid(f"is longer than the limit of {limits.EXPRESSION_LENGTH} characters.")
    # ^ becomes ** before parsing, so that it binds as a power does: 2*x^2 is not (2*x)^2.
    source = unicodedata.normalize("NFKC", text.translate(TYPESET)).lower()
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(" ".join(source.split()), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise Invalid("is not a number or a formula. Write products with *, as in 2*x.") from None


def _value(node: ast.expr, names: dict[str, Any]) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return np.float64(str(number))  # by way of text, a huge integer becomes inf
        case ast.Name(id=name) if name in names:
            return names[name]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in OPERATORS:
            return OPERATORS[type(op)](_value(operand, names))
        case ast.BinOp(op=op, left=left, right=right) if type(op) in OPERATORS:
            return OPERATORS[type(op)](_value(left, names), _value(right, names))
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
            if name not in FUNCTIONS:
                raise Invalid(f"calls the unknown function `{name}`. {suggest(name, FUNCTIONS)}")
            return FUNCTIONS[name](_value(argument, names))
        case ast.Name(id=name):
            raise Invalid(f"uses the unknown name `{name}`. Use numbers and {', '.join(names)}.")
    raise Invalid("may hold only numbers, + - * / ^ and functions of one value, such as exp(-18).")
