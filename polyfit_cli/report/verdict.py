"""One sentence on what was selected, and why."""

from collections import Counter

import numpy as np

from polyfit_cli.report.blocks import metric
from polyfit_cli.results.gallery import Cell
from polyfit_cli.results.results import Results, describe

RULES = {
    "validation": "the lowest validation error",
    "loo": "the lowest leave-one-out error",
    "kfold": "the lowest k-fold error",
    "mdl": "the shortest description length (mdl)",
    "aicc": "the lowest AICc",
    "bic": "the lowest BIC",
    "evidence": "the highest log evidence",
}


def verdict(results: Results) -> str:
    spec, cell = results.spec, results.selected
    if cell is None:
        return "Nothing was selected: no fit has a usable score."
    if spec.solver[-1].function:
        return (
            "Your solver did not reach the optimum."
            if results.mine_fault
            else "Your solver is optimal."
        )
    free = [name for name in ("order", "lambda") if name in results.varying]
    if not free:
        return _without_choice(results, cell)
    others = [name for name in results.varying if name not in free]
    text = f"Selected {describe(spec, cell, free)}"
    text += f" (at {describe(spec, cell, others)})" if others else ""
    text += f": it has {RULES[spec.select]}"
    text += " (with sigma estimated for each fit)" * (
        spec.select == "evidence" and spec.noise(0) is None
    )
    if spec.budgets and "lambda" in free and cell[5] not in spec.budgets and not spec.from_file:
        errors = results.grid("test_rmse")[cell[:4]]
        stopped = np.nan_to_num(errors[np.argmin(spec.lambda_), spec.budgets], nan=np.inf)
        best = spec.solver[spec.budgets[stopped.argmin()]].label
        return (
            f"{text}; its test error is {errors[cell[4:]]:.3g}, and stopping early, with {best}, "
            f"gives {stopped.min():.3g}."
        )
    if spec.repeats == 1:
        return f"{text}, {metric(spec.score, results.grid(spec.score)[cell])}."
    chosen = results.choices[cell[:3]][cell[5]]
    i, j = np.divmod(chosen[chosen >= 0], len(spec.lambda_))
    text += f" on the first draw; over all {spec.repeats:,}, "
    if "order" in free:
        order, wins = Counter(np.array(spec.order)[i].tolist()).most_common(1)[0]
        return f"{text}order {order} wins most often ({wins / spec.repeats:.0%})."
    low, middle, high = np.quantile(np.array(spec.lambda_)[j], [0.05, 0.5, 0.95], method="nearest")
    return f"{text}the best lambda has median {middle:.2g}, and 90% lie in {low:.2g} to {high:.2g}."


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
