"""Points that the user supplied, with where they came from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.sample import Sample


@dataclass(frozen=True)
class Measurements:
    sample: Sample
    lines: Ints | None = None  # each point's line in the file
    names: tuple[str, ...] = ("x", "y", "y_err")
    date_origin: str | None = None
    date_format: str | None = None
    sheet: str | None = None
    sha256: str | None = None
    piped: bytes | None = None  # input that cannot be read again, kept for the results folder
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def x_range(self) -> tuple[float, float]:
        return float(self.sample.x.min()), float(self.sample.x.max())

    @property
    def labels(self) -> dict[str, Any]:
        """What a model remembers of its file."""
        names = {"x_name": self.names[0], "y_name": self.names[1]}
        return {**names, "date_origin": self.date_origin, "date_format": self.date_format}


def first_unusable(role: str, values: Floats) -> tuple[int, str] | None:
    """The index of the first value that cannot serve as x, y or y_err, and why."""
    low = 1 / limits.MAGNITUDE if role == "y_err" else -limits.MAGNITUDE
    smallest, largest = values.min(), values.max()
    if smallest >= low and largest <= limits.MAGNITUDE:
        if 0 < max(-smallest, largest) < 1 / limits.MAGNITUDE:
            return (
                0,
                f"every value is below the limit of {1 / limits.MAGNITUDE:g}. Use other units.",
            )
        return None
    index = int(np.argmin((values >= low) & (values <= limits.MAGNITUDE)))
    value = values[index]
    if not np.isfinite(value):
        return index, f"{value} is not a finite number. Leave that point out."
    if role == "y_err" and value <= 0:
        return index, f"{value:g} cannot be a standard deviation. Each `y_err` must be above 0."
    return index, f"{value:g} is beyond the limit of {limits.MAGNITUDE:g} in size. Use other units."
