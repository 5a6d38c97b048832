"""Check the saved model against a file's points: its residuals, and what they warn of."""

import numpy as np

from polyfit_cli.core.arrays import Ints, Table, squares
from polyfit_cli.core.diagnostics import Residuals, examine
from polyfit_cli.core.distributions import chi2_above
from polyfit_cli.core.ridge.optimum import Optimum
from polyfit_cli.data.measurements import Measurements
from polyfit_cli.results.checks import Checks
from polyfit_cli.results.model import Model

RESIDUAL_ROWS = 10_000
CHI2_RISK = 0.01


def check(source: Measurements, model: Model, cell: Optimum) -> tuple[Checks, Table, list[str]]:
    sample = source.sample
    lines = np.arange(1, sample.rows + 1) if source.lines is None else source.lines
    found = examine(sample, cell, model.curve)
    outliers, stated = found.outliers, model.weighted or model.sigma_known
    largest = int(np.abs(found.raw).argmax())
    known = model.sigma if model.sigma_known else 1.0
    checks = Checks(
        largest=float(found.raw[largest]),
        largest_line=int(lines[largest]),
        outliers=int(outliers.sum()),
        threshold=found.threshold,
        direction=model.shape.direction,
        turning_points=model.shape.turning_points,
        chi2=float(squares(found.scaled)) / known**2 if stated else None,
        residuals=found.scaled,
        studentized=found.studentized,
    )
    kept = np.arange(min(sample.rows, RESIDUAL_ROWS))
    if sample.rows > RESIDUAL_ROWS:
        sizes = np.abs(found.scaled)
        kept = np.flatnonzero(sizes >= np.partition(sizes, -RESIDUAL_ROWS)[-RESIDUAL_ROWS])
        kept = np.sort(kept[np.argsort(-sizes[kept], kind="stable")[:RESIDUAL_ROWS]])
    table: Table = {
        "line": lines[kept],
        "x": sample.x[0, kept],
        "y": sample.y[0, kept],
        "fitted": model.curve(sample.x[0, kept]),
        "residual": found.raw[kept],
        "studentized": found.studentized[kept],
        "leverage": found.leverage[kept],
        "outlier": outliers[kept],
    }
    return checks, table, _warnings(model, checks, found, lines)


def _warnings(model: Model, checks: Checks, found: Residuals, lines: Ints) -> list[str]:
    warnings = []
    if checks.outliers:
        at = np.flatnonzero(found.outliers)
        worst = at[np.argsort(-np.abs(found.studentized[at]))[:8]]
        listed = ", ".join(f"line {lines[k]} ({found.studentized[k]:+.3g})" for k in worst)
        warnings.append(
            f"{checks.outliers:,} outlier{'s' * (checks.outliers > 1)} by studentized residual "
            f"(beyond {found.threshold:.3g}): "
            f"{listed}{', ...' * (len(at) > 8)}. No point was dropped; check those rows."
        )
    if found.structured:
        warnings.append(
            "The residuals still show structure along x, so the curve misses part of the data and "
            "the intervals may be too narrow. Look at the residuals; try another order."
        )
    freedom = model.rows - model.dof
    if checks.chi2 is not None and model.sigma_known and freedom > 1e-9:
        above = chi2_above(checks.chi2, freedom)
        if min(above, 1 - above) < CHI2_RISK / 2:
            remedy = (
                "Set `scale_errors=true` if they are only relative."
                if model.weighted
                else "Leave `sigma` out to have it estimated."
            )
            warnings.append(
                f"chi2 is {checks.chi2:.4g} for {freedom:.4g} degrees of freedom, which does not "
                f"fit the stated errors: they look too "
                f"{'small, or the order too low' if above < 0.5 else 'large'}. {remedy}"
            )
    if freedom < 1e-9 and not model.sigma_known:
        warnings.append(
            "The curve passes through every point, so nothing is left to estimate its "
            "uncertainty from."
        )
    return warnings
