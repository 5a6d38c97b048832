"""The residuals against x, and against what normal noise would give."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.fitting.residuals import Residuals
from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.fit import mark_outliers, x_axis
from polyfit_cli.report.figures.fits import points
from polyfit_cli.report.units import columns, weights_name


def residuals(found: Residuals) -> Figure:
    used, y_err = found.used, found.used.y_err
    scaled = found.fitted.residuals if y_err is None else found.fitted.residuals / y_err
    note = (
        "A good fit leaves no pattern on the left, and normal noise follows the line on the right."
    )
    figure, (by_x, quantiles) = style.canvas("Residuals", note, columns=2, left=1.25, across=1.25)
    across, up = columns(found.model.labels)
    x_name, name = style.axis_labels(found.model.labels)[0], _name(found)
    x, shown, shown_name = across.own(used.x[0]), scaled, name
    height: Callable[[Ints], Floats] = found.scaled
    if up.transform and y_err is None:
        shown = up.own(used.y[0]) - up.own(used.y[0] - scaled)
        shown_name, height = f"error in {style.label(up.name, 32)}", found.errors
    by_x.axhline(0, color=style.FIT, lw=1.4)
    handles = [points(by_x, x, shown, scale=1.4)]
    by_x.margins(y=0.2 if len(found.dropped) else 0.05)
    by_x.set_ylim(by_x.get_ylim())  # dropped points must not stretch the axes
    by_x.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    x_axis(by_x, across, x.min(), x.max())
    handles += mark_outliers(by_x, found, height)
    by_x.set(xlabel=x_name.replace(" (days", "\n(days"), ylabel=shown_name)

    # Of many points, the ranks that are drawn crowd towards the tails, where faults show.
    ordered = np.sort(scaled)
    n = len(ordered)
    tail = np.geomspace(1, max(1, n // 2), 300).astype(int) - 1
    ranks = (
        np.arange(n) if n <= 1000 else np.unique([*tail, *(n - 1 - tail), *range(0, n, n // 400)])
    )
    expected = np.array([NormalDist().inv_cdf((k + 0.625) / (n + 0.25)) for k in ranks.tolist()])
    first, middle, third = np.quantile(ordered[:: 1 + n // 100_000], [0.25, 0.5, 0.75])
    points(quantiles, expected, ordered[ranks], scale=1.4)
    handles += quantiles.plot(
        expected,
        middle + expected * (third - first) / 1.349,
        color=style.GUIDE,
        lw=1.4,
        ls="--",
        label="normal noise",
    )
    quantiles.set(xlabel="normal quantile", ylabel=name)
    style.make_room(by_x)
    style.legend_above(figure, handles)
    return figure


def _name(found: Residuals) -> str:
    """Of the residuals as the fit weighed them."""
    y = columns(found.model.labels)[1]
    plain = f"residual in {style.label(y.fitted_name, 32)}"
    if found.used.y_err is None:
        return plain
    if weights_name(found.given):
        return f"weighted {plain}"
    if found.points.x_err is not None:
        return "residual / combined error of x and y"
    return "residual / y_err" if found.model.noise.weighted else "residual / size of the curve"
