"""How often each order or lambda won."""

import numpy as np
from matplotlib.figure import Figure

from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.scales import Sweep
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.results import Study


def selected(study: Study, shown: FigureData) -> Figure:
    spec, names, winners = study.spec, study.tuned, study.winners(study.focus)
    note = f"{spec.repeats:,} draws, each selected by {spec.score}; {style.held(study, *names)}"
    figure, grid = style.canvas(
        f"The best {' and '.join(names)}, from draw to draw", note, columns=len(names), top=0.9
    )
    for axes, name in zip(grid, names, strict=True):
        sweep = Sweep(study, name)
        share = (
            100 * np.bincount(winners[name], minlength=len(sweep.x))[sweep.ascending] / spec.repeats
        )
        if sweep.logarithmic:
            ratio = min(
                (sweep.x[1:] / sweep.x[:-1]).min() ** 0.42, (sweep.x[-1] / sweep.x[0]) ** 0.025
            )
            left, right = sweep.x / ratio, sweep.x * ratio
        else:
            left, right = (sweep.x + side * 0.42 * np.diff(sweep.x).min() for side in (-1, 1))
        won = share > 0
        axes.bar(
            left[won],
            share[won],
            (right - left)[won],
            align="edge",
            color=style.MEASURES["validation_rmse"][1],
        )
        axes.set(
            xlim=(2 * left[0] - sweep.x[0], 2 * right[-1] - sweep.x[-1]),
            ylabel="share of draws won (%)",
        )
        sweep.apply(axes)
        axes.grid(axis="y")
    return figure
