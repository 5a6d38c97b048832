"""Whether the residuals are more than noise, and which key would mend that.

Cheap tests find the symptom. The remedy is then read from an automatic account of the same
points, with more orders to choose from.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.arrays import EXACT, Floats
from polyfit_cli.core.distributions import two_sided
from polyfit_cli.core.sample import Sample
from polyfit_cli.fitting.automatic.account import Account, Points, account
from polyfit_cli.fitting.automatic.noise_search import PILOT, best_account, is_smooth, pilot
from polyfit_cli.fitting.automatic.outliers import GROSS, judge
from polyfit_cli.fitting.downweighted import Downweighted
from polyfit_cli.fitting.options import HIGHEST_ORDER, Options
from polyfit_cli.fitting.patterns import drift, lack_of_fit, typical
from polyfit_cli.fitting.residuals import Residuals
from polyfit_cli.model.noise import KINDS, Pattern

RISK = 0.001  # of a false alarm, for each test
FURTHER = 3  # orders that are tested for
WIDEST = 60  # the highest order that is looked at for a remedy, unless the grid went higher
IN_PIECES = "a curve in pieces, with `pieces=auto`"


class Structure(NamedTuple):
    warning: str = ""
    cannot_follow: bool = False  # no order would mend it, so the summary says it too


def structure(residuals: Residuals, options: Options) -> Structure:
    model = residuals.model
    if residuals.are_levelled or residuals.fitted.exact:
        return Structure()
    size, pattern = len(model.polynomial.chebyshev), model.noise.pattern
    # Outliers are left out, so that they can neither hide a pattern nor pass for one.
    # Among very many points, a few that are not gross can do neither.
    at, robust = residuals.fitted.outliers, isinstance(residuals.fitted, Downweighted)
    many = residuals.used.rows > PILOT and not robust
    if many and not (np.abs(residuals.fitted.at(at)[1]) > GROSS).any():
        at = at[:0]
    used = residuals.used.correlated(None)
    own = Points(used, options.through_origin, np.array([size]))
    points = own.without(at)
    if points.rank < min(size, own.rank) or points.sample.rows <= size + 1:
        points = own
    symptom = (
        "" if pattern.share else _symptom(points, residuals, refit=robust or points is not own)
    )
    stated = model.noise.known or model.noise.weighted
    if not (stated or pattern.kind != "constant") and _fans_out(used, residuals.fitted.residuals):
        symptom = (
            "The scatter grows with the curve, so the intervals are too narrow where it is high."
        )
    at_edge = len(options.order) > 1 and model.order == max(options.order)
    if not (symptom or at_edge or pattern.share):
        return Structure()

    some = _widened(pilot(points if robust else own), size, model.noise.weighted)
    if pattern.share and not at_edge and not _may_be_a_curve(some, residuals):
        return Structure()
    kinds = ["constant"] if stated else list(KINDS)
    if options.automatic and options.outliers != "keep":
        opinion = best_account(some, kinds)
    else:
        opinion = judge(some, kinds, options.random_starts()).rest
    order = opinion.size - 1 + options.through_origin
    follows = opinion.exact or not (is_smooth(opinion) or _drifts(opinion))
    if not follows and stated and not robust and (drifting := _under_serial_noise(some)):
        return Structure(f"{symptom} {drifting}".strip())
    if order > max(options.order) and len(options.order) > 1 and follows:
        wider = min(max(order + 2, max(options.order) + 5), limits.ORDER, some.levels.count - 1)
        cause = f"The best order, {model.order}, is the last one tried." if at_edge else symptom
        advice = f"Widen the grid, as in `order={min(options.order)}..{wider}`."
        if options.automatic and model.order >= HIGHEST_ORDER:
            advice += f" Or try {IN_PIECES}."
        return Structure(f"{cause or f'Order {order} explains what is taken for noise.'} {advice}")
    if not symptom:
        return Structure()
    if not follows:
        return Structure(
            "No polynomial follows these points well: the residuals show structure along x, and "
            "the intervals may be too narrow. Try a narrower range of x, the logarithm of x or "
            f"y, or {IN_PIECES}.",
            cannot_follow=True,
        )
    keys = [f"`order={order}`"] if order > model.order else []
    if robust:  # it takes no noise model
        if "proportional" in opinion.pattern.kinds:
            keys.append("a `y_err` that grows as the scatter does")
    elif len(opinion.pattern.kinds) > 1 and not options.automatic:
        keys = ["no `order`, so that polyfit models the noise"]
    elif opinion.pattern.kind not in ("constant", pattern.kind):
        keys.append(f"`noise={opinion.pattern.kind}`")
    if not keys and model.lambda_:
        keys.append("a smaller `lambda`")
    if not keys:
        keys.append(
            "another `order`" if robust else "another `order`, or `noise=serial` if it is a drift"
        )
    return Structure(f"{symptom} Try {' with '.join(keys)}.")


def _symptom(points: Points, residuals: Residuals, *, refit: bool) -> str:
    sample, levels, size = points.sample, points.levels, int(points.sizes[0])
    further = np.arange(size, size + FURTHER + 1)
    wider = account(replace(points, wanted=further), Pattern())
    if wider.reduced.tail[0, size] <= EXACT**2 * wider.reduced.tail[0, 0]:
        return ""
    if refit:
        scores = np.divide(*sample.level_misses(account(points, Pattern()).curve))
    else:
        scores = sample.level_scores(residuals.fitted.residuals)
    if levels.count < sample.rows:
        pure_error = sample.pure_error
        f, p = lack_of_fit(pure_error + scores @ scores, np.array(float(size)), pure_error, levels)
        if p < RISK:
            return (
                f"Lack of fit: the means at each x miss the curve by more than the scatter about "
                f"them allows (F = {f:.4g}, p = {p:.1g}), so the intervals may be too narrow."
            )
    higher = (k for k in further[1:].tolist() if k <= wider.reduced.rank and k < sample.rows)
    if drift(scores) > two_sided(2 * RISK) or any(wider.p_value(size, k) < RISK for k in higher):
        return "The residuals show structure along x, so the intervals may be too narrow."
    return ""


def _fans_out(sample: Sample, residuals: Floats) -> bool:
    """Whether the residuals' sizes rise with the curve's, by Spearman's rank correlation."""
    share = slice(None, None, 1 + sample.rows // 20_000)
    heights = np.abs(sample.y[0, share] - residuals[share])
    if np.ptp(heights) <= EXACT * np.abs(sample.y[0, share]).max():  # the curve is flat
        return False
    sizes = np.abs(residuals[share])[np.argsort(heights, kind="stable")]
    n = len(sizes)
    if n < 12 or typical(sizes[-n // 3 :]) < 1.5 * typical(sizes[: n // 3]):
        return False
    ranks = np.searchsorted(np.sort(sizes), sizes) + 0.0
    return bool(np.corrcoef(ranks, np.arange(n))[0, 1] * np.sqrt(n - 1) > two_sided(2 * RISK))


def _widened(points: Points, size: int, weighted: bool) -> Points:
    sample = points.sample if weighted else replace(points.sample, y_err=None)
    highest = max(size + 1, min(max(WIDEST, size + 10), sample.rows // 2 + 1))
    return Points(sample, points.through_origin, np.arange(1, min(highest, limits.ORDER + 1) + 1))


def _may_be_a_curve(some: Points, residuals: Residuals) -> bool:
    """Whether a high order under constant noise could do as well as the correlation does."""
    pattern = residuals.model.noise.pattern
    return (
        residuals.used.rows > PILOT
        or account(some, Pattern()).length < account(some, pattern).length
    )


def _drifts(found: Account) -> bool:
    if found.pattern.share:
        return False
    means, errors = found.level_misses
    return float(drift(means / errors)) > two_sided(2 * RISK)


def _under_serial_noise(some: Points) -> str:
    plain = replace(some, sample=replace(some.sample, y_err=None))
    if best_account(plain, ["constant", "serial"]).pattern.kind != "serial":
        return ""
    return "It looks like a drift: try `noise=serial` in place of the stated errors."
