"""Fit every candidate to every point set of a dataset, and select among them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.design import Design
from polyfit_cli.core.fits import Fits, Solved
from polyfit_cli.core.record import record
from polyfit_cli.core.reduce.triangle import Reduced, reduce
from polyfit_cli.core.solvers.solver import Solver, descents
from polyfit_cli.data import streams
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting import departures
from polyfit_cli.fitting.advice import Endings, advise
from polyfit_cli.fitting.axes import Variant
from polyfit_cli.fitting.criteria.criterion import Situation
from polyfit_cli.fitting.metrics import metrics
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.fitting.objectives.objective import Objective
from polyfit_cli.fitting.options import Options
from polyfit_cli.fitting.scores import Scores, in_bins
from polyfit_cli.fitting.selection import confirm, winners
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.fitting.threads import steady_arithmetic
lazy from polyfit_cli.core.solvers.solve import solve
lazy from polyfit_cli.fitting.automatic import decisions as automatic

if TYPE_CHECKING:
    from polyfit_cli.fitting.automatic.decisions import Decisions

Progress = Callable[[float], None]  # is told the share of any k-fold refits that are done


@record
class Fit:
    """Arrays are (basis, order, lambda, solver, objective, draws), unless they say otherwise."""

    dataset: Dataset  # as it was fitted, after any decisions
    options: Options
    decisions: Decisions | None
    reduced: Reduced
    scores: dict[Variant, Scores]
    choices: Ints  # (basis, solver, objective, draws): into (order, lambda), or -1 for none

    @np.errstate(all="ignore")
    def column(self, name: str) -> Floats:
        """The named column of metrics.csv."""
        compute = metrics()[name].compute
        values = np.empty((*self.options.shape, len(self.dataset.sample.y)))
        for variant, scores in self.scores.items():
            values[variant.candidates] = compute(scores).transpose(1, 2, 0)
        return values

    @property
    def stable_step(self) -> Floats:
        """The least over the draws."""
        steps = np.full(self.options.shape, np.inf)
        for variant, scores in self.scores.items():
            if isinstance(scores.fits, Solved):
                steps[variant.candidates] = scores.fits.stable_step.min(axis=0)
        return steps

    @cached_property
    def best(self) -> Solution | None:
        """Of the variants' winners on the first draw, the first that is nearest to optimal."""
        first = self.dataset.first_draw(), self.options, self.reduced.first_draw()
        usable = []
        for variant, scores in sorted(self.scores.items()):
            if (choice := int(self.choices[variant][0])) < 0:
                continue
            at, fits = divmod(choice, len(self.options.lambda_)), scores.fits
            with np.errstate(all="ignore"):
                weights, curves = fits.leading(1)
            if np.isfinite(curves[0][at]).all():
                ending = fits.status[0][at], fits.gap[0][at], weights[at], curves[0][at]
                usable.append(Solution(*first, variant.at(*at), *ending, self.decisions))
        return min(usable, key=lambda solution: solution.shortfall, default=None)

    @property
    def advice(self) -> list[str]:
        """Warnings about the statuses and the grid."""
        status, gap = self.column("status"), self.column("gap")
        endings = Endings(status.max(axis=-1), np.fmax.reduce(gap, axis=-1), self.stable_step)
        if self.best is None:
            return advise(self.options, self.options.axes, endings, None)
        selected = self.best, self.best.candidate, self.choices[self.best.candidate.variant]
        return advise(self.options, self.options.axes, endings, selected)


class Settled(NamedTuple):
    """The points that are left to fit after any decisions, and their triangle."""

    dataset: Dataset
    options: Options
    decisions: Decisions | None
    reduced: Reduced

    @property
    def chosen(self) -> int | None:
        """The position among the orders of the one that an automatic fit has decided on."""
        sizes, decisions = self.options.sizes.tolist(), self.decisions
        if decisions and self.options.automatic and decisions.account.size in sizes:
            return int(sizes.index(decisions.account.size))
        return None


def fit(dataset: Dataset, options: Options, progress: Progress | None = None) -> Fit:
    """Fit the dataset. Scores that play no part in the selection are left until they are asked for.

    Measured points get the orders that they support, and are refused those that they do not.
    """
    return fit_settled(settle(dataset, options, scored=True), progress)


