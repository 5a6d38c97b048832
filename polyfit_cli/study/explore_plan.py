"""Choose the grid behind a page of `explore`, and refuse one that is too large.

An axis that the spec varies keeps its values. One that it fixes gets a range around its value,
as long as the page stays small and quick to build.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from polyfit_cli import limits
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.spec import loader
from polyfit_cli.spec.spec import Spec, attribute
from polyfit_cli.study.job import Job

SLIDERS = ("order", "lambda", "sample_size", "sigma")
ORDERS = range(13)
LAMBDAS = (0.0, *(float(f"1e{power}") for power in range(-9, 2)))
SAMPLE_SIZES = (10, 15, 25, 50, 100)
DRAWS = 6
POINTS_SHOWN = 2_000  # a browser cannot redraw many more while a slider moves

# The most work that is added to what the spec itself asks for.
QUICK_FITS = 650_000
QUICK_POINTS = 6_000_000
QUICK_SQUARED_SIZES = 400_000  # of the orders that are factorised
QUICK_RESIDUALS = 200_000_000  # of a file: its rows times the fits


@dataclass(frozen=True)
class Plan:
    job: Job  # as the user gave it
    spec: Spec  # with a value for every step of every slider
    draws: int  # the first repeats, which the button steps through


def plan(job: Job) -> Plan:
    spec = job.spec
    _check_size(spec)
    for name in _axes_to_widen(spec):
        if len(spec[name]) == 1:
            spec = _widened(job, spec, name)
    wanted = _draws_wanted(spec)
    draws = max(count for count in range(1, wanted + 1) if _fits_in_page(spec, count))
    return Plan(job, spec, draws)


def is_closed_form(spec: Spec) -> bool:
    """Whether every fit is a formula, so that thousands of them take no time."""
    formulas = all(OBJECTIVES[name].closed_form for name in spec.objective)
    formulas = formulas and not (spec.monotone or spec.x_err)
    return formulas and all(solver.direct for solver in spec.solver)


def measures(spec: Spec) -> list[str]:
    """The columns of metrics.csv that are the error curves: on the fitted points, and on others."""
    for holdout in ("test", "validation"):
        if holdout in spec.holdouts:
            return ["train_rmse", f"{holdout}_rmse"]
    return ["train_rmse", "kfold_rmse" if spec.score == "kfold_rmse" else "loo_rmse"]


def _numbers(spec: Spec, draws: int) -> int:
    """Each fit has a curve, weights, a status and two errors; each point has x, y and a line."""
    cells = math.prod(spec.shape)
    weights = cells // len(spec.order) * int(spec.options.sizes.sum())
    points = spec.shape[1] * sum(min(rows, POINTS_SHOWN) for rows in spec.sample_size)
    point_sets = math.prod(spec.shape[:2])
    return draws * (2 * weights + 3 * cells + 3 * points + 20 * point_sets) + 2 * cells


def _fits_in_page(spec: Spec, draws: int) -> bool:
    return _numbers(spec, draws) <= limits.EXPLORE_NUMBERS


def _check_size(spec: Spec) -> None:
    with spec.blamed():
        if not _fits_in_page(spec, 1):
            longest = max(spec.axes, key=lambda name: len(spec[name]))
            raise KeyFault(
                longest,
                f"the grid is too large to explore: its page would hold {_numbers(spec, 1):,} "
                f"numbers, above the limit of {limits.EXPLORE_NUMBERS:,}. Give `{longest}` fewer "
                f"than its {len(spec[longest]):,} values, or lower the highest order.",
            )
        if spec.fits > limits.EXPLORE_FITS:
            most = limits.EXPLORE_FITS // math.prod(spec.shape)
            raise KeyFault(
                "repeats",
                f"the grid is too large to explore: it has {spec.fits:,} fits, above the limit "
                f"of {limits.EXPLORE_FITS:,}. Set `repeats={most}` or fewer.",
            )


def _axes_to_widen(spec: Spec) -> tuple[str, ...]:
    if any(solver.iterative for solver in spec.solver):
        return ()
    if spec.measured and (spec.repeats > 1 or len(spec.sample_size) > 1):
        return ()
    if spec.monotone or spec.x_err or not all(OBJECTIVES[name].penalty for name in spec.objective):
        return ("order",)  # they take no lambda
    return SLIDERS if is_closed_form(spec) and not spec.measured else ("order", "lambda")


def _draws_wanted(spec: Spec) -> int:
    if spec.measured or any(solver.iterative for solver in spec.solver):
        return min(spec.repeats, DRAWS)
    return DRAWS


def _widened(job: Job, spec: Spec, name: str) -> Spec:
    """With a range on the named axis, or unchanged if the other keys or the size forbid one."""
    values = sorted({*_range(job, name), *spec[name]})
    # Some criteria cannot do without a penalty, and no curve through the origin has order 0.
    for tried in (values, [value for value in values if value or value in spec[name]]):
        change: dict[str, Any] = {attribute(name): tuple(tried)}
        wider = replace(spec, **change)
        try:
            loader.check(wider)
            if job.measurements:
                wider.options.completed(job.measurements)
            else:
                wider.population.check(wider.sample_size)
        except KeyFault:
            continue
        return wider if _is_quick(wider) else spec
    return spec


def _range(job: Job, name: str) -> list[Any]:
    spec = job.spec
    if name == "order" and job.measurements:
        return list(replace(spec.options, order=()).completed(job.measurements).order)
    if name == "sigma":
        # The round numbers from a fifth of it to twice it. Without noise, the curve sets the scale.
        truth = spec.population.holdout("true", 1, 0.0, range(1)).y
        sigma = spec.sigma[0] or float(np.std(truth)) / 3 or 0.1
        power = math.floor(math.log10(sigma))
        rounded = (float(f"{k}e{p}") for p in range(power - 1, power + 2) for k in (1, 2, 5))
        return [value for value in rounded if sigma / 5.01 <= value <= 2.01 * sigma]
    return list({"order": ORDERS, "lambda": LAMBDAS, "sample_size": SAMPLE_SIZES}[name])


def _is_quick(spec: Spec) -> bool:
    draws = _draws_wanted(spec)
    if not _fits_in_page(spec, draws) or spec.fits > QUICK_FITS:
        return False
    if spec.measured:
        return spec.fits * max(spec.sample_size) <= QUICK_RESIDUALS
    points = sum(rows + spec.validation_size + spec.test_size for rows in spec.sample_size)
    squared_sizes = math.prod(spec.shape[:3]) * draws * int((spec.options.sizes**2).sum())
    all_points = points * len(spec.sigma) * (spec.repeats + draws)
    return all_points <= QUICK_POINTS and squared_sizes <= QUICK_SQUARED_SIZES
