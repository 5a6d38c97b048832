"""What was selected, and why."""

from collections import Counter

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.fitting.axes import TUNED
from polyfit_cli.report.formats import metric
from polyfit_cli.study.cell import Cell, cell_at
from polyfit_cli.study.results import Study


def verdict(study: Study) -> str:
    """Empty if there was nothing to choose and no error to report."""
    if study.selected is None or study.selected == study.marked:
        return _finding(study)
    saved = study.describe(study.selected, *study.tuned)
    return f"{_finding(study)} The saved model is the first draw's choice, {saved}."


def _finding(study: Study) -> str:
    if study.selected is None:
        return "Nothing was selected: no fit has a usable score."
    if study.spec.solver[-1].function:
        if study.mine_fault and not study.mine_missed:
            return "Your solver is optimal on this spec, but fails on another problem."
        if study.mine_excuse:
            return "Your solver is optimal on this spec, but not on every harder problem."
        failed = study.mine_fault
        return "Your solver did not reach the optimum." if failed else "Your solver is optimal."
    if study.tuned:
        return _selection(study, study.focus)
    if len(study.spec.solver) > 1:
        return _solvers(study)
    return _fixed(study, study.selected)


def _selection(study: Study, cell: Cell) -> str:
    spec, tuned, rule = study.spec, study.tuned, study.spec.options.criterion
    text = f"Selected {study.describe(cell, *tuned)}"
    if others := [name for name in study.varying if name not in tuned]:
        text += f" (at {study.describe(cell, *others)})"
    if spec.one_se:
        text += f": it is the simplest within one standard error of {rule.best}"
        if spec.repeats == 1:
            errors = study.grid(spec.score)[cell.across(*TUNED)]
            order, lambda_ = map(int, np.unravel_index(np.nanargmin(errors), errors.shape))
            least = cell._replace(order=order, lambda_=lambda_)
            error, spread = (study.grid(name)[least] for name in (spec.score, rule.error_column))
            return f"{text}, {error:.3g} +- {spread:.2g} at {study.describe(least, *tuned)}."
    else:
        text += f": it has {rule.best}"
    if rule.uses_sigma and study.first[cell.points].dataset.sigma is None:
        text += " (with sigma estimated for each fit)"
    beside_stopping = spec.budgets and "lambda" in tuned and cell.solver not in spec.budgets
    if beside_stopping and study.scored_on("test"):
        errors = study.grid("test_rmse")
        stopped = errors[cell.where(lambda_=np.argmin(spec.lambda_), solver=spec.budgets)]
        stopped = np.nan_to_num(stopped, nan=np.inf)
        best = spec.solver[spec.budgets[stopped.argmin()]].label
        return (
            f"{text}; its test error is {errors[cell]:.3g}, and stopping early, with {best}, "
            f"gives {stopped.min():.3g}."
        )
    if spec.repeats == 1:
        return f"{text}, {metric(spec.score, study.grid(spec.score)[cell])}."
    won = {name: spec.axes[name][at] for name, at in study.winners(cell).items()}
    if study.pools_draws:
        return (
            f"{text}, {metric(spec.score, study.grid(spec.score)[cell])}, as a median of "
            f"{spec.repeats:,} draws. Taken one by one, {_middle_90(won['lambda'])}."
        )
    text += f" on the first draw, whose fit is saved. Over all {spec.repeats:,} draws, "
    if "order" not in tuned:
        return f"{text}{_middle_90(won['lambda'])}."
    order, wins = Counter(won["order"].tolist()).most_common(1)[0]
    often = f"wins most often ({wins / spec.repeats:.0%})"
    if spec.one_se or study.best_median is None:
        return f"{text}order {order} {often}."
    median = spec.order[study.best_median.order]
    if median == order:
        return f"{text}order {order} has the best median and {often}."
    return f"{text}order {median} has the best median, and order {order} {often}."


def _middle_90(lambdas: Floats) -> str:
    low, high = np.quantile(lambdas, [0.05, 0.95], method="nearest")
    if low == high:
        return f"90% or more choose lambda {low:.3g}"
    return f"90% choose a lambda from {low:.3g} to {high:.3g}"


def _solvers(study: Study) -> str:
    solvers = study.spec.solver
    optimal = np.isin(study.grid("status"), ["optimal", "min_norm"])
    others = tuple(k for k, name in enumerate(study.spec.axes) if name != "solver")
    reached = optimal.all(axis=others)
    text = f"{reached.sum()} of {len(solvers)} solvers reached the optimum"
    if len(study.varying) > 1:
        text += " everywhere"
    counts = np.where(optimal, study.grid("iterations"), np.nan)
    if np.isfinite(counts).any():
        fewest = cell_at(np.nanargmin(counts), counts.shape)
        names = [name for name in study.varying if name != "solver"]
        where = f" (at {study.describe(fewest, *names)})" if names else ""
        label = solvers[fewest.solver].label
        return f"{text}; {label} took the fewest iterations, {counts[fewest]:,.0f}{where}."
    return f"{text}; no iterative one did." if "history" in study.tables else f"{text}."


def _fixed(study: Study, cell: Cell) -> str:
    text = f"At {study.describe(cell, 'order', 'lambda')}"
    column = (
        "true_rmse" if study.scored_on("true") else f"{(study.spec.holdouts or ['true'])[-1]}_rmse"
    )
    errors = study.tables["metrics"][column]
    measure = "the distance from the true curve" if column == "true_rmse" else column
    if not np.isfinite(errors).any():
        return ""
    if not study.varying:
        return f"{text}, {measure} is {errors[0]:.3g}."
    worst, best = (
        f"{errors[k]:.3g} at {study.describe(cell_at(k, study.spec.shape), *study.varying)}"
        for k in (np.nanargmax(errors), np.nanargmin(errors))
    )
    return f"{text}, {measure} goes from {worst} to {best}."
