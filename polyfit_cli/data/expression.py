"""Formulas and conditions, such as sin(2*pi*x) or order <= 5. They are never run as code."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli import limits
from polyfit_cli.errors import Invalid, quoted, suggest
lazy from polyfit_cli.data.dated import Dated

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
        "\u2264": "<=",
        "\u2265": ">=",
        "\u2260": "!=",
    }
)
QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
COMPARISONS: dict[type, Any] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: lambda a, b: np.not_equal(a, b) & np.equal(a, a) & np.equal(b, b),  # NaN meets none
}
_TOKEN = re.compile(r"""("[^"]*"|'[^']*')|`([^`]*)`|(?<![\w.])([^\W\d\xb2\xb3][^\W\xb2\xb3]*)""")
_WORDS = ("and", "or", "not", "in")

Lookup = Callable[[str], Any]  # a name's value; raises Invalid for one that is unknown


class Formula(NamedTuple):
    """In the tree each name is a placeholder, so that `lambda` or `Flow [gpm]` can be one."""

    tree: ast.expr
    names: tuple[str, ...]

    def name(self, node: ast.Name) -> str:
        places = {f"_{k}": name for k, name in enumerate(self.names)}
        return places.get(node.id, node.id)


def evaluate(text: str, x: Any = None) -> Any:
    """The value in float64, which may be infinite or NaN. Without `x` it must be a constant."""
    known = CONSTANTS if x is None else {**CONSTANTS, "x": x}

    def lookup(name: str) -> Any:
        plain = unicodedata.normalize("NFKC", name.translate(TYPESET)).lower()
        if plain not in known:
            raise Invalid(f"uses the unknown name `{name}`. Use numbers and {', '.join(known)}.")
        return known[plain]

    return _run(_number, text, lookup)


def calculate(text: str, lookup: Lookup) -> Any:
    """The value of a formula of any names."""
    return _run(_number, text, lookup)


def rewritten(text: str, rename: Callable[[str], str]) -> str:
    """The formula with other names, but the same functions."""

    def replaced(token: re.Match[str]) -> str:
        is_call = text[token.end() :].lstrip().startswith("(")
        if token[1] or is_call or (token[3] or "").lower() in _WORDS:
            return token[0]
        return rename(token[3] or token[2])

    return _TOKEN.sub(replaced, text)


def holds(text: str, lookup: Lookup) -> Any:
    """Whether a condition such as `0 <= x < 5 and kind != "a"` is true."""
    return _run(_truth, text, lookup)


def _run(walk: Callable[[ast.expr, Formula, Lookup], Any], text: str, lookup: Lookup) -> Any:
    try:
        with np.errstate(all="ignore"):
            formula = parse(text)
            return walk(formula.tree, formula, lookup)
    except Invalid as error:
        raise Invalid(f"{quoted(text)} {error}", text) from None


@lru_cache(maxsize=64)
def parse(text: str) -> Formula:
    if len(text) > limits.EXPRESSION_LENGTH:
        raise Invalid(f"is longer than the limit of {limits.EXPRESSION_LENGTH} characters.")
    names: list[str] = []
    source, end = "", 0
    for token in _TOKEN.finditer(text := text.translate(QUOTES)):
        source += _plain(text[end : token.start()])
        if token[1]:
            source += repr(token[1][1:-1])
        elif (token[3] or "").lower() in _WORDS:
            source += token[3].lower()
        else:
            source += f" _{len(names)} "
            names.append(token[3] or token[2])
        end = token.end()
    source += _plain(text[end:])
    try:
        with warnings.catch_warnings(action="ignore"):
            return Formula(ast.parse(source.strip(), mode="eval").body, tuple(names))
    except SyntaxError, ValueError, MemoryError, RecursionError:
        if re.search(r"(?<![<>=!])=(?!=)", source):
            raise Invalid("is not a formula or a condition. To compare, write ==.") from None
        raise Invalid("is not a number or a formula. Write products with *, as in 2*x.") from None


def _plain(text: str) -> str:
    # ^ becomes ** before parsing, so that it binds as a power does: 2*x^2 is not (2*x)^2.
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", text.translate(TYPESET)))


def _number(node: ast.expr, formula: Formula, lookup: Lookup) -> Any:
    if _is_text(value := value_of(node, formula, lookup)):
        raise Invalid("uses text where a number belongs.")
    return value


def value_of(node: ast.expr, formula: Formula, lookup: Lookup) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return np.float64(str(number))  # by way of text, a huge integer becomes inf
        case ast.Constant(value=str() as text):
            return text
        case ast.Name():
            return lookup(formula.name(node))
        case ast.UnaryOp(op=op, operand=operand) if type(op) in OPERATORS:
            return OPERATORS[type(op)](_number(operand, formula, lookup))
        case ast.BinOp(op=op, left=left, right=right) if type(op) in OPERATORS:
            return OPERATORS[type(op)](
                _number(left, formula, lookup), _number(right, formula, lookup)
            )
        case ast.Call(func=ast.Name() as function, args=[argument], keywords=[]):
            if (name := formula.name(function).lower()) not in FUNCTIONS:
                raise Invalid(f"calls the unknown function `{name}`. {suggest(name, FUNCTIONS)}")
            return FUNCTIONS[name](_number(argument, formula, lookup))
    raise Invalid("may hold only numbers, + - * / ^ and functions of one value, such as exp(-18).")


def _truth(node: ast.expr, formula: Formula, lookup: Lookup) -> Any:
    match node:
        case ast.BoolOp(op=op, values=parts):
            join = np.logical_and if isinstance(op, ast.And) else np.logical_or
            return reduce(join, (_truth(part, formula, lookup) for part in parts))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return np.logical_not(_truth(operand, formula, lookup))
        case ast.Compare(
            left=left,
            ops=[ast.In() | ast.NotIn() as op],
            comparators=[ast.List(elts=items) | ast.Tuple(elts=items)],
        ) if items:
            value = value_of(left, formula, lookup)
            equal = (_compare(ast.Eq(), value, value_of(item, formula, lookup)) for item in items)
            return reduce(np.logical_or, equal) ^ isinstance(op, ast.NotIn)
        case ast.Compare(left=left, ops=ops, comparators=others) if all(
            type(op) in COMPARISONS for op in ops
        ):
            values = [value_of(part, formula, lookup) for part in (left, *others)]
            return reduce(np.logical_and, map(_compare, ops, values[:-1], values[1:], strict=True))
    raise Invalid("is not a condition. Compare with < <= == != >= >, and join with `and` or `or`.")


def _compare(op: ast.cmpop, a: Any, b: Any) -> Any:
    ordered = not isinstance(op, ast.Eq | ast.NotEq)
    if isinstance(a, Dated):
        a, b = a.beside(b, ordered)
    elif isinstance(b, Dated):
        b, a = b.beside(a, ordered)
    if _is_text(a) != _is_text(b):
        raise Invalid("compares text with a number.")
    return COMPARISONS[type(op)](a, b)


def _is_text(value: Any) -> bool:
    return np.asarray(value).dtype.kind in "OU"
