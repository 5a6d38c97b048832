"""Stopping a descent after k steps acts much like ridge with lambda = 1 / (step x k)."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from polyfit_cli.report.figures import style
from polyfit_cli.report.figures.scales import log_axis, positive_range
from polyfit_cli.study.figure_data import FigureData
from polyfit_cli.study.results import Study


def early_stopping(study: Study, shown: FigureData) -> Figure:
    spec, focus = study.spec, study.focus
    lambdas, names = np.array(spec.lambda_), [solver.name for solver in spec.solver]
    budgets, least = spec.budgets, int(lambdas.argmin())
    solver = spec.solver[budgets[0]]
    counts = np.array([spec.solver[v].settings.max_iter for v in budgets])
    panels: list[tuple[str, str, Any, Any]] = [
        (
            f"{solver.descent.label} at lambda {lambdas[least]:.3g}, stopped early",
            "iterations",
            counts,
            focus.where(lambda_=least, solver=budgets),
        )
    ]
    if "direct" in names and len(penalised := np.flatnonzero(lambdas)) > 1:
        step = solver.settings.step or 1 / shown.curvature
        penalised = penalised[np.argsort(-lambdas[penalised])]
        panels.append(
            (
                "ridge, solved exactly",
                f"1 / (step \xd7 lambda), with step {step:.2g}",
                1 / (step * lambdas[penalised]),
                focus.where(lambda_=penalised, solver=names.index("direct")),
            )
        )

    title = "Stopping early regularises" + (", much as ridge does" if len(panels) > 1 else "")
    figure, grid = style.canvas(
        title, style.held(study, "lambda", "solver"), columns=len(panels), top=1.45, across=0.3
    )
    columns = ["train_rmse", "test_rmse"] if study.scored_on("test") else ["train_rmse"]
    errors = [[study.grid(column)[at] for column in columns] for *_, at in panels]
    low, high = positive_range(np.hstack(errors), margin=1.15)
    for axes, (heading, x_name, x, _), series in zip(grid, panels, errors, strict=True):
        for column, values in zip(columns, series, strict=True):
            name, colour, marker = style.MEASURES[column]
            axes.plot(x, values, color=colour, marker=marker, label=name)
        if len(columns) > 1 and np.isfinite(series[-1]).any():
            best = np.nanargmin(series[-1])
            axes.plot(
                x[best],
                series[-1][best],
                "*",
                color=style.SELECTED,
                ms=14,
                label="lowest test error",
            )
        log_axis(axes, "x", *positive_range(np.concatenate([panel[2] for panel in panels])))
        log_axis(axes, "y", max(low, high / 1e4), high)
        axes.set(title=heading, xlabel=x_name, ylabel="RMS error" if axes is grid[0] else "")
        axes.tick_params(labelleft=axes is grid[0])
        axes.grid()
    style.legend_above(figure, [*grid[0].get_lines()])
    return figure
