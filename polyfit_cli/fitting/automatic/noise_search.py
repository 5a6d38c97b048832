"""Find the noise pattern that gives the shortest account of some points.

Each pattern is a whitening, so all of them reuse the same least squares. Their parameters are
searched for on a pilot sample, which for all but long files is every point.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import numpy as np

from polyfit_cli.core.arrays import BLOCK, Bools, Floats, Ints, blocks, squares
from polyfit_cli.core.correlation import Whitener
from polyfit_cli.core.distributions import f_above
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.reduce.triangle import reduce
from polyfit_cli.fitting.automatic import noise_fits
from polyfit_cli.fitting.automatic.account import PRICES, Account, Points, account
from polyfit_cli.fitting.automatic.noise_fits import BEYOND, HIDDEN, Systems, up_to
from polyfit_cli.fitting.patterns import drift, likeness, local_scatter, typical
from polyfit_cli.model.noise import Pattern

PILOT = 4096  # rows
SMOOTH = 5.0  # residuals this many times their local scatter are a missed curve, and not noise
LUMPY = 2.2  # a drift's steps are of one size: their RMS is not this many times the typical one


def best_account(
    points: Points,
    kinds: Collection[str],
    plain: Account | None = None,
    unlikely: Collection[str] = (),
) -> Account:
    """Under the one kind of noise that is given, or the best of several.

    `plain` is the account under constant noise, if that is known. The `unlikely` kinds are not
    tried in its place.
    """
    plain = plain or account(points, Pattern())
    if list(kinds) == ["constant"] or (plain.exact and len(kinds) > 1):
        return _cautious(plain)
    if points.are_copies and "shared" in kinds:
        return _of_copies(points)
    some = pilot(points)
    if len(kinds) == 1:
        return _estimated(points, some, next(iter(kinds)))[1]()
    best, likely = plain, [kind for kind in kinds if kind not in unlikely]
    if "proportional" in likely and _spans_a_range(points):
        length, complete = _estimated(points, _up_to(some, plain.size + HIDDEN), "proportional")
        if length < (plain if some is points else account(some, Pattern())).length:
            best = _better(best, complete())
    # A correlation is tried on the points as they are, and on top of proportional noise.
    for base in [plain] if best is plain else [best, plain]:
        for kind in _worth_trying(base, likely if base is plain else kinds):
            best = _better(best, _with_correlation(base, kind, best.length))
    return _cautious(best)


def _up_to(points: Points, size: int) -> Points:
    return replace(points, wanted=up_to(points.wanted, size))


def _better(best: Account, rival: Account | None) -> Account:
    return rival if rival and rival.length < best.length and not is_smooth(rival) else best


def _of_copies(points: Points) -> Account:
    """Rows that repeat exactly share all of their error, so each level counts once."""
    found = account(points, Pattern("shared", share=1 - 1e-9))
    return replace(found, reduced=replace(found.reduced, rows=points.levels.count))


def _with_correlation(base: Account, kind: str, to_beat: float) -> Account | None:
    whole = replace(base.points, sample=base.sample)
    some, y_err = pilot(whole), base.sample.y_err
    if some is whole:
        to_beat -= PRICES[kind] + PRICES[base.pattern.kind]
        to_beat -= 0.0 if y_err is None else float(np.log(y_err).sum())
    else:  # a long file can show a correlation that its pilot cannot
        to_beat = np.inf
    length, pattern = _correlated(_up_to(some, base.size + BEYOND), kind, to_beat)
    if length >= to_beat:
        return None
    if y_err is not None:
        pattern = replace(base.pattern, share=pattern.share, length=pattern.length)
    sample = replace(base.sample, correlation=pattern.correlation)
    return Account(base.points, pattern, sample, reduce(sample, whole.space, whole.top))


def _cautious(found: Account) -> Account:
    """Where the residuals are misfit, no order may be worse between the points than a lower one."""
    gaps = len(found.points.sizes) > 1 and found.leverage[found.size - 1] > 2
    return replace(found, wild=1.0) if gaps and not found.exact and is_smooth(found) else found


def pilot(points: Points) -> Points:
    """Clusters of levels all over the range, with gaps of every size to show any correlation."""
    if points.sample.rows <= PILOT:
        return points
    levels, random = points.levels, np.random.default_rng(0)
    wanted = int(np.clip(PILOT * levels.count // points.sample.rows, PILOT // 8, PILOT))
    chosen = np.arange(min(levels.count, wanted))
    if levels.count > wanted:
        anchors = np.linspace(0, levels.count, wanted // 16, endpoint=False)
        offsets = np.concatenate([np.arange(8), np.geomspace(8, max(16, anchors[1]), 9)[:-1]])
        chosen = (anchors[:, None] + offsets).astype(np.int64)
        chosen = np.unique(np.append(chosen, levels.count - 1).clip(max=levels.count - 1))
    if levels.starts is None:
        return points.take(chosen)
    rows: list[Ints] = []
    most = max(8, PILOT // len(chosen))
    for start, size in zip(levels.starts[chosen], levels.sizes(chosen), strict=True):
        rows.append(start + (np.arange(size) if size <= most else random.choice(size, most, False)))
    return points.take(np.concatenate(rows))


def is_smooth(found: Account) -> bool:
    """Whether what the account calls noise is in truth a curve that it has missed."""
    levels = found.points.levels
    means, errors = found.level_misses
    local = local_scatter(levels.distinct, means, errors)
    if found.pattern.length and (correlation := found.pattern.correlation):
        whiten, x = Whitener(correlation), levels.distinct
        for rows in blocks(len(x), BLOCK):
            means[rows] = whiten(x[rows], means[None, rows])[0]
        # Back in the units of y, these are what each level adds to the drift before it.
        means *= np.exp(whiten.log_determinant / (2 * len(x)))
    surprises = np.divide(means, errors, out=means)
    if found.pattern.length and squares(surprises) > len(means) * (LUMPY * typical(surprises)) ** 2:
        return True  # a step or a peak
    alike = float(likeness(surprises))
    return typical(surprises) > SMOOTH * local > 0 or (alike > 0.5 and alike**2 * len(means) > 9)


def _spans_a_range(points: Points) -> bool:
    sizes = np.abs(points.sample.y[0, :: 1 + points.sample.rows // PILOT])
    return bool(sizes.max() > 2 * sizes.min())


def _worth_trying(plain: Account, kinds: Collection[str]) -> list[str]:
    if "serial" not in kinds and not ("shared" in kinds and plain.points.levels.repeats):
        return []
    means, errors = plain.level_misses
    scores, rss = np.divide(means, errors, out=means), plain.reduced.tail[:, plain.size]
    hints = hints_of_correlation(scores[None], rss, plain.sample.rows, plain.size)
    return [kind for kind, hinted in hints.items() if hinted[0] and kind in kinds]


def hints_of_correlation(scores: Floats, rss: Floats, rows: int, size: int) -> dict[str, Bools]:
    """Cheap and generous tests, so that clean points do not pay for the search.

    Each set has a row of `scores`: the misses of its levels' means, over their errors.
    """
    levels, hints = scores.shape[1], {}
    # A high order may itself be the mark of correlated noise, which it then hides.
    suspicious, every = size > 3 and rows <= PILOT, np.ones(len(scores), bool)
    if levels < rows:
        between, within, explained = levels - size, rows - levels, squares(scores)
        f = explained / max(between, 1) * within / np.maximum(rss - explained, 1e-300)
        hints["shared"] = every if suspicious or between < 2 else f_above(f, between, within) < 0.02
    if levels >= 12:
        hints["serial"] = every if suspicious else drift(scores) > (2 if rows <= PILOT else 3.5)
    return hints


def _estimated(points: Points, some: Points, kind: str) -> tuple[float, Callable[[], Account]]:
    """The pilot's length under this kind of noise, and how to get the account of all the points."""
    if kind == "proportional":
        [length], [floor], [series] = noise_fits.proportional(_systems(some))
        curve = Curve(some.space, series, np.zeros((0, len(series))))
        pattern = Pattern(kind, floor=float(floor))
        return length + PRICES[kind], partial(account, points, pattern, curve)
    length, pattern = _correlated(some, kind, np.inf)
    return length + PRICES[kind], partial(account, points, pattern)


def _correlated(points: Points, kind: str, to_beat: float) -> tuple[float, Pattern]:
    if kind == "shared":
        [length], [share] = noise_fits.shared(_systems(points))
        return length, Pattern(kind, share=float(share))
    distinct, limit = points.levels.distinct[None], np.array([to_beat])
    [length], [share], [reach] = noise_fits.serial(_systems(points), distinct, limit)
    return length, Pattern(kind, share=float(share), length=float(reach))


def _systems(points: Points) -> Systems:
    t, y = points.sample.system(points.space, int(points.sizes[-1]))
    both = np.concatenate([t, y[:, None]], axis=1)
    return Systems(points.sample.x, both, points.sizes, not points.through_origin)
