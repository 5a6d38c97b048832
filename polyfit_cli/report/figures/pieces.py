"""A curve in pieces: its joins, its errors, and what each further coefficient buys."""

from itertools import cycle

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.fitting.pieces.fit import PiecesFit
from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.fit import fit as of_curve
from polyfit_cli.report.figures.fit import mark_joins, x_axis
from polyfit_cli.report.figures.fits import points
from polyfit_cli.report.units import columns

STRETCHES = 1_500
ERROR = "#0072B2"


def fit(found: PiecesFit) -> Figure:
    return of_curve(found.model, found.checked, found.points)


def residuals(found: PiecesFit) -> Figure:
    model, tolerance = found.model, found.request.tolerance
    note = f"{found.description}; largest error {found.amount(found.row['max_error'])}"
    figure, [axes] = style.canvas("The error at each point", note, left=1.3)
    at, across = _outline(found.errors), columns(model.labels)[0]
    x, errors = across.own(found.points.x[0, at]), _unit(found) * found.errors[at]
    axes.axhline(0, color=style.GUIDE, lw=0.8)
    handles: list[Artist] = []
    if tolerance:
        handles += axes.plot(
            x, errors, color=ERROR, lw=1.1, marker=style.marker(len(x)), label="error"
        )
        _limit(axes, found, -tolerance.size)
        handles.append(_limit(axes, found, tolerance.size))
    else:
        handles.append(points(axes, x, errors, scale=1.4))
    x_axis(axes, across, x.min(), x.max())
    handles += mark_joins(axes, model)
    axes.margins(y=0.1)
    axes.set(xlabel=style.axis_labels(model.labels)[0], ylabel=_error_name(found))
    style.legend_above(figure, handles)
    return figure


def error_by_coefficients(found: PiecesFit) -> Figure:
    title = "The largest error against the number of coefficients"
    figure, [axes] = style.canvas(
        title, f"Selected {found.description}", left=1.3, right=2.2, top=0.85
    )
    families: dict[str, list[tuple[int, float]]] = {}
    for row in sorted(found.rows, key=lambda row: (row["pieces"] > 1, row["order"], row["pieces"])):
        single = row["pieces"] == 1 and found.request.is_minimax
        name = "one polynomial" if single else f"pieces of order {row['order']}"
        families.setdefault(name, []).append((row["coefficients"], _unit(found) * row["max_error"]))
    handles: list[Artist] = []
    for (name, pairs), colour in zip(families.items(), cycle(style.SOLVER_COLOURS)):
        handles += axes.plot(*np.array(pairs).T, "o-", color=colour, lw=1.4, label=name)
    chosen = found.row["coefficients"], _unit(found) * found.row["max_error"]
    handles += axes.plot(
        *chosen, "o", mfc="none", mec=style.SELECTED, ms=14, mew=1.6, label="selected"
    )
    if found.request.tolerance:
        handles.append(_limit(axes, found, found.request.tolerance.size))
    if chosen[1] > 0:
        axes.set_yscale("log")
        style.logarithmic(axes.yaxis, *axes.get_ylim())
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="coefficients", ylabel=f"largest {_error_name(found)}")
    axes.grid(axis="y")
    style.legend_beside(figure, axes, handles)
    return figure


def _unit(found: PiecesFit) -> float:
    return 100.0 if found.request.tolerance and found.request.tolerance.relative else 1.0


def _error_name(found: PiecesFit) -> str:
    return f"error in {style.label(found.model.labels.y, 32)}{' (%)' if _unit(found) > 1 else ''}"


def _limit(axes: Axes, found: PiecesFit, size: float) -> Artist:
    label = f"tolerance, {found.amount(abs(size))}"
    return axes.axhline(_unit(found) * size, color=style.FIT, ls="--", lw=1.4, label=label)


def _outline(errors: Floats) -> Ints:
    """Of many points, the highest and the lowest in each short stretch, so no peak is lost."""
    if len(errors) <= 2 * STRETCHES:
        return np.arange(len(errors))
    stretches = np.array_split(np.arange(len(errors)), STRETCHES)
    return np.unique([some[[errors[some].argmin(), errors[some].argmax()]] for some in stretches])
