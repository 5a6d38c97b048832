"""The table of a study's cells, shortened to fit a screen."""

from typing import Any

import numpy as np

from polyfit_cli.fitting.axes import EVERY
from polyfit_cli.report.blocks import Listing
from polyfit_cli.report.formats import metric
from polyfit_cli.study.cell import Cell, cell_at, spread
from polyfit_cli.study.results import Study


def candidates(study: Study, most: int) -> Listing:
    """One row for each cell, or else for the best along the axes that do not fit on a screen."""
    spec, selected = study.spec, study.marked
    cells, notes = _rows(study, most)
    if study.varying == ["solver"]:
        shown = spread(cells, most + 4, selected)
    else:
        shown = _telling(study, cells, most)
    measures = _measures(study)
    if len(shown) < len(cells):
        notes.append(f"{len(shown)} of {len(cells):,} rows")
    if spec.repeats > 1:
        medians = "each rmse is the median" if "bias2" in measures else "medians"
        notes.append(f"{medians} over the draws")
    if "timings" in study.tables and "condition" not in measures and not spec.budgets:
        notes.append(
            f"the condition number is {metric('condition', study.grid('condition').flat[0])}"
        )
    marked = shown.index(selected) if selected in shown and len(cells) > 1 else None
    if marked is not None:
        notes.append("* is the best" if study.pools_draws else "* is the saved model")
    axes = study.varying or ["order"]
    names = [*axes, *measures]
    rows = [[metric(name, _value(study, name, cell)) for name in names] for cell in shown]
    caption = "; ".join(notes)
    return Listing(names, rows, marked, caption[:1].upper() + caption[1:], len(axes) + 2)


def _telling(study: Study, cells: list[Cell], most: int) -> list[Cell]:
    """The rows that tell the story: the winner, the steepest drop before it, and the ends."""
    if len(cells) <= most or study.marked not in cells or len(study.varying) > 1:
        return spread(cells, most, study.marked)
    scores = study.grid(study.spec.score)[tuple(np.transpose(cells))]
    cost = np.nan_to_num(study.spec.options.criterion.cost(scores), nan=np.inf, posinf=np.inf)
    with np.errstate(all="ignore"):
        drop = int(np.nan_to_num(np.diff(cost), posinf=0, neginf=0).argmin())
    at, last = cells.index(study.marked), len(cells) - 1
    wanted = [at, int(cost.argmin())]
    if study.varying == ["order"]:
        wanted += [drop, drop + 1, at + 1, at - 1]
    others = sorted(range(len(cells)), key=lambda k: abs(k - at))  # on a file, the near rivals
    if not (study.dataset and study.varying == ["order"]):
        others = [0, last, *spread(list(range(len(cells))), most - 1, None)]
    rows = [k for k in dict.fromkeys([*wanted, *others]) if 0 <= k <= last]
    return [cells[k] for k in sorted(rows[:most])]


def _rows(study: Study, most: int) -> tuple[list[Cell], list[str]]:
    """The cells to choose rows from, and notes on how lambda and order were collapsed."""
    spec = study.spec
    cost = np.nan_to_num(spec.options.criterion.cost(study.grid(spec.score)), nan=np.inf)
    everywhere = Cell(*[EVERY] * len(spec.shape))  # type: ignore[arg-type]
    # Where max_iter is what varies, early stopping is shown without the help of a penalty.
    cost[everywhere.where(lambda_=np.argmin(spec.lambda_), solver=spec.budgets)] = -np.inf
    if study.mine_missed:  # show where it went wrong, beside the others there
        own = everywhere.where(solver=slice(-1, None))
        cost[:] = -np.nan_to_num(study.grid("gap")[own], nan=np.inf)
    elif study.marked:
        cost[study.marked] = -np.inf
    index, collapsed = np.arange(cost.size).reshape(spec.shape), []
    for name in ("lambda", "order"):
        k = list(spec.axes).index(name)
        if cost.size > most and 1 < cost.shape[k] < cost.size:
            best = cost.argmin(axis=k, keepdims=True)
            cost, index = np.take_along_axis(cost, best, k), np.take_along_axis(index, best, k)
            collapsed.append(name)
    named, notes = " and ".join(collapsed), []
    if collapsed and study.mine_missed:
        notes.append(f"at your solver's worst {named}")
    elif collapsed:
        notes.append(f"the best {named} of each row")
    if collapsed and spec.budgets:
        notes.append("the least lambda where max_iter varies")
    return [cell_at(flat, spec.shape) for flat in index.ravel()], notes


def _measures(study: Study) -> list[str]:
    """The columns worth showing, the most telling first."""
    spec, columns = study.spec, study.tables["metrics"]
    status = ["status"] if (columns["status"] != "optimal").any() else []
    spread_of = [name for name in [spec.options.criterion.error_column] if name in columns]
    nonzero = ["nonzero"] if "nonzero" in columns else []
    error = "test_rmse" if study.scored_on("test") else "train_rmse"
    if spec.budgets and study.scored_on("test"):
        return ["status", "train_rmse", "test_rmse", "gap"]
    if "timings" in study.tables:
        varies = len(set(columns["condition"].tolist())) > 1
        return [
            "status",
            "gap",
            "iterations",
            "loss",
            *(["condition"] if varies else []),
            "seconds",
            error,
        ]
    if study.dataset:
        held_out = [f"{name}_rmse" for name in spec.holdouts]
        scores = [spec.score, *spread_of, *(["train_rmse", *held_out] if held_out else [])]
        measures = [*status, *scores, *nonzero, "residual_sd", "loo_rmse", "max_residual", "r2"]
        return list(dict.fromkeys(measures))
    errors = ["train_rmse", spec.score, *spread_of, *nonzero, "test_rmse", "true_rmse"]
    if "bias2" in columns and study.tuned and not (status or spread_of or nonzero):
        # Their sum is the true error squared, so that column can give way to a second axis.
        return [*errors[: 4 if len(study.varying) == 1 else 3], "bias2", "variance"]
    return [*status, *errors, "dof" if any(spec.lambda_) else "weight_norm"]


def _value(study: Study, name: str, cell: Cell) -> Any:
    return study.grid(name, "timings" if name == "seconds" else "metrics")[cell]
