"""What a run found, in words and a short table."""

from typing import Any

import numpy as np

from polyfit_cli.core.selection import as_cost
from polyfit_cli.report.blocks import Block, Code, Listing, Paragraph, metric, number
from polyfit_cli.report.fit_summary import data_used, model_found
from polyfit_cli.report.verdict import verdict
from polyfit_cli.results.gallery import Cell
from polyfit_cli.results.results import Results, axis_values, spread
from polyfit_cli.spec.model import AXES, Spec
from polyfit_cli.wording import counted

ROWS = 12


def summary(results: Results, most: int = ROWS) -> list[Block]:
    """With about `most` rows of tables."""
    source, model, checks = results.source, results.model, results.checks
    if source is None:
        return [
            Paragraph(settings(results)),
            *candidates(results, most),
            Paragraph(verdict(results), strong=True),
        ]
    blocks: list[Block] = [data_used(results, source), Paragraph(settings(results))]
    if results.varying or not model or model.solver != "direct":
        blocks += candidates(results, max(4, most - 3 - (model.order if model else 0)))
    blocks.append(Paragraph(verdict(results), strong=True))
    return blocks + (model_found(results, model, checks, most - 1) if model and checks else [])


def settings(results: Results) -> str:
    """The data, and the values that were used on each axis."""
    spec = results.spec
    axes = "; ".join(
        f"{name} {_values(spec, name)}" for name in AXES[spec.from_file :] if spec[name]
    )
    if spec.from_file:
        return f"Tried {axes}; intercept {spec.intercept}."
    low, high = spec.domain
    draws = f"{counted(spec.repeats, 'draw')} of {spec.function} on [{low:g}, {high:g}]"
    return f"{spec.name}: {draws}; {axes}."


def objective(spec: Spec) -> list[Block]:
    """What was minimised, with this run's weights and penalty."""
    lowest, mapped = int(spec.intercept == "free"), "t, which is x with its range mapped to [-1, 1]"
    bases = {
        "monomial": "x^j",
        "scaled": f"the j-th power of {mapped}",
        "legendre": f"the j-th Legendre polynomial of {mapped}",
        "chebyshev": f"the j-th Chebyshev polynomial of {mapped}",
    }
    residual = "(f(x_i) - y_i)" if spec.y_err is None else "((f(x_i) - y_i) / y_err_i)"
    curve = "x sum_j w_j phi_j(x)" if spec.intercept == "none" else "sum_j w_j phi_j(x)"
    penalty = f"+ 1/2 lambda sum_(j >= {lowest}) w_j^2" if any(spec.lambda_) else "(lambda is 0)"
    meaning = "; or ".join(bases[name] for name in spec.basis)
    return [
        Paragraph("Each fit minimises a sum over the points, not a mean:"),
        Code(["E(w) =", f"1/2 sum_i {residual}^2", penalty + ",", f"with f(x) = {curve}"]),
        Paragraph(f"Here phi_j(x) is {meaning}. The intercept is {spec.intercept}."),
    ]


def candidates(results: Results, most: int) -> list[Block]:
    """One row for each cell, or else for the best along the axes that do not fit on a screen."""
    spec = results.spec
    cells, notes = _rows(results, most)
    shown = spread(cells, most + 2 * (results.varying == ["solver"]), results.selected)
    if results.varying == ["order"] and spec.from_file and results.selected:
        start = int(
            np.clip(cells.index(results.selected) - most // 2, 0, max(0, len(cells) - most))
        )
        shown = cells[start : start + most]  # the near rivals say more than a spread would
    if len(shown) < len(cells):
        notes.append(f"{len(shown)} of {len(cells):,} rows")
    if spec.repeats > 1:
        notes.append(
            "each rmse is the median over the draws"
            if "bias2" in _measures(results)
            else "medians over the draws"
        )
    marked = shown.index(results.selected) if results.selected in shown and len(cells) > 1 else None
    if marked is not None:
        notes.append("* is the saved model")
    axes = results.varying or ["order"]
    names = [*axes, *_measures(results)]
    rows = [[metric(name, _value(results, name, cell)) for name in names] for cell in shown]
    caption = "; ".join(notes)
    return [
        Listing(names, rows, marked, caption[:1].upper() + caption[1:], essential=len(axes) + 2)
    ]


def _rows(results: Results, most: int) -> tuple[list[Cell], list[str]]:
    spec = results.spec
    score = np.nan_to_num(as_cost(spec.score, results.grid(spec.score)), nan=np.inf)
    # Where max_iter is what varies, early stopping is shown without the help of a penalty.
    score[..., np.argmin(spec.lambda_), spec.budgets] = -np.inf
    if results.mine_fault:  # show where it went wrong, beside the others there
        score[:] = -np.nan_to_num(results.grid("gap")[..., -1:], nan=np.inf)
    elif results.selected:
        score[results.selected] = -np.inf
    index, collapsed = np.arange(score.size).reshape(spec.shape), []
    for name in ("lambda", "order"):
        k = AXES.index(name)
        if score.size > most and 1 < score.shape[k] < score.size:
            best = score.argmin(axis=k, keepdims=True)
            score, index = np.take_along_axis(score, best, k), np.take_along_axis(index, best, k)
            collapsed.append(name)
    cells = list(
        zip(*(axis.tolist() for axis in np.unravel_index(index.ravel(), spec.shape)), strict=True)
    )
    named = " and ".join(collapsed)
    kept = (
        f"at your solver's worst {named}" if results.mine_fault else f"the best {named} of each row"
    )
    notes = [kept] if collapsed else []
    return cells, [
        *notes,
        *["the least lambda where max_iter varies"] * bool(collapsed and spec.budgets),
    ]


def _measures(results: Results) -> list[str]:
    """The columns worth showing, the most telling first."""
    spec = results.spec
    status = ["status"] if (results.tables["metrics"]["status"] != "optimal").any() else []
    if spec.budgets and not spec.from_file:
        return ["status", "train_rmse", "test_rmse", "gap"]
    if "timings" in results.tables:
        return [
            "status",
            "gap",
            "iterations",
            "seconds",
            "train_rmse" if spec.from_file else "test_rmse",
        ]
    if spec.from_file:
        return list(
            dict.fromkeys([*status, spec.score, "residual_sd", "loo_rmse", "max_residual", "r2"])
        )
    errors = ["train_rmse", spec.score, "test_rmse", "true_rmse"]
    if spec.repeats > 1 and not status and {"order", "lambda"} & set(results.varying):
        # Their sum is the true error squared, so that column can give way to a second axis.
        return [*errors[: 4 if len(results.varying) == 1 else 3], "bias2", "variance"]
    return [*status, *errors, "dof" if any(spec.lambda_) else "weight_norm"]


def _value(results: Results, name: str, cell: Cell) -> Any:
    return results.grid(name, "timings" if name == "seconds" else "metrics")[cell]


def _values(spec: Spec, name: str) -> str:
    values = axis_values(spec, name).tolist()
    if name == "solver":
        return (
            ", ".join(names)
            if len(names := list(dict.fromkeys(s.name for s in spec.solver))) < 4
            else "as below"
        )
    if name == "order" and len(values) > 2 and values == list(range(values[0], values[-1] + 1)):
        return f"{values[0]}..{values[-1]}"
    if len(values) > 5:
        return f"{number(min(values))} to {number(max(values))} ({len(values):,} values)"
    return ", ".join(number(value, 6) for value in values)
