"""A file's points with the saved curve, its bands and its equation."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyfit_cli.core.arrays import Floats
from polyfit_cli.report.blocks import wrap
from polyfit_cli.report.equation import equation
from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.fits import backdrop, clipped, points, y_range
from polyfit_cli.results.gallery import Gallery
from polyfit_cli.results.prediction import forward
from polyfit_cli.results.results import Results


def fit(results: Results, gallery: Gallery) -> Figure:
    model, source = results.model, results.source
    assert model is not None and source is not None
    sample, printed = source.sample, equation(model)
    lines = [*wrap(printed.pieces, 105), *filter(None, [printed.where])]
    if len(lines) > 6:  # part of an equation would be a wrong one
        lines = ["The equation is in report.md."]
    room = 0.19 * len(lines) + 0.1
    x_name, y_name = style.names(results)
    note = f"{sample.rows:,} points; order {model.order}" + f", lambda {model.lambda_:.3g}" * (
        model.lambda_ > 0
    )
    note += f"; residual SD {model.residual_sd:.3g}" * bool(np.isfinite(model.residual_sd))
    figure, (axes,) = style.canvas(
        f"{y_name} against {style.label(source.names[0])}",
        note,
        height=style.HEIGHT + room,
        bottom=0.7 + room,
        left=1.2,
    )
    figure.text(
        0.02,
        0.1 / figure.get_figheight(),
        "\n".join(lines),
        size=10.5,
        color=style.FIT,
        va="bottom",
    )

    table = forward(model, gallery.x, 0.95, extrapolate=True)
    low, high = y_range(gallery, gallery.panels[:1])
    reach = np.nan_to_num(np.median(table["pi_high"] - table["y"])) - (high - low) / 10
    limits = low - reach, high + reach
    backdrop(axes, gallery, limits)
    axes.set(xlabel=x_name, ylabel=y_name)
    handles = [points(axes, sample.x[0], sample.y[0], scale=1.6)]
    if sample.y_err is not None and sample.rows <= 500:
        axes.vlines(
            sample.x[0],
            sample.y[0] - sample.y_err,
            sample.y[0] + sample.y_err,
            color=style.POINTS,
            lw=0.8,
        )
    handles += axes.plot(
        gallery.x, clipped(table["y"], limits), color=style.FIT, lw=1.6, label="fit"
    )
    for kind, name, alpha in (("ci", "95% confidence", 0.4), ("pi", "95% prediction", 0.14)):
        if np.isfinite(table[f"{kind}_low"]).all():
            band = [clipped(table[f"{kind}_{end}"], limits) for end in ("low", "high")]
            handles.append(
                axes.fill_between(
                    gallery.x, band[0], band[1], color=style.FIT, alpha=alpha, lw=0, label=name
                )
            )
    style.legend_above(figure, handles + ring_outliers(axes, results, sample.y[0]))
    return figure


def ring_outliers(axes: Axes, results: Results, heights: Floats) -> list[Artist]:
    checks, source = results.checks, results.source
    if not (checks and source and checks.outliers):
        return []
    at = np.flatnonzero(np.abs(checks.studentized) > checks.threshold)[:1000]
    x, y = source.sample.x[0, at], heights[at]
    if source.lines is not None and len(at) <= 5:
        for line, place in zip(source.lines[at], zip(x, y, strict=True), strict=True):
            axes.annotate(f"line {line}", place, (9, -3), textcoords="offset points", size=9)
    return [
        *axes.plot(x, y, "o", mfc="none", mec=style.OUTLIER, mew=1.6, ms=11, label="outlier (kept)")
    ]
