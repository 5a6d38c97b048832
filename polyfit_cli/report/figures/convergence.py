"""How far each iterative solver is from the optimum, by iteration and by time."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from polyfit_cli.core.fits import History
from polyfit_cli.core.solvers.solver import Solver, descents
from polyfit_cli.core.status import OPTIMAL_GAP
from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.scales import log_axis, positive_range
from polyfit_cli.study.cell import spread
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.results import Study

LOWEST, HIGHEST = 1e-14, 1e4


def convergence(study: Study, shown: FigureData) -> Figure:
    note = style.first_draw(study) + style.held(study, "solver")
    figure, (by_step, by_time) = style.canvas(
        "Distance from the optimum", note, columns=2, right=2.4, across=0.3, top=0.9
    )
    paths = longest_paths(study, shown.histories)
    handles: list[Artist] = []
    for k, (solver, path) in enumerate(paths.items()):
        look = style.solver_line(solver, list(paths)[:k])
        start = int(len(path.gap) > 1)
        gap = np.clip(path.gap[start:], LOWEST, HIGHEST)
        for axes, x in ((by_step, path.iteration), (by_time, path.seconds)):
            (line,) = axes.plot(x[start:], gap, **look)
            axes.plot(x[-1], gap[-1], "X" if path.gap[-1] > 1 else "o", color=look["color"], ms=8)
        handles.append(line)
    top = min(
        HIGHEST, positive_range(np.concatenate([path.gap for path in paths.values()]), margin=1)[1]
    )
    for axes, name in ((by_step, "iteration"), (by_time, "seconds")):
        log_axis(
            axes,
            "x",
            *positive_range(np.concatenate([getattr(p, name) for p in paths.values()]), 1.5),
        )
        log_axis(axes, "y", LOWEST / 3, max(top, 1) * 3)
        goal = axes.axhline(OPTIMAL_GAP, color=style.GUIDE, lw=1, label="optimal below here")
        axes.set_xlabel(name)
        axes.tick_params(labelsize=10)
        axes.grid()
    by_step.set_ylabel("gap: share of the excess loss that remains")
    by_time.tick_params(labelleft=False)
    handles += [goal, Line2D([], [], marker="o", ms=8, ls="", color=style.GUIDE, label="stopped")]
    if any(path.gap[-1] > 1 for path in paths.values()):
        handles.append(Line2D([], [], marker="X", ms=8, ls="", color=style.GUIDE, label="diverged"))
    style.legend_beside(figure, by_time, handles)
    return figure


def longest_paths(study: Study, paths: dict[int, History], most: int = 12) -> dict[Solver, History]:
    """The longest path of each descent: a list of max_iter values is one line."""
    members = descents(study.spec.solver)
    longest = {descent: paths[at[-1]] for descent, at in members.items() if at[-1] in paths}
    return {solver: longest[solver] for solver in spread(list(longest), most, None)}
