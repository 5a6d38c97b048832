"""What is known of a new reading, beyond its value."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from polyfit_cli import limits
from polyfit_cli.errors import KeyFault, quoted


@dataclass(frozen=True)
class Reading:
    replicates: int = 1  # it is the mean of so many
    err: float | None = None  # the standard deviation of each, in y's own units

    def __post_init__(self) -> None:
        if not (isinstance(self.replicates, Integral) and 1 <= self.replicates <= limits.POINTS):
            raise KeyFault(
                "replicates",
                f"must be a whole number from 1 to {limits.POINTS:,}, not "
                f"{quoted(self.replicates)}.",
            )
        if self.err is not None and not (isinstance(self.err, Real) and 0 <= self.err < math.inf):
            raise KeyFault("reading_err", f"must be a number from 0 up, not {quoted(self.err)}.")


SINGLE = Reading()
