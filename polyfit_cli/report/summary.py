"""What a run found, in words and a short table."""

from collections import Counter
from typing import Any

import numpy as np

from polyfit_cli.report.blocks import Block, Listing, Paragraph, counted, number
from polyfit_cli.report.fit_summary import data_used, model_found
from polyfit_cli.results.gallery import Cell
from polyfit_cli.results.results import Results, axis_values, describe, spread
from polyfit_cli.spec.model import AXES, Spec

ROWS = 12
RULES = {
    "validation": "the lowest validation error",
    "loo": "the lowest leave-one-out error",
    "kfold": "the lowest k-fold error",
    "mdl": "the shortest description length (mdl)",
    "aicc": "the lowest AICc",
    "bic": "the lowest BIC",
}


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


def verdict(results: Results) -> str:
    spec, cell = results.spec, results.selected
    if cell is None:
        return "Nothing was selected: no fit has a usable score."
    free = [name for name in ("order", "lambda") if name in results.varying]
    if not free:
        return _without_choice(results, cell)
    others = [name for name in results.varying if name not in free]
    text = f"Selected {describe(spec, cell, free)}"
    text += f" (at {describe(spec, cell, others)})" if others else ""
    text += f": it has {RULES[spec.select]}"
    if spec.repeats == 1:
        return f"{text}, {_shown(spec.score, results.grid(spec.score)[cell])}."
    chosen = results.choices[cell[:3]][cell[5]]
    i, j = np.divmod(chosen[chosen >= 0], len(spec.lambda_))
    text += f" on the first draw; over all {spec.repeats:,}, "
    if "order" in free:
        order, wins = Counter(np.array(spec.order)[i].tolist()).most_common(1)[0]
        return f"{text}order {order} wins most often ({wins / spec.repeats:.0%})."
    low, middle, high = np.quantile(np.array(spec.lambda_)[j], [0.05, 0.5, 0.95], method="nearest")
    return f"{text}the best lambda has median {middle:.2g}, and 90% lie in {low:.2g} to {high:.2g}."


def candidates(results: Results, most: int) -> list[Block]:
    """One row for each cell, or else for the best along the axes that do not fit on a screen."""
    spec = results.spec
    cells, notes = _rows(results, most)
    shown = spread(cells, most, results.selected)
    if results.varying == ["order"] and spec.from_file and results.selected:
        start = int(
            np.clip(cells.index(results.selected) - most // 2, 0, max(0, len(cells) - most))
        )
        shown = cells[start : start + most]  # the near rivals say more than a spread would
    if len(shown) < len(cells):
        notes.append(f"{len(shown)} of {len(cells):,} rows")
    if spec.repeats > 1:
        notes.append("medians over the draws")
    marked = shown.index(results.selected) if results.selected in shown and len(cells) > 1 else None
    if marked is not None:
        notes.append("* is the saved model")
    axes = results.varying or ["order"]
    names = [*axes, *_measures(results)]
    rows = [[_shown(name, _value(results, name, cell)) for name in names] for cell in shown]
    caption = "; ".join(notes)
    return [
        Listing(names, rows, marked, caption[:1].upper() + caption[1:], essential=len(axes) + 2)
    ]


def _rows(results: Results, most: int) -> tuple[list[Cell], list[str]]:
    spec = results.spec
    score = np.nan_to_num(results.grid(spec.score), nan=np.inf)
    if results.selected:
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
    return cells, [f"the best {' and '.join(collapsed)} of each row"] if collapsed else []


def _measures(results: Results) -> list[str]:
    """The columns worth showing, the most telling first."""
    spec = results.spec
    status = ["status"] if (results.tables["metrics"]["status"] != "optimal").any() else []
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
    return [*status, *errors, "dof" if any(spec.lambda_) else "weight_norm"]


def _value(results: Results, name: str, cell: Cell) -> Any:
    return results.grid(name, "timings" if name == "seconds" else "metrics")[cell]


def _shown(name: str, value: Any) -> str:
    if isinstance(value, float) and np.isfinite(value):
        if name == "iterations":
            return f"{value:,.0f}"
        if name == "r2":
            return f"{round(value, 7) + 0.0:.7f}"
        if name in ("mdl", "aicc", "bic", "log_evidence"):
            return f"{value:.2f}"
    return number(value, {"gap": 2, "seconds": 2, "loo_rmse": 4, "residual_sd": 4}.get(name, 3))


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


def _without_choice(results: Results, cell: Cell) -> str:
    spec, table = results.spec, results.tables["metrics"]
    if len(spec.solver) > 1:
        optimal = np.isin(results.grid("status"), ["optimal", "min_norm"])
        reached = optimal.all(axis=(0, 1, 2, 3, 4))
        text = f"{reached.sum()} of {len(spec.solver)} solvers reached the optimum"
        counts = np.where(reached, results.grid("iterations")[cell[:5]], np.nan)
        if np.isfinite(counts).any():
            fewest = int(np.nanargmin(counts))
            return (
                f"{text}; {spec.solver[fewest].label} took the fewest iterations, "
                f"{counts[fewest]:,.0f}."
            )
        return f"{text}; no iterative one did." if "history" in results.tables else f"{text}."
    text = f"The spec fixes {describe(spec, cell, ['order', 'lambda'])}"
    errors = table["train_rmse" if spec.from_file else "true_rmse"]
    if spec.from_file or not np.isfinite(errors).any():
        return f"{text}."
    if not results.varying:
        return f"{text}; the fit is {errors[0]:.3g} from the true curve (RMS)."
    worst, best = (
        f"{errors[k]:.3g} at "
        f"{describe(spec, tuple(map(int, np.unravel_index(k, spec.shape))), results.varying)}"
        for k in (np.nanargmax(errors), np.nanargmin(errors))
    )
    return f"{text}; the distance from the true curve goes from {worst} to {best}."
