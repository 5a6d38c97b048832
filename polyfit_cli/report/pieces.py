"""The summary and the report of a curve in pieces, or within a tolerance."""

import math

import numpy as np

from polyfit_cli.data.dates import as_text
from polyfit_cli.fitting.pieces.fit import PiecesFit
from polyfit_cli.report.blocks import (
    Block,
    Bullets,
    Listing,
    Paragraph,
    Picture,
    Section,
    number,
)
from polyfit_cli.report.document import settings
from polyfit_cli.report.handover.points import point_errors
from polyfit_cli.report.handover.sections import equation_and_range, origin
from polyfit_cli.report.handover.uncertainty import uncertainty
from polyfit_cli.report.model_summary import data_used, equation_of
from polyfit_cli.report.summary import check_verdicts, omitted_residuals
from polyfit_cli.report.turns import direction
from polyfit_cli.report.units import columns
from polyfit_cli.study.pieces import PiecesRun
from polyfit_cli.wording import counted, first_few

SCREEN_ROWS, REPORT_ROWS = 7, 100


def summary(run: PiecesRun) -> list[Block]:
    fit = run.fit
    blocks = [verdict(fit), data_used(run.dataset), candidates(fit, SCREEN_ROWS)]
    blocks += equation_of(fit.model) if fit.model.pieces == 1 else [_joins(fit, 8)]
    blocks.append(_quality(fit))
    blocks += omitted_residuals(run.tables["residuals"], fit.points.rows)
    return blocks + check_verdicts(run.checks)


def document(run: PiecesRun, pictures: list[Picture]) -> list[Section]:
    fit = run.fit
    joins = [_joins(fit, REPORT_ROWS)] if fit.model.pieces > 1 else []
    notes = [*run.failures, *fit.warnings]
    sections = [
        Section("Data", [*origin(run.dataset), data_used(run.dataset)]),
        Section("Result", [verdict(fit), *joins, _quality(fit), *check_verdicts(run.checks)]),
        Section("Warnings", [Bullets(notes)] if notes else []),
        Section("Equation", equation_and_range(fit.model)),
        Section("Uncertainty", uncertainty(fit) if fit.checked else []),
        Section("Figures", [*pictures]),
        Section("Error at each point", point_errors(fit.checked) if fit.checked else []),
        Section("How the fit was chosen", [candidates(fit, REPORT_ROWS)]),
        settings(run.spec),
    ]
    return [section for section in sections if section.blocks]


def verdict(fit: PiecesFit) -> Paragraph:
    request, size = fit.request, counted(fit.row["coefficients"], "coefficient")
    if request.tolerance:
        start = "No curve is" if fit.shortfall else "The cheapest curve"
        start += f" within {fit.amount(request.tolerance.size)}"
        start += ". The nearest" if fit.shortfall else ""
        text = f"{start} has {fit.description}: {size}, with a largest error of "
        text += f"{fit.amount(fit.row['max_error'])}."
        if fit.points.y_err is not None and not fit.shortfall:
            text += " Of such curves, it has the least weighted error."
    elif len(fit.rows) > 1:
        text = f"Selected a spline of {counted(fit.row['pieces'], 'piece')} of order "
        text += f"{fit.row['order']}: it has the best score. `pieces=N` overrides this."
    else:
        kind = "minimax curve" if request.is_minimax else "least-squares spline"
        text = f"A {kind} with {fit.description}: {size}."
    return Paragraph(text, strong=True)


def candidates(fit: PiecesFit, most: int) -> Block:
    """The chosen one and those nearest in size, preferring any that no cheaper one beats."""
    rows, chosen = fit.rows, fit.row
    if len(rows) > most:
        least = np.minimum.accumulate([row["max_error"] for row in rows])
        best = [row["max_error"] <= error for row, error in zip(rows, least, strict=True)]
        at = rows.index(chosen)
        ranks = sorted(range(len(rows)), key=lambda k: (not (best[k] or k == at), abs(k - at)))
        rows = [rows[k] for k in sorted(ranks[:most])]
    names = ["coefficients", "order", "pieces", "max_error", "train_rmse"]
    names.append("score" if "score" in chosen else "status")
    cells = [
        [fit.amount(row[name]) if name == "max_error" else number(row[name], 4) for name in names]
        for row in rows
    ]
    caption = f"{len(rows)} of {len(fit.rows)}; all are in metrics.csv"
    return Listing(names, cells, rows.index(chosen), caption if len(rows) < len(fit.rows) else "")


def _joins(fit: PiecesFit, most: int) -> Paragraph:
    x = columns(fit.model.labels)[0]
    knots = np.sort(x.own(fit.model.knots)).tolist()
    far = max(map(abs, knots)) / float(np.ptp(fit.model.own_range))
    digits = 6 + int(math.log10(max(far, 1)))
    places = first_few([f"{knot:.{digits}g}" for knot in knots], most)
    places += (labels := fit.model.labels).since
    if labels.date_origin:
        places += f" ({first_few(as_text(fit.model.knots, labels.date_origin).tolist(), most)})"
    return Paragraph(f"Joins at {x.name} = {places}. The pieces are in coefficients.csv.")


def _quality(fit: PiecesFit) -> Paragraph:
    model, y = fit.model, columns(fit.model.labels)[1]
    worst = int(np.abs(fit.errors).argmax())
    parts = [f"Largest error {fit.amount(abs(fit.errors[worst]))} ({fit.place(worst)})"]
    if math.isfinite(model.residual_sd):
        parts.append(f"residual SD {model.residual_sd:.4g}{y.in_fitted}")
    return Paragraph(f"{'; '.join(parts)}. {direction(model)}")
