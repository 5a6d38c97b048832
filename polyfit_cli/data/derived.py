"""Follow a recipe: choose the rows, and work out x, y and their errors on them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints
from polyfit_cli.data.dataset import Labels, Unusable
from polyfit_cli.data.dated import Dated
from polyfit_cli.data.expression import CONSTANTS, calculate, holds, parse, rewritten
from polyfit_cli.data.recipe import ROLES, Expression, Recipe
from polyfit_cli.data.table.columns import Column
from polyfit_cli.data.transform import Transform, with_width
from polyfit_cli.errors import Invalid, KeyFault, quoted
from polyfit_cli.wording import counted, listed


class Cells(NamedTuple):
    """The columns that were read, for every row."""

    column: Callable[[Column], Any]  # floats, or text where the column is wanted as text
    numbers: Ints  # each row's line or position
    place: str
    row: Callable[[], Ints]  # each row's count, from 1
    dated: Callable[[Column], Dated | None]  # a column that holds dates
    absent: frozenset[int] = frozenset()  # the numbers of rows that could not be read


class Derived(NamedTuple):
    kept: Bools | slice
    values: dict[str, Any]  # of x, y and any y_err and x_err, on the kept rows
    labels: Labels
    names: dict[str, str]  # of each role, for messages
    groups: dict[str, Any]  # the labels of the kept rows, by column
    left_out: list[str]


def derive(recipe: Recipe, cells: Cells, exclude: tuple[int, ...]) -> Derived:
    """Raises Unusable with the row among all of them."""
    values: dict[str, Any] = {}
    for role in ROLES:
        if isinstance(part := recipe.roles.get(role), Column):
            values[role] = cells.column(part)
        elif part:
            found = _evaluated(calculate, role, part, cells, values)
            values[role] = np.array(np.broadcast_to(found, len(cells.numbers)), float)
    kept, left_out = _kept(recipe, cells, values, exclude)
    for role in values:
        _check(role, recipe.roles[role], values[role], cells, kept, values)
    names = {role: p.name if isinstance(p, Column) else p.text for role, p in recipe.roles.items()}
    (x, x_transform), (y, y_transform) = (_label(recipe.roles[r], cells, kept) for r in "xy")
    values = {role: column[kept] for role, column in values.items()}
    if "weights" in values:
        values["y_err"] = 1 / np.sqrt(values.pop("weights"))
        names["y_err"] = f"weights {names['weights']}"
    labels = Labels(x, y, None, None, x_transform, y_transform, _error_formula(recipe))
    groups = {column.name: cells.column(column)[kept] for column in recipe.by}
    return Derived(kept, values, labels, names, groups, left_out)


def _evaluated(
    how: Callable[..., Any], role: str, part: Expression, cells: Cells, chosen: Mapping[str, Any]
) -> Any:
    try:
        return how(part.text, partial(_value, part, cells, chosen))
    except Invalid as error:
        raise KeyFault(role, str(error)) from None


def _value(part: Expression, cells: Cells, chosen: Mapping[str, Any], name: str) -> Any:
    if name in part.columns and not isinstance(chosen.get(name), Dated):
        return cells.column(part.columns[name])
    if name in chosen:
        return chosen[name]
    return cells.row().astype(float) if name.lower() == "row" else CONSTANTS[name.lower()]


def _kept(
    recipe: Recipe, cells: Cells, chosen: Mapping[str, Any], exclude: tuple[int, ...]
) -> tuple[Bools | slice, list[str]]:
    where = recipe.roles.get("where")
    if not where and not exclude:
        return slice(None), []
    kept, left_out = ~np.isin(cells.numbers, exclude), []
    if exclude:
        if odd := sorted(set(exclude) - set(cells.numbers[~kept].tolist()) - cells.absent):
            rows = f"The rows are {cells.place}s {cells.numbers[0]} to {cells.numbers[-1]}."
            raise KeyFault("exclude", f"{cells.place} {odd[0]} is not a row of the table. {rows}")
        left_out.append(
            f"{counted(len(exclude), 'row')} by `exclude` ({listed(cells.place, exclude)})"
        )
    if isinstance(where, Expression):
        times = {name: t for name, c in recipe.texts(where).items() if (t := cells.dated(c))}
        met = _evaluated(holds, "where", where, cells, {**chosen, **times})
        failing = kept & ~np.asarray(met, bool)
        kept &= ~failing
        left_out += [f"{counted(int(failing.sum()), 'row')} by `where`"] if failing.any() else []
    if not kept.any():
        what = quoted(where.text) if isinstance(where, Expression) else "it"
        problem = f"{what} leaves none of the {counted(len(kept), 'row')}."
        raise KeyFault("where" if where else "exclude", problem)
    return kept, left_out


def _check(
    role: str,
    part: Column | Expression,
    values: Floats,
    cells: Cells,
    kept: Bools | slice,
    chosen: Mapping[str, Any],
) -> None:
    if isinstance(part, Column) and role != "weights":
        return
    names = [] if isinstance(part, Column) else [*part.columns]
    if isinstance(part, Expression) and role not in ("x", "y"):
        names += [name for name in "xy" if name in parse(part.text).names]
    inputs = {name: _value(part, cells, chosen, name) for name in names}  # type: ignore[arg-type]
    bad = np.zeros(len(values), bool)
    bad[kept] = (~np.isfinite(values) | (values <= 0 if role == "weights" else False))[kept]
    for column in inputs.values() if names else [values]:
        bad &= ~np.isnan(column)  # a gap, which is skipped later
    if bad.any():
        row = int(bad.argmax())
        at = " and ".join(f"{name} is {column[row]:g}" for name, column in inputs.items())
        found = "it has no value" if np.isnan(values[row]) else f"it is {values[row]:g}"
        rule = " Each weight must be finite and above 0." if role == "weights" else ""
        problem = f"{found}{at and f' where {at}'}.{rule} Leave such rows out with `where`."
        raise Unusable(role, row, problem)


def _label(
    part: Column | Expression, cells: Cells, kept: Bools | slice
) -> tuple[str, Transform | None]:
    """The model keeps an expression in which one column appears once, if it can be undone."""
    if isinstance(part, Column):
        return part.name, None
    names = parse(part.text).names
    if len(part.columns) != 1 or "row" in names:
        return part.text, None
    [(name, column)] = part.columns.items()
    own = cells.column(column)[kept]
    own = own[~np.isnan(own)]
    if names.count(name) > 1 or not len(own):
        return part.text, None
    text = rewritten(part.text, lambda word: "x" if word == name else word.lower())
    transform = Transform(text, *with_width(float(own.min()), float(own.max())))
    return (
        (column.name, transform)
        if transform.undoes(own[:: 1 + len(own) // 1000])
        else (part.text, None)
    )


def _error_formula(recipe: Recipe) -> str | None:
    """y_err in terms of x and y alone, where the weights or errors use no other column."""
    part = recipe.roles.get("weights") or recipe.roles.get("y_err")
    if not isinstance(part, Expression):
        return None
    roles = {name: r for name, c in part.columns.items() for r in "xy" if recipe.roles[r] == c}
    if len(roles) < len(part.columns) or "row" in parse(part.text).names:
        return None
    text = rewritten(part.text, lambda word: roles.get(word, word.lower()))
    return f"1/sqrt({text})" if "weights" in recipe.roles else text
