"""The selection score over order and lambda."""

import numpy as np
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.scales import Sweep, log_label, positive_range
from polyfit_cli.study.cell import spread
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.results import Study


def heatmap(study: Study, shown: FigureData) -> Figure:
    spec, focus, rule = study.spec, study.focus, study.spec.options.criterion
    orders, lambdas = Sweep(study, "order"), Sweep(study, "lambda")
    score = study.grid(spec.score)[
        focus.where(order=orders.ascending[:, None], lambda_=lambdas.ascending)
    ]
    draws = f"Median of {spec.repeats:,} draws; " if spec.repeats > 1 else ""
    figure, (axes,) = style.canvas(
        f"{spec.score} by order and lambda",
        draws + style.held(study, "order", "lambda"),
        right=1.7,
    )

    # The colours are spent near the best score, where the choice is made.
    is_error, finite = rule.is_error, score[np.isfinite(score)]
    rising = rule.higher_is_better
    if is_error:
        low, high = positive_range(score, margin=1.001)
        norm: Normalize = LogNorm(low, min(high, 30 * low))
    else:
        low, high = (
            np.quantile(finite, [0.25, 1] if rising else [0, 0.75]) if finite.size else (0.0, 1.0)
        )
        norm = Normalize(low, high)
    image = axes.imshow(
        score,
        origin="lower",
        aspect="auto",
        cmap="viridis" if rising else "viridis_r",
        norm=norm,
        interpolation="nearest",
    )
    box = axes.get_position()
    bar = figure.colorbar(
        image,
        cax=figure.add_axes((box.x1 + 0.02, box.y0, 0.02, box.height)),
        extend="min" if rising else "max",
        label=f"{spec.score} (bright is better)",
    )
    if is_error:
        ticks = np.geomspace(low, min(high, 30 * low), 5)
        bar.set_ticks(ticks.tolist(), labels=[f"{tick:.3g}" for tick in ticks])
        bar.ax.yaxis.set_minor_locator(NullLocator())

    for axis, sweep, most in ((axes.xaxis, lambdas, 8), (axes.yaxis, orders, 16)):
        marked = spread(list(range(len(sweep.values))), most, None)
        axis.set_ticks(
            marked,
            [
                log_label(float(f"{sweep.values[k]:.{2 if sweep is lambdas else 3}g}"))
                for k in marked
            ],
        )
        axis.set_label_text(sweep.name)
    if study.selected:
        at = (
            lambdas.ascending.tolist().index(focus.lambda_),
            orders.ascending.tolist().index(focus.order),
        )
        star = axes.plot(
            *at, "*", color=style.SELECTED, mec="white", ms=17, label=style.selected_label(study)
        )
        style.legend_above(figure, [*star])
    return figure
