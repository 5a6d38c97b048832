"""The fan of fits over repeats, and its error split into bias and variance."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.fits import backdrop, clipped, panel_range
from polyfit_cli.report.figures.scales import Sweep, log_axis, positive_range
from polyfit_cli.study.bias import exact_variant
from polyfit_cli.study.cell import Cell
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.results import Study

HEIGHT = 7.4
RESOLVED = 3  # standard errors of the mean curve


def bias_variance(study: Study, shown: FigureData) -> Figure:
    spec, names = study.spec, study.tuned
    note = f"{spec.repeats:,} draws; {style.held(study, *names)}"
    figure, fans = style.canvas(
        "Too stiff is biased; too flexible has variance",
        note,
        1,
        3,
        height=HEIGHT,
        top=1.65,
        bottom=4.1,
        across=0.25,
    )
    limits = panel_range(shown, shown.fans)
    # In the order of the axis beneath them, along which a larger lambda is stiffer.
    kinds = list(zip(shown.fans, ("stiffest", "best balance", "most flexible"), strict=True))
    for axes, (panel, kind) in zip(
        fans, kinds[::-1] if names == ["lambda"] else kinds, strict=True
    ):
        handles = backdrop(axes, shown, limits)
        gaps = np.full((len(panel.curves), 1), np.nan)  # one broken line draws faster than twenty
        x, y = (
            np.hstack([a, gaps]).ravel()
            for a in np.broadcast_arrays(shown.x, clipped(panel.curves, limits))
        )
        handles += axes.plot(
            x, y, color=style.FIT, lw=0.7, alpha=0.6, label=f"fits to {len(panel.curves)} draws"
        )
        axes.set_title(f"{kind}\n{study.describe(panel.cell, *names)}", size=11)
        axes.set(xlabel="x", ylabel="y")
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        axes.yaxis.set_visible(axes is fans[0])

    flexible = shown.fans[-1].cell
    layout = {
        "left": 0.1,
        "right": 0.97,
        "bottom": 0.65 / HEIGHT,
        "top": 3.1 / HEIGHT,
        "wspace": 0.25,
    }
    for axes, name in zip(
        figure.subplots(1, len(names), squeeze=False, gridspec_kw=layout)[0], names, strict=True
    ):
        _split(axes, study, name, flexible)
        if len(names) > 1:
            axes.set_title(
                f"at {study.describe(flexible, *(other for other in names if other != name))}",
                size=11,
            )
    style.legend_above(figure, [*handles, *axes.get_lines()])
    return figure


def _split(axes: Axes, study: Study, name: str, through: Cell) -> None:
    sweep = Sweep(study, name, through)
    bias, variance = sweep.cut("bias2"), sweep.cut("variance")
    total = bias + variance
    best, worst = positive_range(total)
    low, high = best / 30, worst * (worst / best) ** 0.04
    if exact_variant(study.spec) != Cell(solver=through.solver, objective=through.objective):
        # The mean curve has a variance of its own, which was taken out of bias2.
        lost = bias < (RESOLVED**2 - 1) * variance / study.spec.repeats
        bias = np.where(lost, np.nan, bias)
        if lost.any():
            text = "bias\xb2 is left out where the draws are too few to resolve it"
            axes.figure.text(0.97, 3.45 / HEIGHT, text, ha="right", size=10, color=style.GUIDE)
    for values, colour, label, dashes in (
        (bias, style.BIAS, "bias\xb2", "-"),
        (variance, style.VARIANCE, "variance", "-"),
        (total, style.SELECTED, "their sum", ":"),
    ):
        axes.plot(
            sweep.x,
            np.clip(values, low / 10, high * 10),
            dashes,
            color=colour,
            marker="o" if np.isnan(values).any() else style.marker(len(values)),
            ms=4,
            label=label,
        )
    sweep.apply(axes)
    log_axis(axes, "y", low, high)
    axes.set_ylabel("mean squared error")
    axes.grid(axis="y")
