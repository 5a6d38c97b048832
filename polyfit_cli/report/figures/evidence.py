"""How probable each order or lambda makes the data."""

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.scales import Sweep
from polyfit_cli.study.cell import spread
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.results import Study

DEPTH = 12  # e^-12 of the best is out of the running


def evidence(study: Study, shown: FigureData) -> Figure:
    spec, name = study.spec, "order" if "order" in study.varying else "lambda"
    note = (
        f"It rewards a good fit and charges for flexibility; "
        f"{style.held(study, name, 'sample_size')}"
    )
    figure, (axes,) = style.canvas(f"Evidence by {name}", note)
    sizes = spread(np.argsort(spec.sample_size).tolist(), 5, study.focus.sample_size)
    handles: list[Artist] = []
    for n, colour in zip(
        sizes, mpl.colormaps["viridis"](np.linspace(0, 0.85, len(sizes)))[::-1], strict=True
    ):
        sweep = Sweep(study, name, study.focus._replace(sample_size=n))
        values = sweep.cut("log_evidence")
        values = values - np.fmax.reduce(values)
        handles += axes.plot(
            sweep.x,
            values,
            color=colour,
            marker=style.marker(len(values)),
            label=f"{spec.sample_size[n]:,} points",
        )
        best = axes.plot(
            sweep.x[values == 0][:1],
            values[values == 0][:1],
            "*",
            color=style.SELECTED,
            ms=13,
            label="highest",
        )
    axes.set(
        ylim=(max(axes.get_ylim()[0], -DEPTH), None), ylabel="log evidence, less that of the best"
    )
    axes.set_ylim(top=-axes.get_ylim()[0] / 15)
    sweep.apply(axes)
    axes.grid(axis="y")
    style.legend_above(figure, [*handles, *best])
    return figure
