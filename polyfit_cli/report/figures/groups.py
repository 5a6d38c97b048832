"""The curves of all the groups, and the spread of their coefficients."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.data import dates
from polyfit_cli.model import loading
from polyfit_cli.report.figures import style
from polyfit_cli.report.groups import name_of, worst_first
from polyfit_cli.report.units import columns
from polyfit_cli.study.groups import Batch
from polyfit_cli.wording import counted

CURVES, NAMED, POWERS = 1_000, 6, 6
COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")


def curves(batch: Batch) -> Figure:
    fitted = [k for k in worst_first(batch) if batch.table["status"][k] != "failed"]
    named = fitted if len(fitted) <= NAMED else fitted[:3]
    others = fitted[len(named) :: 1 + len(fitted) // CURVES]
    note = "" if named == fitted else "The worst are in colour, with their points"
    note += f"; {len(others):,} of the others are drawn" if len(fitted) >= CURVES else ""
    figure, [axes] = style.canvas(
        f"The curves of {counted(len(fitted), 'group')}", note, right=2.2, top=0.85
    )
    alpha = max(0.08, min(0.6, 8 / np.sqrt(1 + len(others)) / 4))
    lines = [np.column_stack(_curve(batch, k)) for k in others]
    axes.add_collection(LineCollection(lines, colors="#555555", alpha=alpha, linewidths=0.8))
    handles: list[Artist] = []
    for k, colour in zip(named, COLOURS, strict=False):
        _, whole, rows, _ = batch.groups[k]
        assert whole
        rows = rows[:: 1 + len(rows) // 500]
        points = _shown(
            batch, k, whole.sample.x[0][rows], whole.sample.y[0][rows], whole.labels.date_origin
        )
        axes.plot(*points, "o", color=colour, markersize=3.5)
        handles += axes.plot(
            *_curve(batch, k), color=colour, label=" " + style.label(name_of(batch, k), 18)
        )
    x_name, y_name = style.axis_labels(batch.groups.wholes[0].labels)
    axes.set(xlabel=x_name, ylabel="y" if "y" in batch.groups.names else y_name)
    if columns(batch.groups.wholes[0].labels)[0].is_logarithmic:
        axes.set_xscale("log")
    style.legend_beside(figure, axes, handles)
    return figure


def spread(batch: Batch) -> Figure:
    table = batch.table
    orders, counts = np.unique(table["order"][table["status"] != "failed"], return_counts=True)
    order = int(orders[counts.argmax()])
    powers = range(batch.spec.options.through_origin, order + 1)[:POWERS]
    across = min(3, len(powers))
    note = f"Of the {counted(int(counts.max()), 'group')} at order {order}"
    figure, panels = style.canvas(
        "The spread of the coefficients",
        note,
        -(-len(powers) // across),
        across,
        down=0.9,
        across=0.7,
        top=0.85,
    )
    for j, axes in zip(powers, panels, strict=False):
        values = table[f"c{j}"][table["order"] == order]
        values = values[np.isfinite(values)]
        is_one = not len(values) or np.ptp(values) <= 1e-12 * np.abs(values).max()
        axes.hist(values, 1 if is_one else min(40, 4 + len(values) // 8), color=COLOURS[1])
        axes.set(xlabel=f"c{j}", ylabel="" if (j - powers[0]) % across else "groups")
        axes.locator_params("x", nbins=3)
        axes.locator_params("y", integer=True)
        axes.ticklabel_format(axis="x", scilimits=(-3, 4))
    for axes in panels[len(powers) :]:
        axes.remove()
    return figure


def _curve(batch: Batch, place: int) -> tuple[Floats, Floats]:
    if batch.spec.pieces_key:
        labels = batch.groups[place].labels
        fitted = loading.one_of(batch.models, labels[0] if len(labels) == 1 else tuple(labels))
        x = np.linspace(*fitted.x_range, 400)
        return _shown(batch, place, x, fitted.curve(x), fitted.labels.date_origin)
    model = batch.models.fields(place)
    (low, high), (first, last) = model["domain"], model["x_range"]
    space, x = Space(low, high, model["intercept"] == "none"), np.linspace(first, last, 120)
    y = model["chebyshev"] @ space.matrix(x, len(model["chebyshev"]))
    return _shown(batch, place, x, y, model["date_origin"])


def _shown(
    batch: Batch, place: int, x: Floats, y: Floats, origin: str | None
) -> tuple[Floats, Floats]:
    """In the columns' own units, and with dates counted from one origin."""
    first, whole = batch.groups.wholes[0].labels, batch.groups[place].whole
    assert whole
    if origin and first.date_origin:
        x = x + dates.days_between(first.date_origin, origin)
    of_x, of_y = whole.labels.x_transform, whole.labels.y_transform
    return of_x.inverse(x) if of_x else x, of_y.inverse(y) if of_y else y
