"""Which figures a run draws follows from which of its axes vary."""

import warnings
from collections.abc import Callable
from functools import partial

import matplotlib as mpl
from matplotlib.figure import Figure

from polyfit_cli.fitting.residuals import Residuals
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.report.figures import groups, style
from polyfit_cli.report.figures.bias_variance import bias_variance
from polyfit_cli.report.figures.coefficients import coefficients
from polyfit_cli.report.figures.convergence import convergence, loss
from polyfit_cli.report.figures.data import data
from polyfit_cli.report.figures.early_stopping import early_stopping
from polyfit_cli.report.figures.errors import error_by
from polyfit_cli.report.figures.evidence import evidence
from polyfit_cli.report.figures.fit import fit
from polyfit_cli.report.figures.fits import fits
from polyfit_cli.report.figures.heatmap import heatmap
from polyfit_cli.report.figures.paths import paths
from polyfit_cli.report.figures.residuals import residuals
from polyfit_cli.report.figures.selected import selected
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.groups import Batch
from polyfit_cli.study.results import Study
lazy from polyfit_cli.fitting.pieces.fit import PiecesFit
lazy from polyfit_cli.report.figures import pieces

Drawer = Callable[[], Figure]


def of_model(model: FittedCurve, found: Residuals | None) -> dict[str, Drawer]:
    plan: dict[str, Drawer] = {"fit": partial(fit, model, found)}
    if found:
        plan["residuals"] = partial(residuals, found)
    return {
        name: partial(_styled, draw, model.labels.x + model.labels.y) for name, draw in plan.items()
    }


def of_study(study: Study, shown: FigureData) -> dict[str, Drawer]:
    spec, varying, tuned = study.spec, study.varying, study.tuned
    plan: dict[str, Callable[[Study, FigureData], Figure]] = {"fits": fits, "data": data}
    for name in ("order", "lambda", "sample_size", "sigma"):
        if name in varying:
            plan[f"error-by-{name.replace('_', '-')}"] = partial(error_by, name)
    if len(tuned) == 2:
        plan["heatmap"] = heatmap
    if "lambda" in varying:
        plan["coefficients"] = coefficients
    if spec.repeats > 1 and tuned and study.selected:
        plan["selected"] = selected
    if shown.fans:
        plan["bias-variance"] = bias_variance
    if spec.score == "log_evidence" and tuned:
        plan["evidence"] = evidence
    if spec.budgets:
        plan["early-stopping"] = early_stopping
    if shown.histories:
        plan.update(convergence=convergence, loss=loss)
    if shown.landscape:
        plan["paths"] = paths
    names, best = "".join(style.names(study)) + spec.function, study.best
    first = of_model(best.model, best.residuals) if best and study.dataset else {}
    return first | {
        name: partial(_styled, partial(draw, study, shown), names) for name, draw in plan.items()
    }


def of_groups(batch: Batch) -> dict[str, Drawer]:
    labels = batch.groups.labels[:1000].flat
    names = "".join([*batch.groups.wholes[0].labels[:2], *labels])
    plan = {"curves": groups.curves, "spread": groups.spread}
    if "pieces" in batch.table and (batch.table["pieces"] > 1).any():
        del plan["spread"]  # pieces with different joins have no coefficients in common
    return {name: partial(_styled, partial(draw, batch), names) for name, draw in plan.items()}


def of_pieces(found: PiecesFit) -> dict[str, Drawer]:
    plan = {"fit": pieces.fit, "residuals": pieces.residuals}
    if len(found.rows) > 1 or found.request.tolerance:
        plan["error-by-coefficients"] = pieces.error_by_coefficients
    names = "".join(found.dataset.labels[:2])
    return {name: partial(_styled, partial(draw, found), names) for name, draw in plan.items()}


def _styled(draw: Drawer, names: str) -> Figure:
    """`names` is the user's text, for which a font is found."""
    with mpl.rc_context(style.settings(names)), warnings.catch_warnings(action="ignore"):
        return draw()
