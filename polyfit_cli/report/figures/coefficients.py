"""Weights shrinking as lambda grows."""

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.scales import Sweep, log_axis, positive_range
from polyfit_cli.study.cell import spread
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.results import Study


def coefficients(study: Study, shown: FigureData) -> Figure:
    sweep = Sweep(study, "lambda")
    sizes = np.abs(shown.weights[sweep.ascending])
    basis = study.spec.basis[study.focus.basis]
    note = f"{style.first_draw(study)}{basis} basis; {style.held(study, 'lambda')}"
    figure, (axes,) = style.canvas("A larger lambda shrinks the weights", note, right=1.6, top=0.9)
    count, lowest = sizes.shape[1], int(study.spec.intercept == "none")
    colours = mpl.colormaps["viridis"](np.linspace(0, 0.9, count))
    lines = [
        axes.plot(sweep.x, sizes[:, k], color=colours[k], lw=1.5, label=f"degree {k + lowest}")[0]
        for k in range(count)
    ]
    length = np.hypot.reduce(sizes, axis=1)
    handles: list[Artist] = [
        *axes.plot(sweep.x, length, color=style.FIT, lw=3, label="weight_norm"),
        *spread(lines, 12, None),
    ]
    if study.selected:
        handles.append(
            axes.axvline(sweep.selected, color=style.SELECTED, lw=1, ls="--", label="selected")
        )
    low, high = positive_range(length, margin=2)
    sweep.apply(axes)
    log_axis(axes, "y", max(positive_range(sizes)[0], low / 100), high)
    axes.set_ylabel("size of the weight (a dip is a change of sign)")
    axes.grid(axis="y")
    style.legend_beside(figure, axes, handles)
    return figure
