"""A model's curve with its bands and its equation, and the points if it still has them."""

from collections.abc import Callable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyfit_cli.core.arrays import Floats, Ints, Table
from polyfit_cli.core.sample import Sample
from polyfit_cli.fitting.downweighted import Downweighted
from polyfit_cli.fitting.residuals import Residuals
from polyfit_cli.model.equation import equation
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.report.blocks import wrap
from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.fits import clipped, points, y_range
from polyfit_cli.report.units import Column, columns, own_bands, weights_name

ERROR_BARS = 500  # with more points than this, bars would hide them
EDGE = 0.12  # the share of the axes' height that a point's name needs
MOST_NAMED = 5  # outliers of one kind


def fit(model: FittedCurve, found: Residuals | None, sample: Sample | None = None) -> Figure:
    """`sample` gives the points of a model that has no `Residuals`."""
    sample = found.used if found else sample
    figure, axes = _canvas(model)
    across, up = columns(model.labels)
    x = np.sort(
        across.own(np.linspace(*model.x_range, max(400, 5 * model.order, 20 * model.pieces)))
    )
    table = own_bands(model, x, 0.95)
    limits = _y_limits(up, up.own(sample.y) if sample else table["y"], table)
    x_axis(axes, across, x[0], x[-1])
    if up.is_logarithmic:
        axes.set_yscale("log")
        style.logarithmic(axes.yaxis, *limits)
    axes.set_ylim(limits)

    handles = _points(axes, found) if found else []
    if sample and not found:
        handles.append(points(axes, across.own(sample.x[0]), up.own(sample.y[0]), scale=1.6))
    handles += axes.plot(x, clipped(table["y"], limits), color=style.FIT, lw=1.6, label="fit")
    for kind, name, alpha in (("ci", "95% confidence", 0.4), ("pi", "95% prediction", 0.14)):
        if not np.isnan(table[f"{kind}_low"]).all():
            under, over = (clipped(table[f"{kind}_{end}"], limits) for end in ("low", "high"))
            handles.append(
                axes.fill_between(x, under, over, color=style.FIT, alpha=alpha, lw=0, label=name)
            )
    style.legend_above(figure, [*handles, *mark_joins(axes, model)])
    style.make_room(axes)
    return figure


def mark_joins(axes: Axes, model: FittedCurve) -> list[Artist]:
    """The first line stands for them all in a legend."""
    knots = columns(model.labels)[0].own(model.knots).tolist()
    lines = [axes.axvline(x, color=style.GUIDE, ls=":", lw=1, label="joins") for x in knots]
    return [*lines[:1]]


def x_axis(axes: Axes, column: Column, low: float, high: float) -> None:
    """Over this range in the column's own units, with a margin."""
    if column.is_logarithmic and low < high:
        axes.set_xscale("log")
        style.logarithmic(axes.xaxis, low, high)
        margin = (high / low) ** 0.04
        axes.set_xlim(low / margin, high * margin)
    else:
        margin = 0.04 * (high - low) or 1.0
        axes.set_xlim(low - margin, high + margin)


def _y_limits(column: Column, seen: Floats, table: Table) -> tuple[float, float]:
    """Room for what is seen, and for the usual width of the prediction band."""
    curve, edge = table["y"], table["pi_high"]
    if column.is_logarithmic:
        seen, curve, edge = np.log(seen), np.log(curve), np.log(edge)
    low, high = y_range(seen[np.isfinite(seen)])
    reach = np.nan_to_num(np.median(edge - curve), posinf=0) - (high - low) / 10
    low, high = low - reach, high + reach
    return (np.exp(low), np.exp(high)) if column.is_logarithmic else (low, high)