def settle(dataset: Dataset, options: Options, *, scored: bool = False) -> Settled:
    """Points that will be `scored` in bins are reduced in them, so one pass serves both."""
    options = checked(dataset, options)
    dataset = departures.with_both_errors(dataset)
    with steady_arithmetic(options, dataset.sample.rows):
        decisions = None
        if dataset.source:
            decisions = automatic.decide(dataset, options)
        dataset = decisions.used if decisions else dataset
        if decisions and dataset.sample.x_err is None:
            reduced = decisions.account.reduced.leading(options.top)
        else:
            sample = (scored and in_bins(dataset, dataset.sample)) or dataset.sample
            reduced = reduce(sample, options.space(dataset), options.top)
    return Settled(dataset, options, decisions, reduced)


def fit_settled(settled: Settled, progress: Progress | None = None) -> Fit:
    dataset, options, decisions, reduced = settled
    with steady_arithmetic(options, dataset.sample.rows):
        modelled = bool(decisions and decisions.account.pattern.kind != "constant")
        scores = dict(_scores(dataset, options, reduced, modelled, progress))
        choices = np.empty((len(options.basis), *options.shape[3:], len(dataset.sample.y)), int)
        for variant, found in scores.items():
            if (chosen := settled.chosen) is not None:
                choices[variant] = chosen
            else:
                choices[variant] = winners(found, options.criterion, options.one_se)
            if dataset.source:
                confirm(found, int(choices[variant][0]))
    return Fit(dataset, options, decisions, reduced, scores, choices)


def _scores(
    dataset: Dataset, options: Options, reduced: Reduced, modelled: bool, progress: Progress | None
) -> Iterator[tuple[Variant, Scores]]:
    space = options.space(dataset)
    folds = cache(partial(streams.folds, options.seed, dataset.sample.rows, options.folds))
    holdouts = {name: reduce(held, space, options.top) for name, held in dataset.holdouts.items()}
    refits = options.folds * len(options.basis) * len(options.solver) * len(options.objective)
    refitted = partial(_count, progress, count(1), refits)
    key = departures.departure(dataset, options)
    objectives = [OBJECTIVES[name] for name in options.objective]
    objectives = [one._replace(optimum=departures.optimum_of(one, key)) for one in objectives]
    for b in range(len(options.basis)):
        design = options.design(dataset, reduced, b)
        for o, objective in enumerate(objectives):
            optimum = objective.optimum(design)
            for v, fits in _by_solver(objective, options.solver, design, optimum):
                refit = partial(_refit, objective, options.solver[v], refitted)
                shared = dataset, holdouts, folds, refit, modelled
                yield Variant(b, v, o), Scores(design, fits, optimum, *shared)


def checked(dataset: Dataset, options: Options) -> Options:
    """The options as they will be used on this dataset, or a fault if they cannot be."""
    departures.check(dataset, options)
    if dataset.source and not dataset.is_subset:  # a small subset gets the fit of smallest norm
        open_ended, options = not options.order, options.completed(dataset)
        automatic.check(dataset, options)
        if open_ended and options.automatic and dataset.sample.x_err is not None:
            with steady_arithmetic(options, dataset.sample.rows):
                orders = automatic.worth_trying(departures.with_both_errors(dataset), options)
            options = replace(options, order=orders)
    sigmas = [] if dataset.sigma is None else [dataset.sigma]
    options.criterion.check(
        Situation(dataset.sample.rows, sigmas, dataset.holdouts, options.lambda_, options.folds)
    )
    return options


def _by_solver(
    objective: Objective, solvers: Sequence[Solver], design: Design, optimum: Fits
) -> Iterator[tuple[int, Fits]]:
    """Each solver's position and fits. Solvers that differ only in max_iter share one descent."""
    for descent, members in descents(solvers).items():
        if descent.direct:
            yield members[0], optimum
            continue
        budgets = [solvers[v].settings.max_iter for v in members]
        problems = [objective.problem(design, row, optimum) for row in range(len(design.sizes))]
        yield from zip(members, solve(descent, budgets, problems), strict=True)


def _refit(objective: Objective, solver: Solver, done: Callable[[], None], design: Design) -> Fits:
    fits = next(_by_solver(objective, [solver], design, objective.optimum(design)))[1]
    done()
    return fits


def _count(progress: Progress | None, counter: Iterator[int], total: int) -> None:
    if progress:
        progress(min(1.0, next(counter) / total))
