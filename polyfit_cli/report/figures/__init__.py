"""Which figures a run draws follows from which of its axes vary."""

import io
import warnings
from collections.abc import Callable
from functools import partial

import matplotlib as mpl
from matplotlib.figure import Figure

from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.bias_variance import bias_variance
from polyfit_cli.report.figures.coefficients import coefficients
from polyfit_cli.report.figures.convergence import convergence
from polyfit_cli.report.figures.early_stopping import early_stopping
from polyfit_cli.report.figures.errors import error_by
from polyfit_cli.report.figures.evidence import evidence
from polyfit_cli.report.figures.fit import fit
from polyfit_cli.report.figures.fits import fits
from polyfit_cli.report.figures.heatmap import heatmap
from polyfit_cli.report.figures.paths import paths
from polyfit_cli.report.figures.residuals import residuals
from polyfit_cli.report.figures.selected import selected
from polyfit_cli.results.gallery import Gallery
from polyfit_cli.results.results import Results

Drawer = Callable[[Results, Gallery], Figure]


def planned(results: Results, gallery: Gallery) -> dict[str, Drawer]:
    spec, varying = results.spec, results.varying
    tuned = [name for name in ("order", "lambda") if name in varying]
    plan: dict[str, Drawer] = {"fits": fits}
    if results.checks:
        plan = {"fit": fit, "residuals": residuals, **plan}
    for name in ("order", "lambda", "sample_size", "sigma"):
        if name in varying:
            plan[f"error-by-{name.replace('_', '-')}"] = partial(error_by, name)
    if len(tuned) == 2:
        plan["heatmap"] = heatmap
    if "lambda" in varying:
        plan["coefficients"] = coefficients
    if spec.repeats > 1 and tuned and results.selected:
        plan["selected"] = selected
    if gallery.fans:
        plan["bias-variance"] = bias_variance
    if spec.select == "evidence" and tuned:
        plan["evidence"] = evidence
    if spec.budgets:
        plan["early-stopping"] = early_stopping
    if gallery.paths:
        plan["convergence"] = convergence
    if gallery.landscape:
        plan["paths"] = paths
    return plan


def render(draw: Drawer, results: Results, gallery: Gallery) -> bytes:
    kind = results.spec.figure_format
    names = "".join(results.source.names) if results.source else results.spec.function
    # Light compression is several times faster to write, and little larger for line art.
    options = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
    with mpl.rc_context(style.settings(names)), warnings.catch_warnings(action="ignore"):
        file = io.BytesIO()
        draw(results, gallery).savefig(file, format=kind, **options)  # type: ignore[arg-type]
    return file.getvalue()
