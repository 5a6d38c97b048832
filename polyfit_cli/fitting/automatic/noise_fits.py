"""The parameters of each kind of noise that give the shortest description of some points.

Every search runs on a stack of point sets at once, which may be one set or many groups.
"""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, blocks
from polyfit_cli.core.correlation import whiten_each
from polyfit_cli.core.reduce.householder import factor
from polyfit_cli.core.reduce.triangle import Reduced, from_triangle
from polyfit_cli.fitting.automatic.account import lengths

STACK = 2**17  # floats of whitened points that are factored in one call
HIDDEN = 12  # terms that the scatter at the top of proportional noise may hide
BEYOND = 2  # terms that are tried under a correlation, which takes the place of some and adds none
FLOORS = 10 ** -np.arange(0.5, 10.1, 0.5)  # as shares of the largest y
LOGITS = -5.0, 9.0  # the bounds of ln(share / (1 - share))
COMPASS = np.array([[1, 0], [-1, 0], [0, 1 / 3], [0, -1 / 3]])


class Systems(NamedTuple):
    """Sets of equally many points, each in order of x."""

    x: Floats  # (sets, points)
    both: Floats  # (sets, size + 1, points): T' with y below it
    sizes: Ints  # to choose among
    has_constant: bool

    def described(self, whitened: Floats, log_determinant: Floats) -> tuple[Reduced, Floats]:
        """The triangle of each whitened copy of a system, and its length at each size."""
        rows, size = whitened.shape[2], whitened.shape[1] - 1
        reduced = from_triangle(factor(whitened[:, :-1], whitened[:, -1]), rows, size)
        by_size = reduced.tail, np.abs(reduced.r[:, :1, 0]), log_determinant
        return reduced, lengths(self.sizes, rows, *by_size, constant=self.has_constant)


def up_to(sizes: Ints, size: int) -> Ints:
    """A search costs the square of the highest size, and most are far too high."""
    return sizes[: np.searchsorted(sizes, size) + 1]


def proportional(systems: Systems) -> tuple[Floats, Floats, Floats]:
    """Each set's length, floor and curve, by iteratively reweighted least squares."""
    t, y = systems.both[:, :-1], systems.both[:, -1]
    largest, each = np.abs(y).max(axis=1, keepdims=True), np.arange(len(y))[:, None]
    floors = np.where(largest, largest, 1.0) * FLOORS
    tried = floors > np.abs(y).min(axis=1, keepdims=True) / 10
    # Where y changes sign, one near 0 is chance, and says little of a floor.
    tried[np.sign(y.min(axis=1)) != np.sign(y.max(axis=1)), 12:] = False
    tried[:, 0] = True
    floors, tried, curves = floors[:, tried.any(axis=0)], tried[:, tried.any(axis=0)], y[:, None]
    for kept in (3, 2, 1):
        y_err = np.hypot(floors[..., None], curves)
        whitened = (systems.both[:, None] / y_err[:, :, None]).reshape(floors.size, -1, y.shape[1])
        reduced, by_size = systems.described(whitened, 2 * np.log(y_err).sum(axis=2).ravel())
        used = np.arange(t.shape[1]) < systems.sizes[by_size.argmin(axis=1), None]
        series = np.matvec(reduced.r_inverse, reduced.z * used).reshape(*floors.shape, -1)
        length = np.where(tried, by_size.min(axis=1).reshape(floors.shape), np.inf)
        best = each, length.argsort(axis=1, kind="stable")[:, :kept]
        floors, tried, series = floors[best], tried[best], series[best]
        curves = series @ t
    return length.min(axis=1), floors[:, 0], series[:, 0]


def shared(systems: Systems) -> tuple[Floats, Floats]:
    """Each set's length and share: from a coarse grid of its logit, and then ever shorter steps."""
    search, every = _Search(systems), np.arange(len(systems.x))
    grid = [(logit, -np.inf) for logit in np.arange(LOGITS[0], LOGITS[1] + 6, 2)]
    search.go(every, np.tile(grid, (len(every), 1, 1)))
    for step in (1.0, 0.5, 0.25):
        search.go(every, search.place[:, None] - step * COMPASS[:2])
    return search.length, search.parameters(search.place)[0]


def serial(systems: Systems, distinct: Floats, to_beat: Floats) -> tuple[Floats, Floats, Floats]:
    """Each set's length, share and reach along x, from a coarse grid and then a compass search.

    `distinct` is each set's x without repeats. A set is given up once it cannot reach `to_beat`.
    """
    search, sets, gaps = _Search(systems), np.arange(len(distinct)), np.diff(distinct)
    span = distinct[:, -1] - distinct[:, 0] if gaps.size else np.full(len(sets), 2.0)
    least, most = np.log([np.quantile(gaps, 0.25, axis=1) / 2 if gaps.size else span, span])
    low, high = (
        np.column_stack(np.broadcast_arrays(*end))
        for end in zip(LOGITS, (least, most), strict=True)
    )
    steps = np.ceil((most - least) / 1.6)[:, None]
    share = np.minimum(np.arange(steps.max() + 1) / np.maximum(steps, 1), 1)
    logs = least[:, None] + share * (most - least)[:, None]
    search.go(sets, np.hstack([np.dstack(np.broadcast_arrays(logit, logs)) for logit in (-1, 3)]))
    for step in (2.0, 2.0, 1.0, 0.5):
        left_to_gain = step * systems.x.shape[1] / 20
        if not len(sets := sets[search.length[sets] <= to_beat[sets] + left_to_gain]):
            break
        moves = search.place[sets, None] + step * COMPASS
        search.go(sets, moves.clip(low[sets, None], high[sets, None]))
    return search.length, *search.parameters(search.place)


class _Search:
    """Holds each set's best place so far: the logit of its share and the log of its reach."""

    def __init__(self, systems: Systems) -> None:
        self.systems, self.length = systems, np.full(len(systems.x), np.inf)
        self.place = np.full((len(systems.x), 2), np.nan)

    @staticmethod
    def parameters(places: Floats) -> tuple[Floats, Floats]:
        return 1 / (1 + np.exp(-places[:, 0])), np.exp(places[:, 1])

    def go(self, sets: Ints, places: Floats) -> None:
        """Move each set to the best of its places, of shape (sets, places, 2), if it gains."""
        x, both, *_ = self.systems
        owners, flat = np.repeat(sets, places.shape[1]), places.reshape(-1, 2)
        found = np.empty(len(owners))
        for some in blocks(len(owners), 1 + STACK // both[0].size):
            own = owners[some]
            whitened = whiten_each(x[own], both[own], *self.parameters(flat[some]))
            found[some] = self.systems.described(*whitened)[1].min(axis=1)
        best = np.arange(len(sets)) * places.shape[1] + found.reshape(len(sets), -1).argmin(axis=1)
        best = best[(found[best] < self.length[sets]) | np.isnan(self.place[sets, 0])]
        self.length[owners[best]], self.place[owners[best]] = found[best], flat[best]
