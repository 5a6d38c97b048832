"""Conditions on the saved model's row of metrics.csv."""

import math
from collections.abc import Mapping
from typing import Any

from polyfit_cli.core.status import Status
from polyfit_cli.data.expression import CONSTANTS, holds
from polyfit_cli.errors import Invalid, KeyFault, suggest
from polyfit_cli.fitting.checks import Check

TEXT_COLUMNS = ("basis", "solver", "objective", "status")


def expectation(condition: str, row: Mapping[str, Any]) -> Check:
    """Its value is that of the first column that it names. An empty cell fails it."""
    seen = []

    def lookup(name: str) -> Any:
        column = name.lower().rstrip("_")
        if column in row:
            seen.append(column)
            return _placeholder(column) if row[column] is None else row[column]
        if column in Status.__members__:  # a shell may have taken its quotes
            return column
        if column in CONSTANTS:
            return CONSTANTS[column]
        raise Invalid(f"uses `{name}`, which is not a column of this run. {suggest(name, row)}")

    try:
        passed = bool(holds(condition, lookup)) and all(row[name] is not None for name in seen)
    except Invalid as error:
        raise KeyFault("expect", str(error)) from None
    if not seen:
        raise KeyFault("expect", f"`{condition}` names no column of metrics.csv.")
    return Check(str(condition), row[seen[0]], passed, column=seen[0])


def _placeholder(column: str) -> Any:
    return "" if column in TEXT_COLUMNS else math.nan
