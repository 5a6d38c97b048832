"""What is decided about measured points before they are fitted: outliers, noise and order."""

from dataclasses import replace

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.record import record
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.automatic.account import Account, Points, account
from polyfit_cli.fitting.automatic.noise_search import best_account
from polyfit_cli.fitting.automatic.order import RIVALS
from polyfit_cli.fitting.automatic.outliers import NONE, Verdict, judge
from polyfit_cli.fitting.options import Options
from polyfit_cli.model.noise import KINDS, Pattern
lazy from polyfit_cli.core.stacked import stack
lazy from polyfit_cli.fitting.automatic.departed import monotone_account, x_err_account
lazy from polyfit_cli.fitting.automatic.screen import ROWS, screen

SCREENED = {"proportional", "serial"}
FEWEST_ROWS = 6  # with fewer, neither the noise nor an outlier can be told from chance


@record
class Decisions:
    given: Dataset
    account: Account  # of the points that are used
    dropped: Ints  # positions among the given points, in order of x
    distances: Floats  # of each of those from the curve, in standard deviations
    chose_noise: bool
    sought_outliers: bool

    @property
    def used(self) -> Dataset:
        """The points to fit, in order of x, with the weights or correlation of their noise."""
        points, space = self.account.points.sample, self.account.points.space
        sample = self.account.sample if points.x_err is None else points
        return replace(self.given, sample=sample, domain=(space.low, space.high))

    @property
    def dropped_rows(self) -> Ints:
        """Positions among the given points, in their own order."""
        return np.sort(self.given.sample.ascending.original(self.dropped))

    @property
    def too_few_rows(self) -> bool:
        return self.given.sample.rows < FEWEST_ROWS


def decide(dataset: Dataset, options: Options) -> Decisions | None:
    """None for a textbook fit that takes the points just as they are."""
    automatic = options.automatic
    if not (automatic or options.outliers == "drop" or options.noise not in ("auto", "constant")):
        return None
    points, enough = points_of(dataset, options), dataset.sample.rows >= FEWEST_ROWS
    if points.rank == 0:
        return None
    if dataset.sample.x_err is not None:
        return Decisions(dataset, x_err_account(points), NONE, np.zeros(0), False, False)
    stated = dataset.sigma is not None or dataset.sample.y_err is not None
    kinds = ["constant" if options.noise == "auto" or not enough else options.noise]
    if options.noise == "auto" and automatic and enough and not stated:
        kinds = list(KINDS)
    seek = enough and (options.outliers == "drop" or (automatic and options.outliers == "auto"))
    if _is_screened(dataset, options) and dataset.sample.rows in ROWS:
        verdict = _screened_verdict(points, options)
    elif seek:
        verdict = judge(points, kinds, options.random_starts())
    else:
        verdict = Verdict(best_account(points, kinds), NONE, np.zeros(0))
    rest = verdict.rest
    if options.monotone and automatic:
        rest = monotone_account(rest, len(kinds) > 1)
    return Decisions(dataset, rest, verdict.dropped, verdict.distances, len(kinds) > 1, seek)


def _is_screened(dataset: Dataset, options: Options) -> bool:
    """Whether noise and outliers are both left to polyfit, on points of equal weight."""
    stated = dataset.sigma is not None or not dataset.sample.is_plain
    left_open = options.automatic and options.noise == options.outliers == "auto"
    return left_open and not (stated or options.through_origin)


def _screened_verdict(points: Points, options: Options) -> Verdict:
    """From only those searches that the cheap tests leave a reason for."""
    plain = account(points, Pattern())
    cleared = _cleared(plain)
    whole = best_account(points, KINDS, plain, unlikely=cleared)
    if cleared == SCREENED and whole is plain:
        return Verdict(plain, NONE, np.zeros(0))
    return judge(points, KINDS, options.random_starts(), whole)


def _cleared(plain: Account) -> set[str]:
    """The kinds of noise that need no search."""
    points, sample, levels = plain.points, plain.sample, plain.points.levels.count
    if points.are_copies:
        return set()
    fits = stack(points.space.mapped(sample.x), sample.y, min(plain.size + RIVALS, levels))
    found = screen(fits, plain.orders, np.array([0]), levels)
    return {kind for kind in SCREENED if getattr(found, kind)[0]}


def check(dataset: Dataset, options: Options) -> None:
    """Refuse a noise model that these points cannot have."""
    if options.noise in ("auto", "constant"):
        return
    if dataset.sigma is not None or dataset.sample.y_err is not None:
        problem = (
            f"`{options.noise}` is estimated from the residuals, and `y_err` or `sigma` states"
        )
        raise KeyFault("noise", f"{problem} the noise. Remove one.")
    if dataset.sample.rows < FEWEST_ROWS:
        problem = f"`{options.noise}` needs at least {FEWEST_ROWS} rows to be estimated from."
        raise KeyFault("noise", problem)
    if options.noise == "shared" and points_of(dataset, options).levels.starts is None:
        raise KeyFault("noise", "`shared` needs rows with the same x, and no x repeats.")


def worth_trying(dataset: Dataset, options: Options) -> tuple[int, ...]:
    """With x_err each order is a fit of its own, and those far too high are slow to settle."""
    size = x_err_account(points_of(dataset, options)).size
    return tuple(np.array(options.order)[options.sizes <= size + RIVALS].tolist())


def points_of(dataset: Dataset, options: Options) -> Points:
    return Points(dataset.sample.ascending.sample, options.through_origin, np.sort(options.sizes))
