"""Each solver's path over the contours of a loss of two weights."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.convergence import has_diverged, left_out, longest_paths
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.results import Study
from polyfit_cli.wording import counted


def paths(study: Study, shown: FigureData) -> Figure:
    land = shown.landscape
    assert land is not None
    descents = longest_paths(study, land.histories)
    columns = min(len(descents), 2 if len(descents) == 4 else 3 if len(descents) < 10 else 4)
    rows = math.ceil(len(descents) / columns)
    note = f"Contours of the loss; order {land.order}, {style.held(study, 'solver', 'order')}"
    figure, grid = style.canvas(
        "The way down",
        note + left_out(study, descents),
        rows,
        columns,
        height=max(style.HEIGHT, 1.5 + 2.9 * rows),
        top=1.55,
        across=0.3,
        down=0.65,
    )

    # Both weights share one scale, so that a right angle looks like one.
    ends = np.array([land.best, *(path.weights[0] for path in descents.values())])
    middle = (ends.min(axis=0) + ends.max(axis=0)) / 2
    box, reach = grid[0].get_position(), float(np.ptp(ends, axis=0).max()) * 0.64 or 1.0
    aspect = box.width * style.WIDTH / (box.height * figure.get_figheight())
    half = reach * np.array([max(aspect, 1), max(1 / aspect, 1)])
    low, high = middle - half, middle + half
    w = np.stack(np.meshgrid(*np.linspace(low, high, 120).T), axis=-1)
    away, bend = (w - land.best) / reach, land.hessian / np.abs(land.hessian).max()
    height = np.sqrt(np.abs(np.vecdot(away, away @ bend)))
    for k, (axes, (solver, path)) in enumerate(zip(grid, descents.items(), strict=False)):
        look = {**style.solver_line(solver, []), "linestyle": "-", "lw": 1.4}
        axes.contour(
            *w.transpose(2, 0, 1),
            height,
            height.max() * np.geomspace(0.02, 0.9, 10),
            colors="#BBBBBB",
            linewidths=0.7,
        )
        axes.plot(
            *np.clip(path.weights, low - 20 * half, high + 20 * half).T, marker="o", ms=3, **look
        )
        start = axes.plot(*path.weights[0], "s", color=style.POINTS, ms=7, label="start")
        best = axes.plot(*land.best, "*", color=style.TRUTH, mec="white", ms=15, label="optimum")
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        steps = "diverged" if has_diverged(path) else counted(int(path.iteration[-1]), "step")
        axes.set_title(f"{look['label']}: {steps}", size=11)
        for axis, edge, name in (
            (axes.xaxis, k + columns >= len(descents), "first"),
            (axes.yaxis, k % columns == 0, "second"),
        ):
            axis.set_major_locator(MaxNLocator(4))
            axis.set_label_text(f"{name} weight")
            axis.set_visible(edge)
    for axes in grid[len(descents) :]:
        axes.remove()
    style.legend_above(figure, [*start, *best])
    return figure