def mark_outliers(axes: Axes, found: Residuals, height: Callable[[Ints], Floats]) -> list[Artist]:
    """Ring those that were kept. Cross out those that were dropped, at the edge if beyond it."""
    (left, right), (low, high), handles = axes.get_xlim(), axes.get_ylim(), []
    for at, label, look in (
        (
            found.outliers[:1000],
            "outlier (no weight)" if isinstance(found.fitted, Downweighted) else "outlier (kept)",
            {"marker": "o", "mfc": "none", "ms": 11, "mew": 1.6},
        ),
        (found.dropped[:1000], "dropped", {"marker": "x", "ms": 9, "mew": 2.2}),
    ):
        true_x, true_y = columns(found.model.labels)[0].own(found.points.x[0, at]), height(at)
        x, y = true_x.clip(left, right), true_y.clip(low, high)
        off = (x != true_x) | (y != true_y)
        if len(at):
            label += " (at the edge if beyond it)" if off.any() else ""
            handles += axes.plot(x, y, ls="", mec=style.OUTLIER, clip_on=False, label=label, **look)  # type: ignore[arg-type]
        if len(at) > MOST_NAMED:
            continue
        for k in range(len(at)):
            text = found.place(at[k])
            if x[k] != true_x[k]:
                text += f"\nx = {true_x[k]:.6g}"
            elif off[k]:
                text += f"\n{true_y[k]:.4g}"
            # On the side away from the curve, unless that is outside the axes.
            share = (axes.transScale + axes.transLimits).transform((x[k], y[k]))[1]
            up = found.errors(at)[k] > 0 if EDGE < share < 1 - EDGE else share < 0.5
            axes.annotate(
                text,
                (x[k], y[k]),
                (0, 9 if up else -9),
                textcoords="offset points",
                size=9,
                ha="right" if x[k] == right else "center",
                va="bottom" if up else "top",
            )
    return list(handles)


def _canvas(model: FittedCurve) -> tuple[Figure, Axes]:
    """With the title above and the equation below."""
    printed = equation(model)
    lines = [*wrap(printed.pieces, 105), *filter(None, [printed.where])]
    if model.pieces > 1:
        lines = ["The pieces are in the report, and in coefficients.csv."]
    elif len(lines) > 6:  # part of an equation would be a wrong one
        lines = ["The equation is in the summary."]
    room = 0.19 * len(lines) + 0.1
    x_name, y_name = style.axis_labels(model.labels)
    note = f"{model.rows:,} points; order {model.order}"
    if model.pieces > 1:
        note += f" in {model.pieces} pieces"
    if model.lambda_:
        note += f", lambda {model.lambda_:.3g}"
    if np.isfinite(model.residual_sd):
        note += f"; residual SD {model.residual_sd:.3g}{columns(model.labels)[1].in_fitted}"
    if model.noise.pattern.kind != "constant":
        note += f"; {model.noise.pattern.kind} noise"
    if model.noise.scatter:
        note += "; the prediction band is widened to the scatter"
    title = f"{y_name} against {style.label(model.labels.x)}"
    height = style.HEIGHT + room
    figure, (axes,) = style.canvas(title, note, height=height, bottom=0.7 + room, left=1.2)
    figure.text(0.02, 0.1 / height, "\n".join(lines), size=10.5, color=style.FIT, va="bottom")
    axes.set(xlabel=x_name, ylabel=y_name)
    return figure, axes


def _points(axes: Axes, found: Residuals) -> list[Artist]:
    (across, up), used = columns(found.model.labels), found.used
    if used.rows <= ERROR_BARS:
        _error_bars(axes, found)
    return [
        points(axes, across.own(used.x[0]), up.own(used.y[0]), scale=1.6),
        *mark_outliers(axes, found, lambda at: up.own(found.points.y[0, at])),
    ]


def _error_bars(axes: Axes, found: Residuals) -> None:
    """Only of errors that were stated, which relative weights are not."""
    (across, up), noise = columns(found.model.labels), found.model.noise
    kept = found.points.take(np.delete(np.arange(found.points.rows), found.dropped))
    x, y = kept.x[0], kept.y[0]
    if kept.y_err is not None and not weights_name(found.given):
        bars = kept.y_err * np.nan_to_num(noise.sigma, nan=1.0)  # rescaled, with `scale_errors`
        axes.vlines(across.own(x), up.own(y - bars), up.own(y + bars), color=style.POINTS, lw=0.8)
    if kept.x_err is not None:
        left, right = across.own(x - kept.x_err), across.own(x + kept.x_err)
        axes.hlines(up.own(y), left, right, color=style.POINTS, lw=0.8)
