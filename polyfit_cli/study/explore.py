"""Compute every fit that a page of `explore` can show."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.record import record
from polyfit_cli.data.dataset import Dataset, Labels, Source
from polyfit_cli.data.expression import evaluate
from polyfit_cli.fitting.axes import Candidate
from polyfit_cli.fitting.fit import Fit, fit
from polyfit_cli.fitting.options import Options
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.fitting.threads import steady_arithmetic
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.cell import Cell
from polyfit_cli.study.explore_plan import POINTS_SHOWN, Plan, measures
from polyfit_cli.study.job import Chunk, Job
from polyfit_cli.study.parallel.footprint import require_room
from polyfit_cli.study.parallel.workers import Workers
from polyfit_cli.study.pipeline import execute


@record
class Points:
    """Those of one draw that are shown."""

    x: Floats
    y: Floats
    lines: Ints | None  # None for drawn points
    dropped: Ints  # positions among these
    rows: int  # how many there are in all


@record
class Draw:
    """One set of points and its fits. Arrays are indexed by Candidate."""

    points: Points
    space: Space
    noise: str  # the noise model that the points were weighted by
    chebyshev: Floats  # (..., size)
    weights: Floats  # (..., size)
    columns: dict[str, Floats]  # the status and the errors


@record
class Exploration:
    spec: Spec  # with a value for every step of every slider
    varied: list[str]  # the axes that the user's own spec varies
    start: Cell
    draws: list[Draw]  # by sample size, then sigma, then repeat
    medians: dict[str, Floats]  # of the errors over the repeats, by Cell; empty without repeats
    x: Floats  # where curves are drawn
    truth: Floats | None  # at those x
    labels: Labels
    source: Source | None


def exploration(plan: Plan, progress: Callable[[float], None]) -> Exploration:
    spec, job = plan.spec, replace(plan.job, spec=plan.spec)
    require_room(job)
    shape = (*spec.shape[:2], plan.draws)
    part = 0.5 if spec.repeats > 1 else 1.0
    draws = []
    first = [spec[name].index(plan.job.spec[name][0]) if spec[name] else 0 for name in spec.axes]
    start = Cell(*first)
    with spec.blamed(), steady_arithmetic(spec.options, min(spec.sample_size)):
        for size, sigma, repeat in np.ndindex(shape):
            dataset = job.dataset(Chunk(size, sigma, range(repeat, repeat + 1)))
            opening = (size, sigma) == start.points and repeat == 0
            own = fit(dataset, plan.job.spec.options) if opening or spec.measured else None
            draws.append(_draw(dataset, spec, own))
            if opening and own and own.best:
                start = Cell(*start.points, *_best_among(spec, own.best))
            progress(part * len(draws) / math.prod(shape))
        x = _curve_x(draws, spec)
        truth = None
        if "true" in spec.holdouts:
            truth = np.broadcast_to(evaluate(spec.function, x), x.shape)
    medians = _medians(job, lambda share: progress(0.5 + share / 2)) if spec.repeats > 1 else {}
    varied = plan.job.spec.axes.varying
    return Exploration(
        spec, varied, start, draws, medians, x, truth, dataset.labels, dataset.source
    )


def _draw(dataset: Dataset, spec: Spec, own: Fit | None) -> Draw:
    """`own` is the fit of the user's spec, whose outliers and noise model hold on every step."""
    if own and own.options == spec.options:
        found = own
    elif own and spec.measured:
        found = _refit(own, spec.options)
    else:
        found = fit(dataset, spec.options)
    options, decisions = found.options, own.decisions if own else None
    weights, chebyshev = np.empty((2, *options.shape, options.top))
    for variant, scores in found.scores.items():
        weights[variant.candidates], curves = scores.fits.leading(1)
        chebyshev[variant.candidates] = curves[0]
    columns = {name: found.column(name)[..., 0] for name in ("status", *measures(spec))}
    if own and own.best:  # refining it may have cleared it of being inaccurate
        columns["status"][_best_among(spec, own.best)] = own.best.status
    dropped = decisions.dropped_rows if decisions else np.zeros(0, np.int64)
    return Draw(
        points=_points(dataset, dropped),
        space=options.space(found.dataset),
        noise=decisions.account.pattern.kind if decisions else "constant",
        chebyshev=chebyshev,
        weights=weights,
        columns=columns,
    )


def _refit(own: Fit, options: Options) -> Fit:
    """More candidates on the points that a fit used, weighted as it weighted them."""
    # Nothing is decided about points without a source, so no more of them are dropped.
    found = fit(replace(own.dataset, source=None), options)
    if not any(scores.modelled for scores in own.scores.values()):
        return found
    modelled = {at: replace(one, modelled=True) for at, one in found.scores.items()}
    return replace(found, scores=modelled)


def _points(dataset: Dataset, dropped: Ints) -> Points:
    """Too many to draw are thinned evenly along x, but for the dropped and the most extreme."""
    x, y, rows = dataset.sample.x[0], dataset.sample.y[0], dataset.sample.rows
    shown = np.arange(rows)
    if rows > POINTS_SHOWN:
        notable = np.append(_thinned(dropped, POINTS_SHOWN // 4), [y.argmin(), y.argmax()])
        shown = np.union1d(notable, _thinned(np.argsort(x), POINTS_SHOWN - len(notable)))
    lines = np.asarray(dataset.source.number(shown)) if dataset.source else None
    return Points(x[shown], y[shown], lines, np.flatnonzero(np.isin(shown, dropped)), rows)


def _thinned(rows: Ints, most: int) -> Ints:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(np.int64)]


def _best_among(spec: Spec, best: Solution) -> Candidate:
    """The position, on the page's longer axes, of the model that the user's spec selects."""
    at, options = best.candidate, best.options
    return at._replace(
        order=spec.order.index(options.order[at.order]),
        lambda_=spec.lambda_.index(options.lambda_[at.lambda_]),
    )


def _curve_x(draws: list[Draw], spec: Spec) -> Floats:
    low = min(min(draw.space.low, draw.points.x.min()) for draw in draws)
    high = max(max(draw.space.high, draw.points.x.max()) for draw in draws)
    return np.linspace(low, high, max(400, 5 * spec.options.top) + 1)


def _medians(job: Job, progress: Callable[[float], None]) -> dict[str, Floats]:
    study = execute(job, Workers(), progress)
    return {name: study.grid(name) for name in measures(job.spec)}
