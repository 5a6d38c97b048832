"""The kinds of single value that a key can take: how each is read, and its JSON Schema."""

import math
import numbers
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from polyfit_cli import limits
from polyfit_cli.data.expression import evaluate
from polyfit_cli.errors import Invalid, quoted, suggest


class Kind(NamedTuple):
    read: Callable[[Any], Any]
    schema: dict[str, Any]
    verbatim: bool = False  # an override is taken as typed, and not as YAML


def number(value: Any) -> float:
    if isinstance(value, str):
        result = _typed_number(value)
    elif isinstance(value, numbers.Real) and not isinstance(value, bool):
        result = math.inf if isinstance(value, int) and value.bit_length() > 1000 else float(value)
    else:
        raise Invalid(f"needs one number, not {describe(value)}.", value)
    if not math.isfinite(result):
        raise Invalid(f"{quoted(value)} is not a finite number.", value)
    return result + 0.0  # -0.0 is 0.0


def _typed_number(text: str) -> float:
    if re.fullmatch(r"\s*[+-]?0[\d_]+(\.\d*)?\s*", text):
        advice = "Remove it; or, if a decimal comma comes before it, write a point, as in 0.001."
        raise Invalid(f"{quoted(text)} has a leading zero. {advice}", text)
    if "," in text and "(" not in text:
        advice = "Write one number, with a decimal point and no thousands separator."
        raise Invalid(f"{quoted(text)} has a comma, perhaps a decimal comma. {advice}", text)
    try:
        return float(re.sub(r"(?i)\.(?=nan|inf)", "", text))
    except ValueError:
        return float(evaluate(text))


def real(
    low: float = -limits.MAGNITUDE, high: float = limits.MAGNITUDE, *, above: bool = False
) -> Kind:
    def read(value: Any) -> float:
        result = number(value)
        if result < low or (above and result == low):
            raise Invalid(
                f"{quoted(value)} must be {'above' if above else 'at least'} {low:g}.", value
            )
        if result > high:
            raise Invalid(f"{quoted(value)} is above the limit of {high:g}.", value)
        return result

    least = "exclusiveMinimum" if above else "minimum"
    return Kind(read, {"type": ["number", "string"], least: low, "maximum": high})


def integer(low: int, high: int) -> Kind:
    def read(value: Any) -> int:
        approximate = number(value)
        if not approximate.is_integer():
            raise Invalid(f"{quoted(value)} must be a whole number.", value)
        result = int(value) if str(value).isdecimal() else int(approximate)  # a seed may be long
        if result < low:
            raise Invalid(f"{quoted(value)} must be at least {low}.", value)
        if result > high:
            raise Invalid(f"{quoted(value)} is above the limit of {high:,}.", value)
        return result

    return Kind(read, {"type": ["integer", "string"], "minimum": low, "maximum": high})


def registered(registry: Mapping[str, Any], *others: str) -> Kind:
    """A name in the registry as it is when the value is read."""
    return Kind(lambda value: one_of(value, [*others, *registry]), {"enum": [*others, *registry]})


def choice(*options: str) -> Kind:
    return Kind(lambda value: one_of(value, options), {"enum": list(options)})


def one_of(value: Any, options: Iterable[str]) -> str:
    word = re.sub(r"[_ ]", "-", text(value).strip().lower()).replace("penalised", "penalized")
    if word not in options:
        if "," in word and word.split(",")[0] in options:
            raise Invalid(
                f"takes one value, not the list {quoted(value)}. Run each in turn.", value
            )
        if word == "ridge" and "least-squares" in options:
            raise Invalid("ridge is `least-squares`, the default, with `lambda` above 0.", value)
        raise Invalid(f"{quoted(value)} is not known. {suggest(word, options)}", value)
    return word


def text(value: Any) -> str:
    if not isinstance(value, str | numbers.Real | os.PathLike) or not str(value):
        raise Invalid(f"needs one piece of text, not {describe(value)}.", value)
    if "\0" in str(value):
        raise Invalid("cannot hold a NUL character.", value)
    return str(value)


def items(value: Any) -> list[Any]:
    """A list of values, from one value or from any sequence that a Python caller might pass."""
    if (
        isinstance(value, str | dict)
        or not hasattr(value, "__len__")
        or getattr(value, "ndim", 1) == 0
    ):
        return [value]
    if isinstance(value, range):  # the length of a vast one would overflow
        value = value[: limits.AXIS_VALUES + 1]
    if len(value) > limits.AXIS_VALUES:
        raise Invalid(f"has more values than the limit of {limits.AXIS_VALUES:,}.")
    return list(value)


def describe(value: Any) -> str:
    if value is None or (isinstance(value, str) and not value):
        return "an empty value"
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return quoted(value)


def _boolean(value: Any) -> bool:
    return one_of(value, ("true", "false", "yes", "no", "on", "off")) in ("true", "yes", "on")


def _interval(value: Any) -> tuple[float, float]:
    if len(ends := items(value)) != 2:
        raise Invalid("needs two numbers, as in [0, 1].", value)
    low, high = map(real().read, ends)
    if not high - low >= 1 / limits.MAGNITUDE:
        raise Invalid(f"[{low:g}, {high:g}] must go from a lower number to a higher one.", ends[0])
    return low, high


def _formula(value: Any) -> str:
    evaluate(value if isinstance(value, str) else text(value), x=0.5)
    return text(value)


def _delimiter(value: Any) -> str:
    names = {
        "tab": "\t",
        "\\t": "\t",
        "space": " ",
        "whitespace": " ",
        "comma": ",",
        "semicolon": ";",
    }
    mark = names.get(text(value).lower(), text(value))
    if len(mark) != 1 or mark.isalnum() or mark in '"\r\n' or not mark.isascii():
        raise Invalid(f"{quoted(value)} must be one ASCII mark, `tab` or `space`.", value)
    return mark


def _decimal(value: Any) -> str:
    marks = {".": ".", ",": ",", "point": ".", "dot": ".", "comma": ","}
    return marks[one_of(value, marks)]


def _encoding(value: Any) -> str:
    try:
        b"ab".decode(text(value), errors="replace")
    except LookupError, UnicodeError:
        raise Invalid(f"{quoted(value)} is not an encoding. Try utf-8 or cp1252.", value) from None
    return text(value)


_SCALAR = {"type": ["string", "number"]}
TEXT = Kind(text, _SCALAR, verbatim=True)
TEXTS = Kind(
    lambda value: tuple(map(text, items(value))),
    {"anyOf": [_SCALAR, {"type": "array", "items": _SCALAR}]},
    verbatim=True,
)
SEVERAL = Kind(
    lambda value: found if len(found := TEXTS.read(value)) != 1 else found[0],
    {"oneOf": TEXTS.schema["anyOf"]},
    verbatim=True,
)
BOOLEAN = Kind(_boolean, {"type": "boolean"})
INTERVAL = Kind(_interval, {"type": "array", "items": _SCALAR, "minItems": 2, "maxItems": 2})
FORMULA = Kind(_formula, _SCALAR, verbatim=True)
DELIMITER = Kind(_delimiter, {"type": "string"}, verbatim=True)
DECIMAL = Kind(_decimal, {"enum": [".", ",", "point", "comma"]}, verbatim=True)
ENCODING = Kind(_encoding, {"type": "string"}, verbatim=True)
