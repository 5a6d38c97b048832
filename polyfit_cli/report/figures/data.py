"""The points alone, before any fit."""

from matplotlib.figure import Figure

from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.fits import backdrop, panel_range, points
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.results import Study


def data(study: Study, shown: FigureData) -> Figure:
    dataset = study.dataset or study.first[study.focus.points].dataset
    x, y = dataset.sample.x[0], dataset.sample.y[0]
    note = f"{len(x):,} points"
    if not study.dataset:
        note = f"{style.first_draw(study)}{study.describe(study.focus, 'sample_size', 'sigma')}"
    figure, (axes,) = style.canvas("The data", note, left=1.2)
    handles = [points(axes, x, y, scale=1.8)]
    if not study.dataset:
        handles += backdrop(axes, shown, panel_range(shown, shown.panels))
    for name, held in dataset.holdouts.items():
        label, colour, marker = style.MEASURES[f"{name}_rmse"]
        handles.append(points(axes, held.x[0], held.y[0], scale=1.4))
        handles[-1].set(color=colour, marker=marker, label=label, zorder=1)
    x_name, y_name = style.names(study)
    axes.set(xlabel=x_name, ylabel=y_name)
    style.legend_above(figure, handles)
    style.make_room(axes)
    return figure
