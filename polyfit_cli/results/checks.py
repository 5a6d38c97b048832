"""How the saved model stands up against the user's own points."""

from dataclasses import dataclass

from polyfit_cli.core.arrays import Floats


@dataclass(frozen=True)
class Checks:
    largest: float  # the residual of largest size, with its sign
    largest_line: int
    outliers: int
    threshold: float  # for the size of a studentized residual
    direction: str  # rises, falls, turns or is flat
    turning_points: list[float]
    chi2: float | None
    residuals: Floats  # every point's, divided by its y_err
    studentized: Floats
