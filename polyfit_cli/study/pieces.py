"""A run that fits pieces or meets a tolerance: one search, its tables and its checks."""

from functools import cached_property
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Table
from polyfit_cli.core.record import record
from polyfit_cli.data.dataset import Dataset, Labels
from polyfit_cli.data.dated import moment
from polyfit_cli.data.dates import BadDate, days_of_model
from polyfit_cli.errors import Invalid, KeyFault, quoted
from polyfit_cli.fitting.checks import Check
from polyfit_cli.fitting.pieces.fit import PiecesFit, fit_pieces
from polyfit_cli.fitting.pieces.request import Request
from polyfit_cli.fitting.threads import one_thread
from polyfit_cli.model.tolerance import Tolerance
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.expectations import expectation
from polyfit_cli.study.tables import RESIDUAL_ROWS, defined


@record
class PiecesRun:
    spec: Spec
    dataset: Dataset
    fit: PiecesFit
    checks: list[Check]  # any tolerance's is first

    @cached_property
    def tables(self) -> dict[str, Table]:
        rows = self.fit.rows
        kinds = {name: object if isinstance(v, str) else type(v) for name, v in rows[0].items()}
        return {
            "metrics": {k: np.array([row[k] for row in rows], kind) for k, kind in kinds.items()},
            "coefficients": self._coefficients(),
            "residuals": self.fit.residuals(None if self.spec.all_residuals else RESIDUAL_ROWS),
        }

    @property
    def metrics(self) -> dict[str, Any]:
        return _known(self.fit.row)

    @property
    def failures(self) -> list[str]:
        others = self.checks[1:] if self.spec.tolerance else self.checks
        failed = [check.verdict for check in others if not check.passed]
        return list(filter(None, [self.fit.shortfall, *failed]))

    def _coefficients(self) -> Table:
        model = self.fit.model
        values, errors = np.atleast_2d(model.coefficients, model.std_errors)
        piece, power = np.indices(values.shape).reshape(2, -1)
        ends = model.x_scale.own(np.array([model.x_range[0], *model.knots, model.x_range[1]]))
        return {
            "order": np.full(len(piece), model.order),
            "piece": piece + 1,
            "from": ends[piece],
            "to": ends[piece + 1],
            "power": power,
            "coefficient": defined(values.ravel()),
            "std_error": defined(errors.ravel()),
        }


def run_pieces(spec: Spec, dataset: Dataset) -> PiecesRun:
    with spec.blamed():
        found = fit_as_asked(spec, dataset)
        checks = list(filter(None, [found.tolerance_check]))
        checks += [expectation(condition, _known(found.row)) for condition in spec.expect]
    if spec.max_residual is not None:
        checks.append(found.residual_check(spec.max_residual))
    return PiecesRun(spec, dataset, found, checks)


def fit_as_asked(spec: Spec, dataset: Dataset) -> PiecesFit:
    tolerance = None
    if isinstance(spec.tolerance, str):
        tolerance = Tolerance(float(spec.tolerance[:-1]) / 100, True)
    elif spec.tolerance:
        tolerance = Tolerance(spec.tolerance, False)
    count = spec.pieces if isinstance(spec.pieces, int) else None
    knots = tuple(_days(k, dataset.labels) if isinstance(k, str) else k for k in spec.knots)
    request = Request(spec.options, count, knots, tolerance)
    with one_thread(with_scipy=not request.is_minimax):
        return fit_pieces(spec.with_noise(dataset), request)


def _days(date: str, labels: Labels) -> float:
    if labels.date_origin is None:
        raise KeyFault("knots", f"{quoted(date)} is a date, and x holds numbers.")
    try:
        return float(days_of_model(*moment(date, labels.date_format), labels.date_origin)[0])
    except (Invalid, BadDate) as fault:
        raise KeyFault("knots", str(fault)) from None


def _known(row: dict[str, Any]) -> dict[str, Any]:
    """With None for what is empty."""
    return {k: None if isinstance(v, float) and not np.isfinite(v) else v for k, v in row.items()}
