"""Where a curve rises and falls, and the x at which it takes a given y."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from polyfit_cli.core.arrays import EPS, Bools, Floats
from polyfit_cli.core.passes import fill_blocks
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.piecewise import Piecewise, in_pieces
from polyfit_cli.core.record import record

NODES = 2049


class Branch(NamedTuple):
    """A stretch on which the curve is monotonic, tabulated with y ascending."""

    x: Floats
    y: Floats
    slack: float  # the rounding error in y: a value no further past an end counts as on the branch

    def holds(self, y: Floats) -> Bools:
        return (y >= float(self.y[0]) - self.slack) & (y <= float(self.y[-1]) + self.slack)


@record
class Shape:
    curve: Curve | Piecewise
    low: float
    high: float

    @cached_property
    def inside(self) -> list[Branch]:
        """The branches over [low, high], from left to right. A flat curve has none."""
        turns = self._turns[(self._turns > self.low) & (self._turns < self.high)]
        edges = np.array([self.low, *turns, self.high])
        rise = np.diff(self.curve(edges))
        # A point of inflection with zero slope, as x^3 has at 0, is not a turn.
        moving = np.flatnonzero(np.abs(rise) > self._slack)
        if not moving.size:
            return []
        turning = moving[1:][np.diff(np.sign(rise[moving])) != 0]
        ends = [self.low, *edges[turning], self.high]
        return [self._branch(self._nodes(a, b)) for a, b in pairwise(ends)]

    @cached_property
    def outside(self) -> list[Branch]:
        """The curve's continuation on each side of the range, as far as its next turn."""
        branches = []
        for end, side in ((self.low, -1), (self.high, 1)):
            beyond = side * (self._turns - end)
            reach = beyond[beyond > 1e-9 * self.curve.space.half].min(
                initial=1e15 * self.curve.space.half
            )
            x = end + side * np.append(0, np.geomspace(1e-10 * self.curve.space.half, reach, NODES))
            branches.append(self._branch(x[np.isfinite(self.curve(x))]))
        return branches

    @property
    def direction(self) -> str:
        if len(self.inside) != 1:
            return "turns" if self.inside else "is flat"
        return "rises" if self.inside[0].x[0] < self.inside[0].x[-1] else "falls"

    @property
    def turning_points(self) -> list[float]:
        return [float(branch.x.max()) for branch in self.inside[:-1]]

    @property
    def roots(self) -> Floats:
        """Where the curve is 0 within the range. Where it only touches 0, that x counts once."""
        zero, ends = np.zeros(1), np.array([self.low, *self.turning_points, self.high])
        at_end = np.abs(self.curve(ends)) <= self._slack
        crossings = [
            self.solve(branch, zero)[0]
            for k, branch in enumerate(self.inside)
            if branch.holds(zero)[0] and not at_end[k : k + 2].any()
        ]
        return np.sort([*crossings, *ends[at_end]] if self.inside else [])

    @np.errstate(divide="ignore", invalid="ignore")
    def solve(self, branch: Branch, y: Floats) -> Floats:
        """Safeguarded Newton: start from the table, and bisect where a step leaves the bracket."""
        found = np.empty(len(y))

        def fill(rows: slice) -> None:
            goal = np.clip(y[rows], branch.y[0], branch.y[-1])
            k = np.clip(np.searchsorted(branch.y, goal), 1, len(branch.y) - 1)
            under, over = branch.x[k - 1], branch.x[k]
            share = np.nan_to_num((goal - branch.y[k - 1]) / (branch.y[k] - branch.y[k - 1]))
            x = under + np.clip(share, 0, 1) * (over - under)
            for _ in range(80):
                miss = self.curve(x) - goal
                under, over = np.where(miss < 0, x, under), np.where(miss > 0, x, over)
                newton = x - miss / self.curve.derivative(x)
                within = (newton - under) * (newton - over) <= 0
                # Newton's method doubles the digits, so the next step would be below rounding.
                settled = (abs(newton - x) <= 1e-11 * self.curve.space.half + 4 * EPS * abs(x)) | (
                    miss == 0
                )
                x = np.where(within, newton, np.where(settled, x, (under + over) / 2))
                if settled.all():
                    break
            found[rows] = x

        fill_blocks(fill, len(y))
        return found

    @cached_property
    def _turns(self) -> Floats:
        """Where the curve may turn: where its slope is 0, and at a join."""
        if isinstance(self.curve, Curve):
            return _level_at(self.curve)
        found = [self.curve.knots]
        for piece, low, high in self.curve.stretches:
            x = _level_at(piece)
            found.append(x[(x > low) & (x < high)])
        return np.sort(np.concatenate(found))

    @cached_property
    def _slack(self) -> float:
        """The rounding of a value, and of the pieces' meeting."""
        pieces = in_pieces(self.curve).pieces
        size = max(float(np.abs(piece.chebyshev).sum()) for piece in pieces)
        joins = ((left, right, np.array([right.space.low])) for left, right in pairwise(pieces))
        gap = max((abs(float(left(x)[0] - right(x)[0])) for left, right, x in joins), default=0.0)
        return 16 * EPS * size + 2 * gap

    def _nodes(self, a: float, b: float) -> Floats:
        """Neighbours share a piece, so that Newton's method meets no corner."""
        x = np.linspace(a, b, NODES)
        if isinstance(self.curve, Curve):
            return x
        knots = self.curve.knots
        return np.union1d(x, knots[(knots > a) & (knots < b)])

    def _branch(self, x: Floats) -> Branch:
        y = self.curve(x)
        direction = 1 if y[-1] >= y[0] else -1
        return Branch(x[::direction], np.maximum.accumulate(y[::direction]), self._slack)


def _level_at(curve: Curve) -> Floats:
    series, space = curve.derivative.chebyshev, curve.space
    roots = chebyshev.chebroots(chebyshev.chebtrim(series, EPS * np.abs(series).max()))
    return np.sort(space.centre + space.half * roots.real[np.abs(roots.imag) < 1e-7])
