"""Find the gross outliers, and tell them from a steep end or a peak.

Trimming proposes suspects. Each must then be far from the best account of the other points, must
not look like part of the curve, and together they must shorten the description.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import EXACT, Floats, Ints
from polyfit_cli.core.bins import Misses, each_chosen, is_long
from polyfit_cli.core.distributions import two_sided
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.sample import Sample
from polyfit_cli.fitting.automatic import trimming
from polyfit_cli.fitting.automatic.account import Account, Points, account
from polyfit_cli.fitting.automatic.noise_search import best_account, pilot
from polyfit_cli.fitting.automatic.steep import NEIGHBOURS, belongs_to_curve
from polyfit_cli.model.noise import Pattern

GROSS = 10.0  # standard deviations
RISK = 0.001  # that few rows make the standard deviation so small that a clean point is that far
SPARE = 3  # degrees of freedom that the other points must leave
KINK = 5.0
MANY = 24  # points, among which a gross one makes a larger kink than that
WIDE_GAP = 0.4  # of half the range; beside one, it may not
TRIMMED_ROWS = 400
TRIMMED_SIZES = (2, 3, 4, 6, 9, 13)
NONE = np.zeros(0, np.int64)

Limit = Callable[[int, int], float]  # from the rows and the others' degrees of freedom


class Verdict(NamedTuple):
    rest: Account  # of the points that are not dropped
    dropped: Ints
    distances: Floats  # of each dropped point from the curve, in standard deviations


def gross(rows: int, freedom: int) -> float:
    return GROSS if freedom > 30 else max(GROSS, two_sided(RISK / rows, freedom))


def judge(
    points: Points, kinds: Collection[str], random: np.random.Generator, best: Account | None = None
) -> Verdict:
    """`best` is the best account of all the points, if that is known."""
    resolution = resolution_of(points.sample.y[0])
    some = pilot(points)
    if some is not points:  # so many rows that any point that far off shortens the description
        # This only proposes suspects, for which it is enough to know how wide the noise is.
        widths = [kind for kind in kinds if kind in ("constant", "proportional")]
        first = judge(some, widths or kinds, random).rest
        suspects = _suspects(points, first, resolution)
        return _settled(points, kinds, suspects, resolution)
    whole = Verdict(best or best_account(points, kinds), NONE, np.zeros(0))
    if whole.rest.exact or _surely_clean(whole.rest):
        return whole
    found = proposals(points, "proportional" in kinds, random, gross, protect=True)
    if len(found) > 1:
        found.sort(key=lambda proposal: _rough_length(points, *proposal))
    for suspects, _ in found[:2]:
        verdict = _settled(points, kinds, suspects, resolution, whole.rest)
        if verdict.rest.length + _price(points, verdict.dropped) < whole.rest.length:
            return verdict
    return whole


def proposals(
    points: Points, relative: bool, random: np.random.Generator, limit: Limit, *, protect: bool
) -> list[tuple[Ints, Floats | None]]:
    """The distinct sets of suspects that trimming finds at several orders, each with its y_err."""
    x, y, n = points.sample.x[0], points.sample.y[0], points.sample.rows
    # A mistyped x must not squeeze the other points into a corner of the range.
    inner = Space(float(x[n // 10]), float(x[-1 - n // 10]), points.through_origin)
    some = np.linspace(0, n - 1, min(n, TRIMMED_ROWS)).round().astype(np.int64)
    most = min(trimming.kept_count(len(some)) - SPARE, points.rank - 1)
    sizes = np.clip(TRIMMED_SIZES, points.sizes[0], points.sizes[-1])
    sizes = np.unique(sizes[sizes <= most])
    if not len(sizes) or trimming.kept_count(n) == n:
        return []
    plain = inner.matrix(x, sizes[-1]).clip(-1e50, 1e50)
    centred = y if points.through_origin else y - np.partition(y, n // 2)[n // 2]
    least, resolution = EXACT * np.partition(np.abs(y), n // 2)[n // 2], resolution_of(y)
    found: dict[tuple[bytes, bool], tuple[Ints, Floats | None]] = {}
    for y_err in _weightings(points, relative):
        scale = 1.0 if y_err is None else y_err
        t, values, best = plain / scale, centred / scale, np.ones(len(some), bool)
        for size in sizes.tolist():
            subsets = np.vstack([trimming.starts(len(some), size, random), best])
            best = trimming.trimmed(t[:size, some], values[some], subsets)
            inliers = np.zeros(n, bool)
            inliers[some[best]] = True
            for _ in range(6):  # readmit those that are near, until no more are
                misses, leverage, scatter = trimming.against(t[:size], values, inliers)
                distances = misses / (np.maximum(scatter, least / scale) * np.sqrt(1 + leverage))
                far = np.abs(distances) > 0.8 * limit(n, np.count_nonzero(inliers) - size)
                far &= ~inliers & (np.abs(misses * scale) > 1.5 * resolution)
                if not far.any() or (far | inliers).all():
                    break
                inliers = ~far
            suspects = np.flatnonzero(far)
            if protect and len(suspects):
                suspects = suspects[~belongs_to_curve(x, suspects, distances, leverage)]
            if len(suspects):
                found[suspects.tobytes(), y_err is None] = suspects, y_err
    return list(found.values())


def resolution_of(y: Floats) -> float:
    """The step between readings. Where most of them are equal, one step off is no outlier."""
    values, counts = np.unique(y[:: 1 + len(y) // 20_000], return_counts=True)
    if len(values) == 1 or counts.max() == 1:
        return 0.0
    step = float(np.diff(values).min())
    is_digit = np.isclose(np.log10(step), np.round(np.log10(step)), rtol=0, atol=1e-6)
    return step if len(values) > 2 or counts.min() > 1 or is_digit else 0.0


def _weightings(points: Points, relative: bool) -> Iterator[Floats | None]:
    """The stated y_err, and one in proportion to y that no single point can distort."""
    yield points.sample.y_err
    sizes = np.abs(points.sample.y[0])
    smooth = np.sort(
        [np.append(sizes[:1], sizes[:-1]), sizes, np.append(sizes[1:], sizes[-1:])], axis=0
    )[1]
    floor = max(np.partition(smooth, len(sizes) // 20)[len(sizes) // 20], 1e-10 * smooth.max())
    if relative and smooth.max() > 4 * floor > 0:
        yield np.hypot(floor, smooth)


def _surely_clean(whole: Account) -> bool:
    x, y_err = whole.sample.x[0], whole.sample.y_err
    if len(x) < MANY or np.diff(x).max() > WIDE_GAP * whole.points.space.half:
        return False
    return bool(kink(whole.residuals if y_err is None else whole.residuals / y_err) < KINK)


@np.errstate(all="ignore")
def kink(residuals: Floats) -> Floats:
    """How far any point stands out from its two neighbours, in standard deviations."""
    bends, low = np.abs(np.diff(residuals, 2)), 3 * residuals.shape[-1] // 10
    # For normal noise, 3 in 10 of the bends are below 0.385 of their standard deviation.
    return np.asarray(0.385 * bends.max(axis=-1) / np.partition(bends, low)[..., low])


def _rough_length(points: Points, suspects: Ints, y_err: Floats | None) -> float:
    rest = replace(points, sample=replace(points.sample, y_err=y_err)).without(suspects)
    if rest.rank == 0:
        return np.inf
    return account(rest, Pattern()).length + _price(points, suspects)


def _price(points: Points, dropped: Ints) -> float:
    return len(dropped) * float(price_of_dropping(points.sample.y[0]))


def price_of_dropping(y: Floats) -> Floats:
    """To describe one point: which it is, and its y anywhere in the range."""
    return np.asarray(np.log(y.shape[-1]) + np.log(np.ptp(y, axis=-1) + 1e-300) + 0.5)


def _settled(
    points: Points,
    kinds: Collection[str],
    suspects: Ints,
    resolution: float,
    whole: Account | None = None,
) -> Verdict:
    """Account for the other points, and look at the suspects again, until the two agree."""
    for rounds_left in reversed(range(4)):
        others = points.without(suspects)
        if others.rank < points.sizes[0] or (others.levels.count == 1 < points.levels.count):
            suspects, others = NONE, points
        rest = whole if whole and others is points else best_account(others, kinds)
        again = _suspects(points, rest, resolution)
        if rounds_left < 2:  # from here on they can only be cleared
            again = np.intersect1d(again, suspects)
        if not rounds_left or np.array_equal(again, suspects):
            break
        suspects = again
    return Verdict(rest, suspects, _distances(points.take(suspects), rest)[0])


def _suspects(points: Points, rest: Account, resolution: float) -> Ints:
    """The points that are grossly far from this account, and are no part of the curve."""
    x, n = points.sample.x[0], points.sample.rows
    if (freedom := rest.sample.rows - rest.size) < SPARE:
        return NONE
    limit = gross(n, freedom)

    def far(rows: slice) -> Ints:
        misses, deviation = _misses(points.sample.take(rows), rest)
        beyond = np.abs(misses) > np.maximum(limit * deviation, 1.5 * resolution)
        return np.asarray(rows.start + np.flatnonzero(beyond))

    chosen = None
    if is_long(points.sample) and rest.sample.y_err is None:
        bounds = Misses.of(points.sample, rest.curve.space, rest.curve.chebyshev[None])
        chosen = bounds.may_exceed(limit * rest.sigma)
    suspects = np.concatenate([NONE, *each_chosen(far, points.sample, chosen)])
    suspects = suspects[np.abs(_distances(points.take(suspects), rest)[0]) > limit]
    if not 0 < len(suspects) <= n - trimming.kept_count(n):
        return NONE
    # Only the suspects and the levels beside them matter from here on.
    near = _with_neighbours(x, suspects)
    distances, leverage = _distances(points.take(near), rest)
    at = np.searchsorted(near, suspects)
    return suspects[~belongs_to_curve(x[near], at, distances, leverage, rest)]


def _with_neighbours(x: Floats, rows: Ints) -> Ints:
    before = np.searchsorted(x, x[rows], "left") - 1
    after = np.searchsorted(x, x[rows], "right")
    beside = np.concatenate(
        [
            before,
            before + 1,
            after - 1,
            after,
            *(rows + k for k in range(-NEIGHBOURS, NEIGHBOURS + 1)),
        ]
    )
    near = np.zeros(len(x), bool)
    near[beside.clip(0, len(x) - 1)] = True
    return np.flatnonzero(near)


def _misses(sample: Sample, rest: Account) -> tuple[Floats, Floats | float]:
    """Each point's residual, and the standard deviation of the noise there."""
    curve = rest.curve(sample.x[0])
    y_err = rest.pattern.y_err(curve) if sample.y_err is None else sample.y_err
    deviation = rest.sigma if y_err is None else rest.sigma * y_err
    return sample.y[0] - curve, np.maximum(
        deviation, EXACT * np.abs(rest.curve.chebyshev).sum() + 1e-300
    )


def _distances(points: Points, rest: Account) -> tuple[Floats, Floats]:
    """In predicted standard deviations, which allow for the curve's own error; and the leverage."""
    misses, deviation = _misses(points.sample, rest)
    leverage = np.square(rest.sigma * rest.curve.std_error(points.sample.x[0]) / deviation)
    return misses / (deviation * np.sqrt(1 + leverage)), leverage
