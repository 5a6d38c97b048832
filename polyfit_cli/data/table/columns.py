"""Decide which columns to read."""

from typing import NamedTuple

from polyfit_cli.data.table.cells import is_value
from polyfit_cli.data.table.layout import Layout
from polyfit_cli.errors import quoted
from polyfit_cli.wording import first_few


class Unreadable(Exception):
    """A fault in a file. Whoever catches this adds the file's name."""

    def __init__(self, problem: str, line: int = 0) -> None:
        super().__init__(problem)
        self.line = line


class NoColumn(Unreadable):
    """A name that is not in the header."""


class Column(NamedTuple):
    position: int
    name: str
    as_text: bool = False

    def __str__(self) -> str:
        number = f"column {self.position + 1}"
        return number if self.name == number else f"{number} ({quoted(self.name)})"


def x_and_y(layout: Layout, given: dict[str, Column | None], taken: set[int]) -> dict[str, Column]:
    """Those not given: the columns of those names, else the only numeric columns not `taken`."""
    chosen: dict[str, Column] = {}
    for role in ("x", "y"):
        found = None if role in given else by_name(layout, role, likeliest_only=True)
        if found and found not in given.values():
            chosen[role] = found
    open_roles = [role for role in ("x", "y") if role not in given | chosen]
    taken = taken | {column.position for column in chosen.values()}
    pairs = {pair for k in layout.numeric if (pair := layout.day_and_time(k))}
    taken |= {time for _, time in pairs} | {day for day, time in pairs if time in taken}
    left = [k for k in layout.numeric if k not in taken]
    if open_roles and len(left) != len(open_roles):
        if len(left) < len(open_roles):
            raise _too_few(layout)
        keys = " and ".join(f"`{role}=COLUMN`" for role in open_roles)
        raise Unreadable(
            f"it has {len(layout.numeric)} numeric columns: {listing(layout)}. Choose with {keys}."
        )
    if len(open_roles) == 2 and layout.holds_dates(left[1]):
        left.reverse()
    return chosen | {role: at(layout, k) for role, k in zip(open_roles, left, strict=False)}


def for_prediction(layout: Layout, name: str) -> list[Column]:
    """The column that the model was fitted with, or else the only one."""
    if found := by_name(layout, name):
        return [found]
    if layout.filled == 1 or (layout.numeric == [layout.filled - 1] and not any(layout.cells(0))):
        return [at(layout, layout.numeric[0])]
    unnamed = [column for k in layout.numeric if (column := at(layout, k)).name == name]
    if not unnamed:
        raise Unreadable(
            f"there is no column {quoted(name)}. The numeric columns are {listing(layout)}. Name "
            f"one so, or give a file of one column."
        )
    return unnamed


def at(layout: Layout, position: int) -> Column:
    names = layout.headers[0].names if layout.headers and layout.headers[0].fits else []
    return Column(position, "".join(names[position : position + 1]) or f"column {position + 1}")


def by_name(layout: Layout, name: str, *, likeliest_only: bool = False) -> Column | None:
    for header in layout.headers:
        if not (found := header.find(name)):
            continue
        likeliest = header is layout.headers[0] and header.fits
        if likeliest_only and not (likeliest or (header.find("x") and header.find("y"))):
            continue  # a title that happens to hold the word
        advice = "Choose the columns by number, as in `x=1` and `y=2`."
        if not header.fits:
            counts = (
                f"the header has {len(header.names)} names and the rows have {layout.width} fields"
            )
            raise Unreadable(
                f"{counts}, so {quoted(name)} could be any column. {advice}", header.line
            )
        if len(found) > 1:
            numbers = " and ".join(str(k + 1) for k in found)
            raise Unreadable(
                f"the name {quoted(name)} is used twice or more, by columns {numbers}. {advice}",
                header.line,
            )
        return Column(found[0], header.names[found[0]])
    return None


def listing(layout: Layout) -> str:
    return first_few([str(at(layout, k)).removeprefix("column ") for k in layout.numeric], 40)


def no_column(layout: Layout, role: str, name: str) -> NoColumn:
    others = [quoted(at(layout, k).name) for k in range(layout.filled) if k not in layout.numeric]
    text = f" The others are {first_few(others)}." if others and role in ("by", "where") else ""
    return NoColumn(
        f"`{role}`: there is no column {quoted(name)}. The numeric columns are "
        f"{listing(layout)}.{text}"
    )


def find_column(layout: Layout, role: str, name: str) -> Column | None:
    """By its number, its name, or the start of its name; `column:` and `name:` say which."""
    kind, _, rest = name.partition(":")
    if kind == "name" and (named := by_name(layout, rest)):
        return named
    number = (rest if kind == "column" else name).strip()
    if not (number.isdecimal() and len(number) < 10 and 1 <= int(number) <= layout.width):
        return by_name(layout, name) or _by_start(layout, role, name)
    column = at(layout, int(number) - 1)
    names = layout.headers[0].names if layout.headers and layout.headers[0].fits else []
    if kind != "column" and number in names and column.name != number:
        raise Unreadable(
            f"`{role}`: column {number} is not the column named {number}. Say which: "
            f"`{role}=name:{number}` or `{role}=column:{number}`."
        )
    return column


def _by_start(layout: Layout, role: str, start: str) -> Column | None:
    if not (layout.headers and layout.headers[0].fits and start.strip()) or start.isdecimal():
        return None
    found = [at(layout, k) for k in layout.headers[0].find_start(start)]
    if len(found) > 1:
        names = first_few([quoted(column.name) for column in found], 10)
        raise Unreadable(f"`{role}`: {quoted(start)} could be any of {names}. Give more of it.")
    return found[0] if found else None


def _too_few(layout: Layout) -> Unreadable:
    row = layout.rows[0]
    problem = f"a fit needs numeric columns for x and y, and the file has only {listing(layout)}"
    for k, cell in enumerate(row.cells):
        if cell and not is_value(cell):
            return Unreadable(
                f"{problem}. In {at(layout, k)}, {quoted(cell)} is not a number.", row.line
            )
    return Unreadable(f"{problem}. If its cells are separated in an unusual way, set `delimiter`.")
