"""An axis: one value, a list, a range such as 0..9, or a NumPy-style grid."""

import re
from typing import Any

import numpy as np

from polyfit_cli import limits
from polyfit_cli.errors import Invalid, quoted
from polyfit_cli.spec.values import Kind, integer, items, number, one_of

GRIDS: dict[str, Any] = {"logspace": np.logspace, "linspace": np.linspace}


class Axis(tuple[Any, ...]):
    """The values, and the short form in which a resolved spec writes them."""

    written: Any


def axis(kind: Kind) -> Kind:
    types = kind.schema.get("type", ())
    whole, numeric = "integer" in types, "integer" in types or "number" in types

    def read(value: Any) -> Axis:
        values: list[Any] = []
        written = []
        for item in items(value):
            if numeric and isinstance(item, dict):
                more, short = _grid(item, kind, whole)
            elif numeric and isinstance(item, str) and re.search(r"\.\.|:|\d-\d", item):
                more, short = _range(item, kind, whole)
            else:
                short = _single(item, kind)
                more = [short]
            values += more
            written.append(short)
            if len(values) > limits.AXIS_VALUES:
                raise Invalid(f"has more values than the limit of {limits.AXIS_VALUES:,}.", item)
        if not values:
            raise Invalid("is an empty list. Give at least one value.")
        result = Axis(dict.fromkeys(values))
        result.written = written if len(written) > 1 else written[0]
        return result

    grid = {"type": "object", "propertyNames": {"enum": list(GRIDS)}, "minProperties": 1}
    one = {"anyOf": [kind.schema, grid]} if numeric else kind.schema
    return Kind(read, {"anyOf": [one, {"type": "array", "items": one, "minItems": 1}]})


def _single(item: Any, kind: Kind) -> Any:
    try:
        return kind.read(item)
    except Invalid as error:
        if isinstance(item, str) and "," in item:
            raise Invalid(f"{error} A list goes in brackets: [1, 3].", item) from None
        raise


def _range(text: str, kind: Kind, whole: bool) -> tuple[list[Any], Any]:
    match = re.fullmatch(r"\s*([\w+-]+)\s*(\.\.|:|-)\s*([\w+-]+)\s*", text[:100])
    if ".." not in text and ":" not in text and not (whole and match):
        value = kind.read(text)  # a difference, such as 2*3-1
        return [value], value
    if not whole:
        advice = "Write {linspace: [first, last, count]} or {logspace: [-12, 2, 50]}."
        raise Invalid(f"{quoted(text)} is not a number. {advice}", text)
    if not match or match[2] != "..":
        example = f"{match[1]}..{match[3]}" if match else "1..9"
        raise Invalid(
            f"{quoted(text)} is not a range. Write `{example}`, both ends included.", text
        )
    first, last = kind.read(match[1]), kind.read(match[3])
    if first > last:
        raise Invalid(f"{quoted(text)} runs backwards. Write `{last}..{first}`.", text)
    return items(range(first, last + 1)), f"{first}..{last}"


def _grid(mapping: dict[Any, Any], kind: Kind, whole: bool) -> tuple[list[Any], Any]:
    if len(mapping) != 1:
        raise Invalid("needs one grid, such as {logspace: [-12, 2, 50]}.")
    ((key, arguments),) = mapping.items()
    name, arguments = one_of(key, GRIDS), items(arguments)
    if len(arguments) != 3:
        raise Invalid(f"`{name}` needs [first, last, count].", key)
    first, last = number(arguments[0]), number(arguments[1])
    count = integer(1, limits.AXIS_VALUES).read(arguments[2])
    with np.errstate(all="ignore"):
        values = GRIDS[name](first, last, count)
    if whole:
        values = values.round()
    try:
        for end in (values.min(), values.max()):
            kind.read(float(end))
    except Invalid as error:
        hint = " The ends of `logspace` are exponents of 10." if name == "logspace" else ""
        raise Invalid(f"in `{name}`, {error}{hint}", key) from None
    return (values.astype(np.int64) if whole else values).tolist(), {name: [first, last, count]}
