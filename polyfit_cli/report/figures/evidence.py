"""How probable each order or lambda makes the data."""

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.scales import Sweep
from polyfit_cli.results.gallery import Gallery
from polyfit_cli.results.results import Results, spread

DEPTH = 12  # e^-12 of the best is out of the running


def evidence(results: Results, gallery: Gallery) -> Figure:
    spec, name = results.spec, "order" if "order" in results.varying else "lambda"
    note = (
        f"It rewards a good fit and charges for flexibility; "
        f"{style.held(results, name, 'sample_size')}"
    )
    figure, (axes,) = style.canvas(f"Evidence by {name}", note)
    sizes = spread(np.argsort(spec.sample_size).tolist(), 5, results.focus[0])
    handles: list[Artist] = []
    for n, colour in zip(
        sizes, mpl.colormaps["viridis"](np.linspace(0, 0.85, len(sizes)))[::-1], strict=True
    ):
        sweep = Sweep(results, name, (n, *results.focus[1:]))
        values = sweep.cut("log_evidence")
        values = values - np.fmax.reduce(values)
        handles += axes.plot(
            sweep.x,
            values,
            color=colour,
            marker="o" * (len(values) <= 25),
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
