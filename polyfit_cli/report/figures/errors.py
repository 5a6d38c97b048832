"""Training and held-out error along one axis."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyfit_cli.core.arrays import Floats
from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.scales import Sweep, log_axis, positive_range
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.results import Study

DECADES_BELOW, DECADES_ABOVE = 1.3, 7  # how far from the best held-out error the axis may reach


def error_by(name: str, study: Study, shown: FigureData) -> Figure:
    spec, sweep = study.spec, Sweep(study, name)
    held_out = [f"{name}_rmse" for name in ("validation", "test") if study.scored_on(name)]
    columns = ["train_rmse", *(held_out or ["loo_rmse"])]
    if spec.score in style.MEASURES and spec.score not in columns:  # in place of an unused one
        columns = [column for column in columns if column != "validation_rmse"] + [spec.score]
    draws = f"Medians and quartiles of {spec.repeats:,} draws; " if spec.repeats > 1 else ""
    figure, (axes,) = style.canvas(f"Error by {name}", draws + style.held(study, name), left=1.3)
    ends = ("", "_q25", "_q75") if spec.repeats > 1 else ("",)
    series = {column: np.array([sweep.cut(column + end) for end in ends]) for column in columns}
    sigma = spec.sigma[study.focus.sigma] if spec.sigma else 0.0
    floor = sweep.values if name == "sigma" else np.full(len(sweep.x), sigma)

    low, high = positive_range([*series.values()], margin=1.25)
    best = positive_range([series[column][0] for column in columns[1:]], margin=1)[0]
    if best < high and low < best:
        low, high = max(low, best / 10**DECADES_BELOW), min(high, best * 10**DECADES_ABOVE)
    if floor.min() > 0:
        low = min(low, floor.min() / 1.25)
    if (series["train_rmse"][0] < low).any():
        low /= 1.6
    sweep.apply(axes)
    log_axis(axes, "y", low, high)
    axes.set_ylabel("RMS error" + (f" in {style.names(study)[1]}" if study.dataset else ""))
    axes.grid(axis="y")

    handles = [_series(axes, sweep.x, series[column], column, low, high) for column in columns]
    if spec.options.criterion.error_column in study.tables["metrics"] and spec.repeats == 1:
        handles += _standard_errors(axes, sweep, low)
    if floor.max() > 0:
        handles += axes.plot(
            sweep.x, np.where(floor > 0, floor, np.nan), ":", color=style.GUIDE, label="noise floor"
        )
    if name in ("order", "lambda") and study.selected:
        handles.append(
            axes.axvline(
                sweep.selected,
                color=style.SELECTED,
                lw=1,
                ls="--",
                label=style.selected_label(study),
            )
        )
    if not np.isfinite(series["train_rmse"]).any():
        axes.text(0.5, 0.5, "Every fit here diverged.", ha="center", transform=axes.transAxes)
    _mark_interpolation(axes, sweep)
    style.legend_above(figure, handles)
    return figure


def _standard_errors(axes: Axes, sweep: Sweep, low: float) -> list[Artist]:
    """A bar on each score, and the level that the one-standard-error rule allows."""
    spec = sweep.study.spec
    score, error = sweep.cut(spec.score), sweep.cut(spec.options.criterion.error_column)
    colour = style.MEASURES[spec.score][1]
    axes.vlines(sweep.x, np.maximum(score - error, low), score + error, color=colour, lw=1.4)
    if not (spec.one_se and sweep.study.tuned == [sweep.name] and np.isfinite(score).any()):
        return []
    k = int(np.nanargmin(score))
    return [
        *axes.plot(sweep.x[k], score[k], "*", color=style.SELECTED, ms=14, label="least"),
        axes.axhline(score[k] + error[k], color=colour, lw=1, ls="--", label="+ 1 SE"),
    ]


def _mark_interpolation(axes: Axes, sweep: Sweep) -> None:
    """Where there are as many weights as points, if the axis goes past it."""
    spec, cell = sweep.study.spec, sweep.through
    constant = 0 if spec.options.through_origin else 1  # the weights are the order plus this
    rows, order = spec.sample_size[cell.sample_size], spec.order[cell.order]
    at = {"order": rows - constant, "sample_size": order + constant}.get(sweep.name)
    if at and sweep.values[0] < at < sweep.values[-1]:
        axes.axvspan(
            *((at, axes.get_xlim()[1]) if sweep.name == "order" else (axes.get_xlim()[0], at)),
            color="#F1F1F1",
            zorder=0,
        )
        axes.axvline(at, color=style.GUIDE, lw=1.2)
        text = f"interpolation point:\nas many weights as points ({sweep.name} {at})"
        late = axes.transLimits.transform(axes.transScale.transform((at, 1)))[0] > 0.55
        axes.annotate(
            text,
            (at, 1),
            (-16 if late else 16, -2),
            ("data", "axes fraction"),
            "offset points",
            ha="right" if late else "left",
            va="top",
            size=10,
            color="#444444",
        )


def _series(axes: Axes, x: Floats, values: Floats, column: str, low: float, high: float) -> Artist:
    """A median and its quartiles. What is off the scale is an arrow at the edge, with its value."""
    name, colour, marker = style.MEASURES[column]
    inside = np.clip(values, low, high)
    if len(values) > 1:
        axes.fill_between(x, inside[1], inside[2], color=colour, alpha=0.18, lw=0)
    line = axes.plot(
        x,
        inside[0],
        color=colour,
        marker=style.marker(len(x), marker),
        label=name,
        ls="--" if name == "test" else "-",
    )[0]
    for off, arrow, offset in ((values[0] < low, "v", 9), (values[0] > high, "^", -17)):
        if off.any():
            axes.plot(
                x[off],
                inside[0, off],
                arrow,
                color=colour,
                ms=9,
                clip_on=False,
                markevery=max(1, off.sum() // 12),
            )
            k = np.flatnonzero(off)[-1]
            if name != "validation":
                text = "0" if values[0, k] == 0 else f"{values[0, k]:.0e}"
                axes.annotate(
                    text,
                    (x[k], inside[0, k]),
                    (5, offset),
                    textcoords="offset points",
                    size=10,
                    color=colour,
                )
    return line
