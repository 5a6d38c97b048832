"""How each iterative solver approaches the optimum: its gap, and its loss."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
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
PANELS, PATHS = 4, 16

Panel = tuple[str, str, dict[Solver, History]]  # its title, what x is, and its lines


def convergence(study: Study, shown: FigureData) -> Figure:
    panels = _panels(study, shown)
    if len(panels) == 1:
        panels.append((panels[0][0], "seconds", panels[0][2]))
    figure, grid = _canvas(study, "Distance from the optimum", panels)
    gaps = np.concatenate([path.gap for *_, paths in panels for path in paths.values()])
    top = 3 * min(HIGHEST, max(1, positive_range(gaps, margin=1)[1]))
    handles: dict[str, Artist] = {}
    for axes, (_, across, paths) in zip(grid, panels, strict=True):
        for k, (solver, path) in enumerate(paths.items()):
            look = style.solver_line(solver, list(paths)[:k])
            start = 1 if len(path.gap) > 1 else 0  # a log axis has no iteration 0
            # A run that leaves the top of the scale ends there.
            stop = start + int(np.append(~(path.gap[start:] <= HIGHEST), True).argmax()) + 1
            x, gap = getattr(path, across)[start:stop], np.clip(path.gap[start:stop], LOWEST, top)
            handles[look["label"]] = axes.plot(x, gap, **look)[0]
            end = "X" if has_diverged(path) else "o"
            axes.plot(x[-1], gap[-1], end, color=look["color"], ms=8, clip_on=False)
            if across == "iteration" and np.isfinite(path.bound).any() and not has_diverged(path):
                axes.plot(path.iteration[1:], path.bound[1:], color=look["color"], lw=5, alpha=0.2)
        log_axis(axes, "y", LOWEST / 3, top)
        goal = axes.axhline(OPTIMAL_GAP, color=style.GUIDE, lw=1, label="optimal below here")
    grid[0].set_ylabel("gap: share of the excess loss that remains")
    every = [path for *_, paths in panels for path in paths.values()]
    keys = [goal, Line2D([], [], marker="o", ms=8, ls="", color=style.GUIDE, label="stopped")]
    if any(map(has_diverged, every)):
        keys.append(Line2D([], [], marker="X", ms=8, ls="", color=style.GUIDE, label="diverged"))
    if any(np.isfinite(path.bound).any() for path in every):
        keys.append(Line2D([], [], color=style.GUIDE, lw=5, alpha=0.3, label="theory's bound"))
    style.legend_beside(figure, grid[-1], [*handles.values(), *keys])
    return figure


def loss(study: Study, shown: FigureData) -> Figure:
    panels = _panels(study, shown)
    figure, grid = _canvas(study, "Loss by iteration", panels)
    least = [next(iter(own.values())).least_loss for *_, own in panels]
    paths = [path for *_, own in panels for path in own.values()]
    low = positive_range([*least, *(path.loss.min() for path in paths)], margin=1.3)[0]
    high = 2 * positive_range([path.loss[0] for path in paths], margin=1)[1]
    handles: dict[str, Artist] = {}
    for axes, (*_, own), best in zip(grid, panels, least, strict=True):
        for k, (solver, path) in enumerate(own.items()):
            look = style.solver_line(solver, list(own)[:k])
            # The start is drawn at half an iteration, as a log axis has no 0.
            x = np.maximum(path.iteration, 0.5)
            handles[look["label"]] = axes.plot(x, np.minimum(path.loss, 1e3 * high), **look)[0]
            if not has_diverged(path):
                axes.plot(x[-1], path.loss[-1], "o", color=look["color"], ms=7)
        optimum = axes.axhline(best, color=style.GUIDE, lw=1, label="least loss")
        log_axis(axes, "x", 0.45, axes.get_xlim()[1], zero=0.5, ticks=7 if len(panels) < 3 else 3)
        log_axis(axes, "y", max(low, high / 1e12), high)
    grid[0].set_ylabel("loss, E(w)")
    style.legend_beside(figure, grid[-1], [*handles.values(), optimum])
    return figure


def has_diverged(path: History) -> bool:
    return not path.gap[-1] <= max(1, path.gap[0])


def _panels(study: Study, shown: FigureData) -> list[Panel]:
    names = [name for name in ("objective", "basis") if name in study.varying]
    return [
        (study.describe(cell, *names), "iteration", longest_paths(study, paths))
        for cell, paths in list(shown.histories.items())[:PANELS]
    ]


def _canvas(study: Study, title: str, panels: list[Panel]) -> tuple[Figure, list[Axes]]:
    """Panels that share their vertical scale, and their horizontal one if it is the same thing."""
    note = style.first_draw(study) + style.held(study, "solver", "basis", "objective")
    note += left_out(study, panels[0][2])
    top = 1.15 if panels[0][0] else 0.9
    figure, grid = style.canvas(title, note, columns=len(panels), right=2.4, across=0.3, top=top)
    for axes, (heading, across, _) in zip(grid, panels, strict=True):
        values = [
            getattr(path, across) for _, x, own in panels if x == across for path in own.values()
        ]
        log_axis(
            axes,
            "x",
            *positive_range(np.concatenate(values), 1.5),
            ticks=7 if len(panels) < 3 else 3,
        )
        axes.set(xlabel=across, title=heading)
        axes.tick_params(labelsize=10, labelleft=axes is grid[0])
        axes.grid()
    return figure, grid


def longest_paths(study: Study, paths: dict[int, History]) -> dict[Solver, History]:
    """The longest path of each descent: a list of max_iter values is one line."""
    members = descents(study.spec.solver)
    longest = {descent: paths[at[-1]] for descent, at in members.items() if at[-1] in paths}
    return {solver: longest[solver] for solver in spread(list(longest), PATHS, None)}


def left_out(study: Study, drawn: dict[Solver, History]) -> str:
    """The end of a note, where there are more descents than a figure holds."""
    count = sum(solver.iterative for solver in descents(study.spec.solver))
    return f"; {PATHS} of {count:,} solvers" if count > len(drawn) == PATHS else ""
