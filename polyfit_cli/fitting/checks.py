"""Conditions that a user sets on a fit, and whether it met them."""

from typing import NamedTuple

from polyfit_cli.fitting.solution import Solution


class Check(NamedTuple):
    condition: str
    value: float | str | None
    passed: bool
    where: str = ""  # the point that gave the value
    column: str = ""  # or the column of metrics.csv that did

    @property
    def verdict(self) -> str:
        value = f"{self.value:.6g}" if isinstance(self.value, float) else self.value
        found = "there is no value to check" if self.value is None else f"it is {value}"
        if self.column:
            found = f"{self.column} is {'empty' if value is None else value}"
        where = f", on {self.where}" if self.where else ""
        return f"`{self.condition}` {'holds' if self.passed else 'does not hold'}: {found}{where}."


def residual_check(solution: Solution | None, limit: float) -> Check:
    """It looks at dropped outliers too, so that dropping one never passes a bad unit."""
    condition = f"max_residual <= {limit:.15g}"
    if solution is None:
        return Check(condition, None, False)
    residuals = solution.residuals
    largest = abs(residuals.error(residuals.worst))
    return Check(condition, largest, largest <= limit, residuals.place(residuals.worst))
