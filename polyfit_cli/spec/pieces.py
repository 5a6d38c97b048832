"""The values of `tolerance` and `pieces`, and the keys that cannot go with them or with `knots`."""

from collections.abc import Iterator, Mapping
from typing import Any

from polyfit_cli.errors import KeyFault
from polyfit_cli.spec.axes import axis
from polyfit_cli.spec.values import Kind, integer, items, real
lazy from polyfit_cli.data.table.cells import DATE

MOST_PIECES = 1_000
_NUMBERS = axis(real())
USUAL_ORDER = 3

_ONE_FIT = "such curves are fitted once, to every row. Choose rows with `where`"
_SOLVED = "such curves are solved directly, in a basis of their own"
_CHOSEN = "such curves are chosen by the tolerance, or by their description length"
# Each must keep its default.
REFUSED = {
    "lambda": "such curves have no penalty",
    "monotone": "such curves are not constrained; the summary says which way the curve runs",
    "x_err": "such curves take x as exact",
    **dict.fromkeys(("holdout", "sample_size", "repeats"), _ONE_FIT),
    **dict.fromkeys(
        ("validation_data", "test_data"), "such curves are scored on their own points only"
    ),
    **dict.fromkeys(("solver", "basis"), _SOLVED),
    **dict.fromkeys(("select", "one_se", "folds"), _CHOSEN),
}


def _tolerance(value: Any) -> float | str:
    size = real(0, above=True)
    if isinstance(value, str) and value.strip().endswith("%"):
        return f"{size.read(value.strip()[:-1]):.15g}%"
    return float(size.read(value))


def _pieces(value: Any) -> int | str:
    return "auto" if str(value).lower() == "auto" else int(integer(1, MOST_PIECES).read(value))


def _knots(value: Any) -> tuple[float | str, ...]:
    """A date stays text until the points give it an origin."""
    given = [(item, DATE.fullmatch(str(item).strip())) for item in items(value)]
    if not any(date for _, date in given):
        return _NUMBERS.read(value)  # type: ignore[no-any-return]
    return tuple(dict.fromkeys(date[0] if date else real().read(item) for item, date in given))


KNOTS = Kind(_knots, _NUMBERS.schema)
TOLERANCE = Kind(_tolerance, {"type": ["number", "string"], "exclusiveMinimum": 0})
PIECES = Kind(_pieces, {"type": ["integer", "string"], "minimum": 1, "maximum": MOST_PIECES})


def settled(keys: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that these keys change."""
    changed: dict[str, Any] = {}
    if keys["tolerance"] and "objective" not in given:
        changed["objective"] = ("minimax",)
    if _is_joined(keys) and "order" not in given:
        changed["order"] = (USUAL_ORDER,)
    return changed


def leading_key(keys: Any) -> str | None:
    """The key, if any, that makes this a fit in pieces or to a tolerance."""
    if keys["tolerance"]:
        return "tolerance"
    return "knots" if keys["knots"] else "pieces" if _is_joined(keys) else None


def check(keys: Mapping[str, Any], defaults: Mapping[str, Any], origins: Mapping[str, str]) -> None:
    if (leader := leading_key(keys)) is None:
        return
    if fault := next(_faults(keys, defaults, leader), None):
        key, problem = fault
        raise KeyFault(key, problem, origins.get(key, ""))


def _is_joined(keys: Any) -> bool:
    return bool(keys["knots"]) or keys["pieces"] not in (None, 1)


def _faults(
    keys: Mapping[str, Any], defaults: Mapping[str, Any], leader: str
) -> Iterator[tuple[str, str]]:
    start, minimax = f"cannot go with `{leader}`", keys["objective"] == ("minimax",)
    for key, reason in REFUSED.items():
        if keys[key] != defaults[key]:
            yield key, f"{start}: {reason}."
    if keys["noise"] not in ("auto", "constant"):
        yield "noise", f"{start}, which takes no noise model. State the noise with `weights`."
    if keys["outliers"] == "drop":
        yield "outliers", f"`drop` {start}, which fits every point. Leave some out with `exclude`."
    if len(keys["sigma"]) > 1:
        yield "sigma", f"a fit with `{leader}` has one noise level."
    if keys["tolerance"] and not minimax:
        yield "objective", "a `tolerance` bounds the largest error, so it must be `minimax`."
    if not minimax and keys["objective"] != ("least-squares",):
        yield "objective", f"with `{leader}` it must be one of `least-squares` and `minimax`."
    if keys["knots"] and keys["pieces"] not in (None, len(keys["knots"]) + 1):
        yield "pieces", "cannot go with `knots`, which set the number of pieces. Remove one."
    if not _is_joined(keys):
        return
    if keys["intercept"] == "none":
        yield "intercept", "a curve in pieces cannot be held to the origin. Remove it."
    if 0 in keys["order"]:
        yield "order", "pieces of order 0 cannot meet. Start at 1."
    if minimax and not keys["tolerance"]:
        problem = "needs a `tolerance` with `minimax`, as more coefficients always lower its error."
        if keys["pieces"] == "auto":
            yield "pieces", f"`auto` {problem}"
        if len(keys["order"]) > 1:
            yield "order", f"a choice of orders {problem}"
