"""Panels of the points, the true curve and the fit."""

import math

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from polyfit_cli.core.arrays import Floats
from polyfit_cli.report.figures import style
from polyfit_cli.study.figure_data import FigureData, Panel, alike_solvers
from polyfit_cli.study.results import Study

MOST_POINTS = 5_000


def fits(study: Study, shown: FigureData) -> Figure:
    panels, varying = shown.panels, study.varying
    columns = _columns(study, panels)
    rows = math.ceil(len(panels) / columns)
    titles = [_title(study, panel, 92 // columns) for panel in panels]
    lines = max(title.count("\n") + 1 for title in titles)
    down = 0.22 + 0.19 * lines
    title = f"Fits by {' and '.join(varying)}" if 0 < len(varying) < 4 else "The fit"
    note = style.first_draw(study) + style.held(study, *varying)
    if any(panel.widened for panel in panels):
        note += "; bands are widened where the scatter exceeds sigma"
    height = max(style.HEIGHT, 1.6 + rows * (1.45 + down))
    figure, grid = style.canvas(
        title, note, rows, columns, height=height, top=1.0 + down, across=0.22, down=down
    )

    limits = panel_range(shown, panels)
    handles: dict[str, Artist] = {}
    for index, (axes, panel) in enumerate(zip(grid, panels, strict=False)):
        drawn = [*backdrop(axes, shown, limits), points(axes, panel.x, panel.y)]
        curve = clipped(panel.curves[0], limits)
        drawn += axes.plot(shown.x, curve, color=style.FIT, label="fit")
        if panel.band is not None:
            low, high = (clipped(panel.curves[0] + sign * panel.band, limits) for sign in (-1, 1))
            drawn.append(
                axes.fill_between(
                    shown.x,
                    low,
                    high,
                    color=style.FIT,
                    alpha=0.17,
                    lw=0,
                    label="95% predictive band",
                )
            )
        chosen = panel.cell == study.marked and bool(study.tuned)
        axes.set_title(
            titles[index],
            size=10.5 if columns > 2 else 12,
            weight="bold" if chosen else None,
            pad=4,
        )
        if chosen:
            axes.set_facecolor(style.HIGHLIGHT)
            drawn.append(Patch(facecolor=style.HIGHLIGHT, edgecolor=style.GUIDE, label="selected"))
        handles.update({str(artist.get_label()): artist for artist in drawn})
        _ticks(
            axes, bottom=index + columns >= len(panels), left=index % columns == 0, many=columns > 2
        )
    if len(panels) == 1:
        style.make_room(grid[0])
    for axes in grid[len(panels) :]:
        axes.remove()
    x_name, y_name = style.names(study)
    figure.text(0.535, 0.13 / height, x_name, ha="center")
    figure.text(0.012, (0.7 + (height - 1.7 - down) / 2) / height, y_name, rotation=90, va="center")
    style.legend_above(figure, list(handles.values()))
    return figure


def panel_range(shown: FigureData, panels: list[Panel]) -> tuple[float, float]:
    seen = [panel.y for panel in panels]
    if shown.truth is not None:
        seen.append(np.append(shown.truth[np.isfinite(shown.truth)], panels[0].y[0]))
    return y_range(*seen)


def y_range(*seen: Floats) -> tuple[float, float]:
    """The range of the data, which a wild fit must not stretch."""
    low, high = min(float(y.min()) for y in seen), max(float(y.max()) for y in seen)
    margin = 0.25 * (high - low) or 0.1 * abs(high) or 1.0
    return low - margin, high + margin


def clipped(curves: Floats, limits: tuple[float, float]) -> Floats:
    """Keep what lies far outside the panel to a size that the renderer can handle."""
    low, high = limits
    return np.clip(curves, low - 20 * (high - low), high + 20 * (high - low))


def frame(axes: Axes, x: Floats, limits: tuple[float, float]) -> None:
    margin = 0.04 * (x[-1] - x[0]) or 1.0
    axes.set(xlim=(x[0] - margin, x[-1] + margin), ylim=limits)


def backdrop(axes: Axes, shown: FigureData, limits: tuple[float, float]) -> list[Artist]:
    frame(axes, shown.x, limits)
    if shown.truth is None:
        return []
    return [
        *axes.plot(
            shown.x,
            shown.truth,
            "--",
            color=style.TRUTH,
            lw=1.6,
            zorder=2.2,
            label="true curve",
        )
    ]


def points(axes: Axes, x: Floats, y: Floats, scale: float = 1.0) -> Artist:
    """All the points, or a fixed random share of many with the highest and lowest among them."""
    label = "points"
    if len(x) > MOST_POINTS:
        label += f" ({MOST_POINTS:,} of {len(x):,})"
        shown = np.random.default_rng(0).choice(len(x), MOST_POINTS, replace=False)
        shown[:2] = y.argmin(), y.argmax()
        x, y = x[shown], y[shown]
    size, few = float(np.clip(22 * scale / len(x) ** 0.45, 1.6 * scale, 5)), len(x) <= 200
    return axes.plot(
        x,
        y,
        "o",
        color=style.POINTS,
        ms=size,
        mew=0,
        alpha=1 if few else 0.5,
        zorder=3 if few else 1.5,
        label=label,
    )[0]


def _columns(study: Study, panels: list[Panel]) -> int:
    """With two axes varying, each row of panels holds one value of the first."""
    if len(study.varying) > 1:
        last = len({panel.cell.on(study.varying[-1]) for panel in panels})
        if 1 < last <= 6 and len(panels) <= 4 * last:
            return last
    return {4: 2, 5: 3, 6: 3, 9: 3, 10: 5}.get(len(panels), min(4, len(panels)))


def _title(study: Study, panel: Panel, width: int) -> str:
    parts = [study.describe(panel.cell, name).removeprefix("solver ") for name in study.varying]
    alike = alike_solvers(study)
    if len(alike) > 1 and panel.cell.solver == alike[0]:
        parts[study.varying.index("solver")] = f"{len(alike)} optimal solvers"
    text = ", ".join(parts)
    if len(text) > width:
        text = "\n".join(style.folded(part, width) for part in parts)
    return text if panel.status == "optimal" else f"{text}\n[{panel.status}]".strip()


def _ticks(axes: Axes, *, bottom: bool, left: bool, many: bool) -> None:
    for axis, shown in ((axes.xaxis, bottom), (axes.yaxis, left)):
        if shown:
            axis.set_major_locator(MaxNLocator(3 if many else 5, steps=[1, 2, 5, 10]))
            axis.set_tick_params(labelsize=10)
        else:
            axis.set_visible(False)
