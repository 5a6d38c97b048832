"""The prediction band of a model, and the x at which its edges cross a reading."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyfit_cli.core.arrays import EPS, Bools, Floats
from polyfit_cli.core.passes import fill_blocks
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.reading import SINGLE, Reading

INSIDE, OUTSIDE = 2049, 400  # nodes over the range, and on each side of it
LOWER, UPPER = 0, 1  # the edges
SETTLED = 1e-7  # a bound is found to this share of its distance from the estimate


def lacks_reading_noise(model: FittedCurve, reading: Reading) -> bool:
    """Format 1 did not keep a weighted fit's y_err, so only the reading itself can state one."""
    return model.noise.weighted and model.noise.stated is None and reading.err is None


@dataclass(frozen=True)
class Band:
    model: FittedCurve
    factor: float  # standard deviations from the curve to either edge
    reading: Reading = SINGLE

    def deviation(self, x: Floats) -> tuple[Floats, Floats]:
        """The curve, and a new reading's standard deviation about it."""
        y, error = self.model.band.with_error(x)
        if lacks_reading_noise(self.model, self.reading):
            return y, error
        return y, self.model.deviation(x, y, error, self.reading)

    def bounds(self, y: Floats, x: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest x at which the band holds each reading y, whose estimate is x.

        Outside the fitted range, only the stretch that joins on to it counts. A bound is infinite
        if the band never lets go of the reading.
        """
        low, high = np.full((2, len(y)), np.nan)

        def fill(rows: slice) -> None:
            low[rows], high[rows] = (self._bound(y[rows], x[rows], side) for side in (-1, 1))

        if np.isfinite(self._edges[:, OUTSIDE]).all():
            fill_blocks(fill, len(y))
        return np.minimum(low, x), np.maximum(high, x)

    @cached_property
    def _nodes(self) -> Floats:
        low, high = self.model.x_range
        beyond = np.geomspace(1e-4, 1e6, OUTSIDE) * self.model.curve.space.half
        return np.concatenate([low - beyond[::-1], np.linspace(low, high, INSIDE), high + beyond])

    @cached_property
    def _edges(self) -> Floats:
        """The lower edge at each node, and the upper one."""
        y, deviation = self.deviation(self._nodes)
        return np.array([y - self.factor * deviation, y + self.factor * deviation])

    def _bound(self, y: Floats, x: Floats, side: int) -> Floats:
        end = OUTSIDE if side < 0 else OUTSIDE + INSIDE - 1
        outwards, inwards = (slice(end, None, step) for step in (side, -side))
        under, over = y < self._edges[LOWER, end], y > self._edges[UPPER, end]
        past = (~under & ~over) | (side * (x - self._nodes[end]) > 0)
        bound = np.full(len(y), side * np.inf)
        # Coming in from that end, the bound is where the nearer edge first reaches the reading.
        self._cross(bound, y, x, under & ~past, inwards, edge=LOWER, direction=-1)
        self._cross(bound, y, x, over & ~past, inwards, edge=UPPER, direction=1)
        if past.any():  # going out, it is where either edge first passes the reading
            other = bound.copy()
            self._cross(bound, y, x, past & ~under, outwards, edge=LOWER, direction=1)
            self._cross(other, y, x, past & ~over, outwards, edge=UPPER, direction=-1)
            bound = side * np.minimum(side * bound, side * other)
        return bound

    def _cross(
        self,
        found: Floats,
        y: Floats,
        x: Floats,
        wanted: Bools,
        path: slice,
        edge: int,
        direction: int,
    ) -> None:
        """Fill in where the edge, along the path, first rises (or falls) to each wanted reading."""
        if not wanted.any():
            return
        nodes, values = self._nodes[path], direction * self._edges[edge, path]
        at = np.flatnonzero(wanted)
        k = np.searchsorted(np.fmax.accumulate(values), direction * y[at]).clip(min=1)
        at, k = at[k < len(nodes)], k[k < len(nodes)]
        goal, sign = direction * y[at], 1 if edge == UPPER else -1
        a, b, short, past = nodes[k - 1], nodes[k], values[k - 1] - goal, values[k] - goal
        for _ in range(50):  # regula falsi, on brackets so short that it needs a step or two
            slope = (past - short) / (b - a)
            guess = np.where(past > short, a - short / slope, b)
            curve, deviation = self.deviation(guess)
            miss = direction * (curve + sign * self.factor * deviation) - goal
            step = np.nan_to_num(miss / slope, posinf=0, neginf=0)
            found[at] = guess - step
            # The step leaves about a hundredth of the error that it mends.
            going = np.abs(step) > 100 * SETTLED * np.abs(guess - x[at]) + 8 * EPS * np.abs(guess)
            if not going.any():
                break
            at = at[going]
            goal, guess, miss, a, b, short, past = (
                v[going] for v in (goal, guess, miss, a, b, short, past)
            )
            a, short = np.where(miss < 0, guess, a), np.where(miss < 0, miss, short)
            b, past = np.where(miss < 0, b, guess), np.where(miss < 0, past, miss)
