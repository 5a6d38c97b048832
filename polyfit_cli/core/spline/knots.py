"""The search for knots: insert them where the fit is worst, then move them all downhill."""

from collections.abc import Iterable

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.spline.trial import Bins, Trial

GAP = 2.0  # the least distance between knots, in bins
ROUNDING = 1e-26  # a mean square residual that leaves nothing to gain


def most_pieces(bins: Bins, order: int) -> int:
    """So many that the coefficients and knots together are still fewer than the bins."""
    return max((len(bins.x) - order) // 2, 1)


def ladder(top: int) -> list[int]:
    """Counts of pieces up to `top`: each one to 8, and then steps of about a quarter."""
    counts = [1]
    while counts[-1] < top:
        counts.append(min(counts[-1] + max(counts[-1] // 4, 1), top))
    return counts


def grown(trial: Trial, count: int) -> Trial:
    """The best way to more pieces: split the worst, keep the knots' density, or start even."""
    ranks = trial.bins.rank(trial.edges)
    shares = np.arange(1, count) / count
    spread = np.interp(shares, np.linspace(0, 1, len(ranks)), ranks)
    starts = [_split(trial, count), _spaced(trial, spread), _spaced(trial, shares * ranks[-1])]
    return _best(_descended(start, steps=6) for start in starts)


def polished(trial: Trial) -> Trial:
    """Leave a local minimum by moving the least useful knots to where the fit is worst."""
    if not len(trial.knots):
        return trial
    trial, count = _descended(trial, steps=30), len(trial.knots) + 1
    # A round takes a fit for each knot, and with many knots no single one matters much.
    for _ in range(min(24 // count, 3)):
        fewer = [
            Trial(trial.bins, trial.order, np.delete(trial.knots, j)) for j in range(count - 1)
        ]
        fewer.sort(key=lambda one: one.cost)
        rival = _best(_descended(_split(one, count), steps=12) for one in fewer[:3])
        if rival.cost >= trial.cost * (1 - _negligible(trial)):
            break
        trial = _descended(rival, steps=30)
    return trial


def _best(trials: Iterable[Trial]) -> Trial:
    return min(trials, key=lambda trial: trial.cost)


def _negligible(trial: Trial) -> float:
    """A share of the sum of squares that is worth 0.02 in chi-squared."""
    return max(0.02 / len(trial.bins.x), 1e-5)


def _split(trial: Trial, count: int) -> Trial:
    """Halve the pieces whose residuals run furthest to one side, until there are `count`."""
    bins = trial.bins
    while (wanted := count - len(trial.starts)) > 0:
        run = np.cumsum(bins.weight * trial.residuals)
        drift = np.maximum.reduceat(run, trial.starts) - np.minimum.reduceat(run, trial.starts)
        misfit = drift**2 / np.add.reduceat(bins.weight, trial.starts)
        worst, ranks = np.argsort(-misfit, kind="stable"), bins.rank(trial.edges)
        middles = (ranks[:-1] + ranks[1:])[worst] / 2
        choices = middles[:2, None] if wanted == 1 else middles[None, :wanted]
        trial = _best([_spaced(trial, np.append(ranks[1:-1], new)) for new in choices])
    return trial


def _spaced(trial: Trial, ranks: Floats) -> Trial:
    """A trial with knots near these ranks, pushed apart to leave points in every piece."""
    bins, margin = trial.bins, (trial.order + 2) / 2
    offsets = margin + GAP * np.arange(len(ranks))
    slack = np.sort(ranks) - offsets
    slack = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    slack = slack.clip(0.0, len(bins.x) - 1 - margin - offsets[-1])
    return Trial(bins, trial.order, bins.at(slack + offsets))


def _descended(trial: Trial, steps: int) -> Trial:
    damping = 1 / len(trial.bins.x)
    for _ in range(steps):
        if trial.rss <= ROUNDING * trial.bins.weight.sum():
            break
        rival = _spaced(trial, trial.bins.rank(trial.moved(damping)))
        if rival.rss >= trial.cost or rival.cost >= trial.cost:
            damping *= 12
            continue
        gain, trial, damping = 1 - rival.cost / trial.cost, rival, damping / 4
        if gain < _negligible(trial):
            break
    return trial
