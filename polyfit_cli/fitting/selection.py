"""Choose an order and a lambda by their score."""

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints
from polyfit_cli.core.reduce.refinement import refine
from polyfit_cli.core.status import Status
from polyfit_cli.fitting.criteria.criterion import Criterion
from polyfit_cli.fitting.scores import Scores

TIE = 1e-12  # scores that agree this closely, relative to their size, differ only by rounding
FAR_BETTER = 10.0  # in a score that is a logarithm


def winners(scores: Scores, criterion: Criterion, one_se: bool) -> Ints:
    """Each draw's best order and lambda, as `choose` gives it. One alone needs no score to win."""
    status, design = scores.fits.status, scores.design
    if status[0].size == 1:
        return np.where(status.ravel() == Status.diverged, -1, 0)
    cost = criterion.cost(scores.once(criterion.compute))
    if criterion.is_error:  # errors at rounding level are all equally good
        cost = np.maximum(cost, scores.rmse(100 * scores.rounding_rss))
    trusted = scores.optimum.status != Status.inaccurate
    if not trusted.all():
        # Rounding can flatter a score a little. It is no reason to prefer a far worse fit.
        least = np.where(trusted & np.isfinite(cost), cost, np.inf).min(axis=(1, 2), keepdims=True)
        trusted |= cost < (least / 2 if criterion.is_error else least - FAR_BETTER)
    best = choose(cost, trusted, design.sizes, design.lambdas)
    if not (one_se and criterion.standard_error):
        return best
    # The one-standard-error rule (Breiman, Friedman, Olshen and Stone, 1984).
    reach = (cost + np.nan_to_num(criterion.standard_error(scores))).reshape(len(cost), -1)
    near = cost <= reach[np.arange(len(cost)), best][:, None, None]
    return choose(np.where(near, scores.optimum.dof, np.nan), trusted, design.sizes, design.lambdas)


def confirm(scores: Scores, choice: int) -> None:
    """Clear a selected least-squares fit of being `inaccurate`, if refining it converges.

    The status rests on an estimate for the unrefined fit, and the saved model is refined.
    """
    design, ridge = scores.design, scores.design.ridge
    i, j = divmod(choice, len(design.lambdas))
    if choice < 0 or scores.fits is not ridge or ridge.status[0, i, j] != Status.inaccurate:
        return
    if design.lambdas[j] or ridge.undetermined[i, j] or design.sample.correlation:
        return
    curve = ridge.leading(1)[1][0, i, j, : design.sizes[i]]
    if refine(design.sample, design.basis.space, design.reduced, curve).converged:
        ridge.status[0, i, j] = Status.optimal


def choose(score: Floats, trusted: Bools, orders: Ints, lambdas: Floats) -> Ints:
    """Each draw's best fit, as an index into the flattened (orders, lambdas), or -1 for none.

    The lowest score wins, and a tie goes to the lowest order, then the largest lambda.
    An undefined score never wins; an untrusted one only if no trusted one is defined.
    """
    preference = np.lexsort((np.tile(-lambdas, len(orders)), np.repeat(orders, len(lambdas))))
    score = score.reshape(len(score), -1)[:, preference]
    defined = np.isfinite(score)
    eligible = defined & trusted.reshape(score.shape)[:, preference]
    eligible |= defined & ~eligible.any(axis=1, keepdims=True)
    score = np.where(eligible, score, np.inf)
    best = score.min(axis=1, keepdims=True)
    winner = (score <= best + TIE * np.abs(best)).argmax(axis=1)
    return np.where(defined.any(axis=1), preference[winner], -1)
