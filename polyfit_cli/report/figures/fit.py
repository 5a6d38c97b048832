"""A model's curve with its bands and its equation, and the points if it still has them."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyfit_cli.core.arrays import Floats
from polyfit_cli.fitting.diagnostics import Diagnostics
from polyfit_cli.model.equation import equation
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.prediction import forward
from polyfit_cli.report.blocks import wrap
from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.fits import clipped, frame, points, y_range

ERROR_BARS = 500  # with more points than this, bars would hide them


def fit(model: FittedCurve, diagnostics: Diagnostics | None) -> Figure:
    figure, axes = _canvas(model)
    x = np.linspace(*model.x_range, max(400, 5 * model.order))
    table = forward(model, x, 0.95, extrapolate=True)
    low, high = y_range(diagnostics.dataset.sample.y if diagnostics else table["y"])
    reach = np.nan_to_num(np.median(table["pi_high"] - table["y"])) - (high - low) / 10
    limits = low - reach, high + reach
    frame(axes, x, limits)

    handles = _points(axes, diagnostics) if diagnostics else []
    handles += axes.plot(x, clipped(table["y"], limits), color=style.FIT, lw=1.6, label="fit")
    for kind, name, alpha in (("ci", "95% confidence", 0.4), ("pi", "95% prediction", 0.14)):
        if np.isfinite(table[f"{kind}_low"]).all():
            under, over = (clipped(table[f"{kind}_{end}"], limits) for end in ("low", "high"))
            handles.append(
                axes.fill_between(x, under, over, color=style.FIT, alpha=alpha, lw=0, label=name)
            )
    style.legend_above(figure, handles)
    return figure


def ring_outliers(axes: Axes, diagnostics: Diagnostics, heights: Floats) -> list[Artist]:
    if not len(at := diagnostics.outliers[:1000]):
        return []
    x, y = diagnostics.dataset.sample.x[0, at], heights[at]
    if len(at) <= 5:
        for row, xy in zip(at, zip(x, y, strict=True), strict=True):
            axes.annotate(diagnostics.place(row), xy, (9, -3), textcoords="offset points", size=9)
    return [
        *axes.plot(x, y, "o", mfc="none", mec=style.OUTLIER, mew=1.6, ms=11, label="outlier (kept)")
    ]


def _canvas(model: FittedCurve) -> tuple[Figure, Axes]:
    """With the title above and the equation below."""
    printed = equation(model)
    lines = [*wrap(printed.pieces, 105), *filter(None, [printed.where])]
    if len(lines) > 6:  # part of an equation would be a wrong one
        lines = ["The equation is in the summary."]
    room = 0.19 * len(lines) + 0.1
    x_name, y_name = style.axis_labels(model.labels)
    note = f"{model.rows:,} points; order {model.order}"
    if model.lambda_:
        note += f", lambda {model.lambda_:.3g}"
    if np.isfinite(model.residual_sd):
        note += f"; residual SD {model.residual_sd:.3g}"
    title = f"{y_name} against {style.label(model.labels.x)}"
    height = style.HEIGHT + room
    figure, (axes,) = style.canvas(title, note, height=height, bottom=0.7 + room, left=1.2)
    figure.text(0.02, 0.1 / height, "\n".join(lines), size=10.5, color=style.FIT, va="bottom")
    axes.set(xlabel=x_name, ylabel=y_name)
    return figure, axes


def _points(axes: Axes, diagnostics: Diagnostics) -> list[Artist]:
    sample = diagnostics.dataset.sample
    x, y = sample.x[0], sample.y[0]
    if sample.y_err is not None and sample.rows <= ERROR_BARS:
        axes.vlines(x, y - sample.y_err, y + sample.y_err, color=style.POINTS, lw=0.8)
    return [points(axes, x, y, scale=1.6), *ring_outliers(axes, diagnostics, y)]
