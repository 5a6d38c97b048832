"""Weights shrinking as lambda grows."""

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from polyfit_cli.core.arrays import Floats
from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.scales import Sweep, log_axis, positive_range
from polyfit_cli.study.cell import spread
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.results import Study

FEWEST_FOR_A_PATH = 4  # lambdas; a line between fewer would show a path that is not there


def coefficients(study: Study, shown: FigureData) -> Figure:
    spec, sweep = study.spec, Sweep(study, "lambda")
    note = f"{style.first_draw(study)}{spec.basis[study.focus.basis]} basis; "
    note += style.held(study, "lambda", "objective")
    title, several = "A larger lambda shrinks the weights", len(spec.objective) > 1
    if "lasso" in spec.objective:
        title = "The lasso sets weights to exactly 0" + (
            "; ridge only shrinks them" if several else ""
        )
    figure, grid = style.canvas(
        title,
        note,
        columns=len(shown.weights),
        right=1.7,
        top=1.15 if several else 0.9,
        across=0.25,
    )
    weights = np.array(shown.weights)[:, sweep.ascending]
    low, high = positive_range(np.hypot.reduce(weights, axis=-1), margin=2)
    limits = max(positive_range(np.abs(weights))[0], low / 100), high
    if "lasso" in spec.objective and len(sweep.x) >= FEWEST_FOR_A_PATH:
        reach = 1.1 * positive_range(np.abs(weights), margin=1)[1]
        limits = -reach, reach
    for axes, name, own in zip(grid, spec.objective, weights, strict=True):
        if len(sweep.x) < FEWEST_FOR_A_PATH:
            handles = _by_degree(axes, sweep, own, limits)
        else:
            handles = _paths(axes, sweep, own, limits)
        if several:
            axes.set_title("ridge" if name == "least-squares" else name)
        if axes is not grid[0]:
            axes.set_ylabel("")
            axes.tick_params(labelleft=False)
        axes.grid(axis="y")
    style.legend_beside(figure, grid[-1], handles)
    return figure


def _paths(axes: Axes, sweep: Sweep, weights: Floats, limits: tuple[float, float]) -> list[Artist]:
    study, count = sweep.study, weights.shape[1]
    lowest, sparse = int(study.spec.options.through_origin), "lasso" in study.spec.objective
    colours = mpl.colormaps["viridis"](np.linspace(0, 0.9, count))
    heights = weights if sparse else np.abs(weights)  # a log axis cannot show 0
    lines = [
        axes.plot(sweep.x, heights[:, k], color=colours[k], lw=1.5, label=f"degree {k + lowest}")[0]
        for k in range(count)
    ]
    handles: list[Artist] = [*spread(lines, 12, None)]
    sweep.apply(axes)
    if sparse:
        gone = np.logical_and.accumulate(weights[::-1] == 0)[::-1]  # for every larger lambda too
        for k in np.flatnonzero(gone[-1] & ~gone[0]).tolist():
            axes.plot(
                sweep.x[gone[:, k].argmax()], 0, "o", color=colours[k], ms=8, mec="white", zorder=3
            )
        handles += axes.plot([], [], "o", color=style.GUIDE, ms=8, label="0 from here on")
        axes.set(ylabel="weight", ylim=limits)
    else:
        length = np.hypot.reduce(weights, axis=1)
        handles[:0] = axes.plot(sweep.x, np.abs(length), color=style.FIT, lw=3, label="weight_norm")
        log_axis(axes, "y", *limits)
        axes.set_ylabel("size of the weight (a dip is a change of sign)")
    if study.selected and len(study.spec.objective) == 1:
        label = "selected"
        handles.append(
            axes.axvline(sweep.selected, color=style.SELECTED, lw=1, ls="--", label=label)
        )
    return handles


def _by_degree(
    axes: Axes, sweep: Sweep, weights: Floats, limits: tuple[float, float]
) -> list[Artist]:
    degrees = np.arange(weights.shape[1]) + int(sweep.study.spec.options.through_origin)
    looks = zip(
        sweep.values, weights, "osD", (style.BIAS, style.VARIANCE, style.OUTLIER), strict=False
    )
    handles = [
        axes.plot(degrees, np.abs(own), marker, color=colour, ms=7, label=f"lambda {value:.3g}")[0]
        for value, own, marker, colour in looks
    ]
    log_axis(axes, "y", *limits)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="degree", ylabel="size of the weight")
    return [*handles]
