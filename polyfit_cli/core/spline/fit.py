"""Least-squares splines with given knots, a given number of pieces, or neither.

x ascends and may repeat. `sigma` is the known factor on `y_err`, or None to estimate it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from polyfit_cli.core.arrays import Floats, squares
from polyfit_cli.core.polynomial.piecewise import Piecewise
from polyfit_cli.core.spline.knots import grown, ladder, most_pieces, polished
from polyfit_cli.core.spline.solve import Solution
from polyfit_cli.core.spline.trial import Bins, Trial
from polyfit_cli.errors import KeyFault

RIVALS = 2  # larger counts that the intervals allow for
MOST_AUTOMATIC = 50
MOST_PLACED = 200
PATIENCE = 4  # counts tried beyond the best
EXACT = 1e-6  # residuals below this share of y's spread earn no more pieces
MOST_SWING = 1.5  # times the single polynomial's, beyond which a count is not offered


class Spline(NamedTuple):
    curve: Piecewise
    order: int
    pieces: int
    rss: float  # weighted
    dof: float  # the coefficients, plus the knots if they were placed here
    noise: float  # sigma as given, or estimated on rows - dof
    score: float  # a description length; lower is better
    as_given: Piecewise | None = None  # the curve, if its count had not been chosen


def with_knots(
    x: Floats,
    y: Floats,
    y_err: Floats | None,
    sigma: float | None,
    order: int,
    knots: Sequence[float] | Floats,
) -> Spline:
    joins = np.sort(np.asarray(knots, dtype=float))
    _check_knots(x, joins)
    _check_size("knots", x, sigma, order, len(joins) + 1)
    return _fitted(x, y, y_err, sigma, order, joins, placed=False)


def with_count(
    x: Floats, y: Floats, y_err: Floats | None, sigma: float | None, order: int, count: int
) -> Spline:
    if not 1 <= count <= MOST_PLACED:
        raise KeyFault("pieces", f"must be from 1 to {MOST_PLACED}, not {count}")
    trial = _one_piece(x, y, y_err, sigma, order)
    if count > (most := most_pieces(trial.bins, order)):
        raise KeyFault(
            "pieces",
            f"{len(trial.bins.x)} distinct x support at most {most} of order {order}, not {count}",
        )
    for step in ladder(count)[1:]:
        trial = grown(trial, step)
    return _placed(x, y, y_err, sigma, polished(trial))


def automatic(
    x: Floats, y: Floats, y_err: Floats | None, sigma: float | None, order: int
) -> tuple[Spline, list[Spline]]:
    """The spline with the lowest score, and that of each count tried, fewest pieces first."""
    trial = _one_piece(x, y, y_err, sigma, order)
    trials, splines = {1: trial}, {1: _placed(x, y, y_err, sigma, trial)}

    def offer(trial: Trial) -> None:
        if trial.swing <= MOST_SWING * trials[1].swing:
            spline = _placed(x, y, y_err, sigma, trial)
            if spline.score < splines.get(spline.pieces, spline._replace(score=math.inf)).score:
                trials[spline.pieces], splines[spline.pieces] = trial, spline

    def best() -> int:
        return min(splines, key=lambda count: splines[count].score)

    counts = ladder(min(most_pieces(trial.bins, order), MOST_AUTOMATIC))
    for step, count in enumerate(counts[1:], start=1):
        trial = grown(trial, count)
        offer(trial)
        if step - counts.index(best()) >= PATIENCE and not _runs(trial):
            break
    # Better knots can make fewer pieces enough, so work down from the best.
    for count in sorted((count for count in trials if count <= best()), reverse=True):
        offer(polished(trials[count]))
        if best() > count:
            break
    richer = [splines[count] for count in sorted(splines) if count > best()][:RIVALS]
    return _allowing_for(richer, splines[best()]), [splines[count] for count in sorted(splines)]


def _allowing_for(rivals: list[Spline], chosen: Spline) -> Spline:
    """Add what more pieces would have changed to the uncertainty, as the count was chosen."""
    nodes = chebyshev.chebpts1(chosen.order + 1)
    pieces = []
    for piece in chosen.curve.pieces:
        x = piece.space.centre + piece.space.half * nodes
        rows = [chebyshev.chebfit(nodes, r.curve(x) - piece(x), chosen.order) for r in rivals]
        factor = np.vstack([piece.covariance_factor, *rows])
        if chosen.pieces == 1:  # one polynomial is stored with a square factor
            factor = np.asarray(np.linalg.qr(factor, mode="r"))
        pieces.append(replace(piece, covariance_factor=factor))
    return chosen._replace(curve=Piecewise(tuple(pieces)), as_given=chosen.curve)


def leverage(spline: Spline, x: Floats, y_err: Floats | None) -> Floats:
    """The diagonal of the hat matrix at the points that were fitted, placed knots included."""
    curve, noise = spline.as_given or spline.curve, spline.noise
    if not noise:
        noise = 1.0
        curve = Solution(x, np.zeros(len(x)), y_err, spline.order, curve.knots).curve(noise, False)
    errors = curve.std_error(x) / noise
    return np.minimum((errors if y_err is None else errors / y_err) ** 2, 1.0)


def _runs(trial: Trial) -> bool:
    """Whether neighbouring residuals are so alike that a shape is still to be found."""
    r = trial.residuals * np.sqrt(trial.bins.weight)
    inexact = trial.rss > (EXACT**2) * float(trial.bins.weight @ trial.bins.y**2)
    return inexact and float(r[1:] @ r[:-1]) > 3 * trial.rss / math.sqrt(len(r))


def _one_piece(
    x: Floats, y: Floats, y_err: Floats | None, sigma: float | None, order: int
) -> Trial:
    _check_size("pieces", x, sigma, order, 1)
    return Trial(Bins.of(x, y, y_err), order, np.empty(0))


def _placed(
    x: Floats, y: Floats, y_err: Floats | None, sigma: float | None, trial: Trial
) -> Spline:
    knots = x[0] + trial.knots * (x[-1] - x[0])
    return _fitted(x, y, y_err, sigma, trial.order, knots, placed=True)


def _fitted(
    x: Floats,
    y: Floats,
    y_err: Floats | None,
    sigma: float | None,
    order: int,
    knots: Floats,
    placed: bool,
) -> Spline:
    solution = Solution(x, y, y_err, order, knots)
    rows, rss, dof = len(x), solution.rss, order + 1 + len(knots)
    if placed:
        dof += len(knots)
    length = dof / 2 * math.log(rows)
    if sigma is None:
        noise = math.sqrt(rss / (rows - dof))
        centred = y - np.average(y, weights=None if y_err is None else y_err**-2.0)
        spread = float(squares(centred if y_err is None else centred / y_err))
        floor = max(EXACT**2 * spread, 1e-300)
        # As in the corrected AIC, parameters cost more when few rows are left over.
        score = rows / 2 * math.log(max(rss, floor) / rows) + length * rows / (rows - dof)
    else:
        noise, score = sigma, rss / sigma**2 / 2 + length
    curve = solution.curve(noise, placed)
    return Spline(curve, order, len(knots) + 1, rss, float(dof), noise, score)


def _check_knots(x: Floats, knots: Floats) -> None:
    for knot in knots:
        if not x[0] < knot < x[-1]:
            raise KeyFault(
                "knots", f"{knot:.15g} is not inside the range of x, {x[0]:.15g} to {x[-1]:.15g}"
            )
    if len(repeated := knots[1:][np.diff(knots) == 0]):
        raise KeyFault("knots", f"{repeated[0]:.15g} is repeated")
    # With two in every piece, and enough in all, the Schoenberg-Whitney conditions hold.
    distinct, edges = x[np.append(True, x[1:] != x[:-1])], [x[0], *knots, x[-1]]
    counts = np.diff(np.searchsorted(distinct, knots), prepend=0, append=len(distinct))
    if counts[j := int(counts.argmin())] < 2:
        raise KeyFault(
            "knots",
            f"too few points between {edges[j]:.15g} and {edges[j + 1]:.15g}: "
            f"a piece needs 2 distinct x, and this has {counts[j]}",
        )


def _check_size(key: str, x: Floats, sigma: float | None, order: int, pieces: int) -> None:
    size, distinct = order + pieces, 1 + np.count_nonzero(np.diff(x))
    if distinct < size:
        raise KeyFault(key, f"too few points: {size} coefficients, but {distinct} distinct x")
    if sigma is None and len(x) == size:
        raise KeyFault(key, f"too few points: {size} coefficients leave none to estimate the noise")
