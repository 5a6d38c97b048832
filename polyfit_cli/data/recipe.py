"""Which columns a fit needs, and how its x, y, errors, rows and groups come from them."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from polyfit_cli.data.expression import CONSTANTS, parse, rewritten
from polyfit_cli.data.table.columns import (
    Column,
    Unreadable,
    by_name,
    find_column,
    listing,
    no_column,
    x_and_y,
)
from polyfit_cli.data.table.layout import Layout
from polyfit_cli.errors import Invalid, quoted

ROLES = ("x", "y", "y_err", "x_err", "weights")


class Wanted(NamedTuple):
    """Each field is the spec key of its name."""

    x: str | None = None
    y: str | None = None
    y_err: str | None = None
    x_err: str | None = None
    weights: str | None = None
    where: str | None = None
    exclude: tuple[int, ...] = ()
    by: tuple[str, ...] = ()

    @property
    def header_names(self) -> list[str]:
        """What a table's header must hold, to be the one that is meant."""
        given = [text for text in (self.x, self.y) if text and not text.isdecimal()]
        names = [name for text in given for name in (_names(text) if _is_formula(text) else [text])]
        return [name for name in names if name not in (*CONSTANTS, "row")] or ["x", "y"]


class Expression(NamedTuple):
    text: str
    columns: dict[str, Column]  # by the names that it uses, which may also be x, y, row, pi or e


@dataclass
class Recipe:
    roles: dict[str, Column | Expression] = field(default_factory=dict)  # and `where`
    by: list[Column] = field(default_factory=list)

    @property
    def columns(self) -> list[Column]:
        """Each once, with a plain x first. One that is used both ways is read as text."""
        found: dict[int, Column] = {}
        for role in (*ROLES, "where"):
            part = self.roles.get(role) or Expression("", {})
            for column in [part] if isinstance(part, Column) else part.columns.values():
                found.setdefault(column.position, column)
        return list((found | {column.position: column for column in self.by}).values())

    def texts(self, where: Expression) -> dict[str, Column]:
        """The columns that a condition takes as text or as dates, by its names for them."""
        found = {name: column for name, column in where.columns.items() if column.as_text}
        if isinstance(x := self.roles["x"], Column) and "x" in _compared_with_text(where.text):
            found["x"] = x._replace(as_text=True)
        return found


def recipe_for(layout: Layout, wanted: Wanted) -> Recipe:
    recipe = Recipe(by=[_label_column(layout, name) for name in wanted.by])
    for role in (*ROLES, "where"):
        if (text := getattr(wanted, role)) is not None:
            recipe.roles[role] = _resolved(layout, role, text)
    given = {
        role: part if isinstance(part, Column) else None for role, part in recipe.roles.items()
    }
    taken = {column.position for column in recipe.columns}
    try:
        recipe.roles |= x_and_y(layout, given, taken)
    except Unreadable:  # a condition or a weight may name the very columns that are fitted
        named = Recipe({k: v for k, v in recipe.roles.items() if given[k] or k in "xy"}, recipe.by)
        recipe.roles |= x_and_y(layout, given, {column.position for column in named.columns})
    _refuse_repeats(layout, recipe, wanted)
    if not recipe.columns:
        raise Unreadable("neither `x` nor `y` names a column.")
    return recipe


def _refuse_repeats(layout: Layout, recipe: Recipe, wanted: Wanted) -> None:
    keys: dict[int, str] = {}
    parts = [(role, recipe.roles.get(role)) for role in ROLES if role != "weights"]
    for role, part in (*parts, *(("by", column) for column in recipe.by)):
        if not isinstance(part, Column):
            continue
        if part.position in keys:
            advice = f"The numeric columns are {listing(layout)}."
            if role.endswith("_err") and (text := getattr(wanted, role).strip()).isdecimal():
                advice = f"A whole number is a column: for a constant, write `{role}={text}.0`."
            both = f"`{keys[part.position]}` and `{role}` are both {part}"
            raise Unreadable(f"one column is chosen twice: {both}. {advice}")
        keys[part.position] = role


def _label_column(layout: Layout, name: str) -> Column:
    if found := find_column(layout, "by", name):
        return found._replace(as_text=True)
    raise no_column(layout, "by", name)


def _resolved(layout: Layout, role: str, text: str) -> Column | Expression:
    """A column's name comes first, as it may look like a formula: `mV/V`, or `J-D`."""
    is_own = text == "row" or (role not in ("x", "y") and text in ("x", "y"))
    if role != "where" and not is_own and (found := find_column(layout, role, text)):
        return found
    try:
        names = _names(text)
    except Invalid as error:
        if role == "where" or _is_formula(text):
            raise Unreadable(f"`{role}`: {quoted(text)} {error}") from None
        raise no_column(layout, role, text) from None
    if not names and role != "where" and (role in ("x", "y") or text.strip().isdecimal()):
        raise no_column(layout, role, text)
    columns = {}
    for name in names:
        if role not in ("x", "y") and name in ("x", "y"):
            continue
        found = by_name(layout, name)
        if found is None and name.lower() in (*CONSTANTS, "row"):
            continue
        if (found := found or find_column(layout, role, name)) is None:
            raise no_column(layout, role, name if _is_formula(text) or role == "where" else text)
        is_text = found.position not in layout.numeric or name in _compared_with_text(text)
        columns[name] = found._replace(as_text=role == "where" and is_text)
    if role != "where" and len(columns) == 1 and isinstance(parse(text).tree, ast.Name):
        return next(iter(columns.values()))
    return Expression(text, columns)


def _names(text: str) -> list[str]:
    """Those of values, and not of functions."""
    parse(text)
    names: list[str] = []

    def noted(name: str) -> str:
        names.append(name)
        return name

    rewritten(text, noted)
    return names


def _is_formula(text: str) -> bool:
    try:
        tree = parse(text).tree
    except Invalid:
        return False
    return isinstance(tree, ast.BinOp | ast.UnaryOp) or (
        isinstance(tree, ast.Call) and " (" not in text
    )


def _compared_with_text(text: str) -> set[str]:
    formula, found = parse(text), set()
    for comparison in (node for node in ast.walk(formula.tree) if isinstance(node, ast.Compare)):
        parts = list(ast.walk(comparison))
        if any(isinstance(node, ast.Constant) and isinstance(node.value, str) for node in parts):
            found |= {formula.name(node) for node in parts if isinstance(node, ast.Name)}
    return found
