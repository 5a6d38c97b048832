"""Least squares with `x_err` or `monotone`: what each finds, and what it cannot be joined with."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.design import Design
from polyfit_cli.core.fits import Fits, Solved
from polyfit_cli.core.status import Status
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.objectives.objective import Objective
from polyfit_cli.fitting.options import Options
lazy from polyfit_cli.core.monotone import best_monotone
lazy from polyfit_cli.core.orthogonal import by_size


def departure(dataset: Dataset, options: Options) -> str:
    """The key that takes this fit away from plain least squares, if one does."""
    if dataset.sample.x_err is not None:
        return "x_err"
    return "monotone" if options.monotone else ""


def optimum_of(objective: Objective, key: str) -> Callable[[Design], Fits]:
    return {"x_err": _with_x_err, "monotone": _monotone}.get(key, objective.optimum)


def with_both_errors(dataset: Dataset) -> Dataset:
    """Beside an x_err, a stated sigma is every point's y_err."""
    sample = dataset.sample
    if sample.x_err is None or dataset.sigma is None:
        return dataset
    if dataset.sigma == 1 and sample.y_err is not None:
        return dataset
    y_err = dataset.sigma * (np.ones(sample.rows) if sample.y_err is None else sample.y_err)
    return replace(dataset, sample=replace(sample, y_err=y_err), sigma=1.0)


def check(dataset: Dataset, options: Options) -> None:
    if not (key := departure(dataset, options)):
        return
    for name in options.objective:
        if name != "least-squares":
            raise KeyFault(key, f"is for least squares, not the objective `{name}`. Remove one.")
    if any(options.lambda_):
        raise KeyFault(key, "is solved without a penalty, so `lambda` must be 0.")
    for solver in options.solver:
        if not solver.direct:
            problem = f"the solver `{solver.name}` minimises plain least squares, and would miss it"
            raise KeyFault(key, f"{problem}. Use the solver `direct`.")
    if options.criterion.closed_form:
        problem = f"`{options.select}` is a formula of plain least squares and ridge"
        raise KeyFault("select", f"{problem}, which does not hold with `{key}`. Use `auto`.")
    if key == "x_err":
        _check_x_err(dataset, options)


def _check_x_err(dataset: Dataset, options: Options) -> None:
    if dataset.sigma == 0 or (dataset.sample.y_err is None and dataset.sigma is None):
        problem = "is weighed against the error in y. Give `y_err`, or a `sigma` above 0."
        raise KeyFault("x_err", problem)
    if options.monotone:
        raise KeyFault("monotone", "takes every x as exact, so it cannot use `x_err`. Remove one.")
    if options.outliers == "drop":
        problem = "`drop` takes every x as exact, so it cannot use `x_err`"
        raise KeyFault("outliers", f"{problem}. Outliers are still named: leave those rows out.")
    if options.select == "kfold":
        problem = "`kfold` takes each held-out x as exact, so it cannot use `x_err`. Use `auto`."
        raise KeyFault("select", problem)


def _monotone(design: Design) -> Solved:
    curves, rss, optimal = _empty(design)
    for draw, row in np.ndindex(design.shape[:2]):
        size = min(int(design.sizes[row]), design.reduced.rank)
        if size:
            found = best_monotone(design.reduced, design.basis.space, size, draw)
            curves[draw, row, :, :size], rss[draw, row], optimal[draw, row] = found
    return _solved(design, curves, rss, optimal * (design.ridge.status == Status.optimal))


def _with_x_err(design: Design) -> Solved:
    curves, chi2, optimal = _empty(design)
    rows: list[int] = np.argsort(design.sizes).tolist() if design.reduced.rank else []
    sizes = [min(int(design.sizes[row]), design.reduced.rank) for row in rows]
    fits = by_size(design.sample, design.basis.space, design.reduced, sizes)
    for row, size, (feet, converged) in zip(rows, sizes, fits, strict=True):
        curves[0, row, :, :size], chi2[0, row], optimal[0, row] = (
            feet.chebyshev,
            feet.chi2,
            converged,
        )
    return _solved(design, curves, chi2, optimal)


def _empty(design: Design) -> tuple[Floats, Floats, Floats]:
    shape = design.shape
    return np.zeros((*shape, design.basis.size)), np.full(shape, np.nan), np.zeros(shape)


def _solved(design: Design, curves: Floats, rss: Floats, optimal: Floats) -> Solved:
    """An order that the points do not determine has the fit of the highest that they do."""
    weights = curves @ design.basis.from_chebyshev.T
    fits = design.solved(weights, rss / 2, (optimal > 0) & ~design.ridge.undetermined)
    return replace(fits, chebyshev=curves, rss=rss, dof=design.ridge.dof)
