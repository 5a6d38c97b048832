"""The foot of each point: the place on a curve that is nearest, in units of its two errors.

Lengths along x are in units of t, which runs from -1 to 1 over the range. Slopes, bends and the
ratio of the errors then stay within what a float holds, whatever the units of x and y.
"""

import math
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from polyfit_cli.core.arrays import BLOCK, Bools, Floats, Ints, blocks
from polyfit_cli.core.memo import memo
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.space import Space, chebyshev_rows
from polyfit_cli.core.record import record
from polyfit_cli.core.reduce.triangle import Reduced, reduce_residuals
from polyfit_cli.core.sample import Sample

STEPS = 60
QUICK_STEPS = 5
SETTLED = 1e-6  # of x_err; Newton's method squares what is left after so short a step
STRAIGHT = 0.1  # a curve that turns by less within a point's reach can have only one foot
OTHER_STARTS = (-1.0, -0.4, 0.4, 1.0)  # shares of the reach

State = tuple[Floats, Floats, Floats, Floats, Floats]  # the last five fields of `Feet`


@record
class Feet:
    """Of one draw. A foot is at u = t + shift; the shift is held apart to keep its digits."""

    sample: Sample
    space: Space
    chebyshev: Floats
    shift: Floats
    miss: Floats  # y - f(u)
    slope: Floats
    bend: Floats  # f''(u)
    cost: Floats  # the squared distance

    @property
    def state(self) -> State:
        return self.shift, self.miss, self.slope, self.bend, self.cost

    @cached_property
    def search(self) -> Search:
        return Search.of(self.sample, self.space, table_of(self.space, self.chebyshev))

    @cached_property
    def chi2(self) -> float:
        return float(self.cost.sum())

    @cached_property
    def errors(self) -> Floats:
        """The standard deviation of y - f(x), to first order."""
        return self.search.y_err * np.sqrt(1 + self.search.ratio * self.slope * self.slope)

    @property
    def residuals(self) -> Floats:
        """Of each point from the tangent at its foot."""
        return self.miss + self.slope * self.shift

    def linearised(self, y: Floats) -> Sample:
        """These values at the feet, with the weights that the errors have there."""
        return Sample(self.sample.x + self.space.half * self.shift, y[None], self.errors)

    @cached_property
    def tangent_fit(self) -> Reduced:
        """Of the residuals. Its R gives the covariance, and its z the Gauss-Newton step."""
        points, size = self.linearised(self.residuals), len(self.chebyshev)
        return reduce_residuals(points, self.space, size)

    @property
    def tangent_points(self) -> Sample:
        """Each point slid along the tangent to its foot's x. An optimum is their weighted fit."""
        return self.linearised(self.sample.y[0] + self.slope * self.shift)

    def equivalent(self, residuals: Floats) -> Sample:
        """The points with no x_err, and the y_err that makes each y - f(x) its distance."""
        distance, clear = np.sqrt(self.cost), self.cost > 1e-12
        y_err = np.divide(np.abs(residuals), distance, out=self.errors.copy(), where=clear)
        return Sample(self.sample.x, self.sample.y, np.maximum(y_err, self.search.y_err))


def feet_near(sample: Sample, space: Space, series: Floats, shift: Floats) -> Feet:
    """The feet that are reached by going downhill from these shifts."""
    search, found = Search.of(sample, space, table_of(space, series)), np.empty((5, sample.rows))
    settled = np.empty(sample.rows, bool)
    for rows in blocks(sample.rows, BLOCK):
        found[:, rows], settled[rows] = search.take(rows).run(shift[rows])
    rest = np.flatnonzero(~settled)
    for some in (rest[rows] for rows in blocks(len(rest), BLOCK)):
        found[:, some] = search.take(some).descend(found[0, some])
    return Feet(sample, space, series, *found)


def nearest(feet: Feet) -> Feet:
    """Where the curve bends enough to pass a point twice, look for a foot on its other side.

    A step h from a foot adds at least (h / x_err)^2 (1 - |miss f''| (x_err / y_err)^2) to the
    cost, where f'' is the largest on the way. So few points can have a nearer foot.
    """
    search = feet.search
    reach, risk = np.sqrt(search.x_variance * feet.cost), np.abs(feet.miss) * search.ratio
    # No T_j is larger anywhere than at the furthest place, or at 1. There it is a cosh.
    growth = math.acosh(max(float(np.minmax(np.abs(search.t) + reach)[1]), 1.0))
    bends = np.abs(search.table[2]).dot(np.cosh(np.arange(search.table.shape[1]) * growth))
    (at,) = (risk * bends >= 1).nonzero()
    if len(at):
        ends = (search.take(at).evaluate(side * reach[at])[2] for side in (-1, 1))
        at = at[risk[at] * np.max(np.abs([feet.bend[at], *ends]), axis=0) > STRAIGHT]
    if not len(at):
        return feet
    found = np.array(feet.state)
    for some in (at[rows] for rows in blocks(len(at), BLOCK // len(OTHER_STARTS))):
        starts = np.outer(OTHER_STARTS, reach[some]).ravel()
        others = search.take(np.tile(some, len(OTHER_STARTS))).descend(starts)
        for other in np.split(others, len(OTHER_STARTS), axis=1):
            nearer = other[-1] < found[-1, some] * (1 - 1e-9)
            found[:, some[nearer]] = other[:, nearer]
    return Feet(feet.sample, feet.space, feet.chebyshev, *found)


def feet_on(sample: Sample, space: Space, series: Floats) -> Feet:
    """The nearest feet. Those of the sample's latest fit need no search."""
    key, state, worked_out = memo(sample).get("feet", (None, (), {}))
    if key != (space, series.tolist()):
        return nearest(feet_near(sample, space, series, np.zeros(sample.rows)))
    feet = Feet(sample, space, series, *state)
    vars(feet).update(worked_out)
    return feet


def remember(feet: Feet) -> None:
    worked_out = {name: vars(feet)[name] for name in vars(feet).keys() & {"chi2", "tangent_fit"}}
    memo(feet.sample)["feet"] = (feet.space, feet.chebyshev.tolist()), feet.state, worked_out


class Search(NamedTuple):
    """Newton's method on each point's cost, as a function of its shift."""

    table: Floats  # the Chebyshev series of the curve, its slope and its bend, as rows
    t: Floats
    y: Floats
    x_err: Floats  # in units of t; 1 in place of 0, where the ratio holds the foot still
    y_err: Floats
    x_variance: Floats
    ratio: Floats  # (x_err / y_err)^2

    @classmethod
    def of(cls, sample: Sample, space: Space, table: Floats) -> Search:
        known, key = memo(sample), ("points", space)
        if (points := known.get(key)) is None:
            assert sample.x_err is not None
            assert sample.y_err is not None
            t, x_err, y_err = space.mapped(sample.x[0]), sample.x_err / space.half, sample.y_err
            unit = (
                x_err if np.count_nonzero(x_err) == len(x_err) else np.where(x_err > 0, x_err, 1.0)
            )
            points = t, sample.y[0], unit, y_err, np.square(x_err), np.square(x_err / y_err)
            if sample.rows <= BLOCK:  # more would weigh on the model for as long as it lives
                known[key] = points
        return cls(table, *points)

    def take(self, rows: Ints | slice) -> Search:
        return Search(self.table, *(values[rows] for values in self[1:]))

    def at(self, series: Floats, shift: Floats, weight: Floats | float = 1.0) -> Floats:
        """The values at the feet of the plain Chebyshev series along the last axis."""
        return series @ chebyshev_rows(self.t + shift, series.shape[-1], weight)

    def evaluate(self, shift: Floats) -> Floats:
        """The miss, the slope and the bend, as rows."""
        values = self.at(self.table, shift)
        np.subtract(self.y, values[0], out=values[0])
        return values

    def cost(self, shift: Floats, miss: Floats) -> Floats:
        return np.square(miss / self.y_err) + np.square(shift / self.x_err)

    def step(self, shift: Floats, miss: Floats, slope: Floats, bend: Floats) -> Floats:
        pull = self.ratio * slope
        flat = 1 + pull * slope
        return (pull * miss - shift) / np.maximum(flat - self.ratio * miss * bend, 0.1 * flat)

    def to_tangents(self) -> Floats:
        """The shifts to the feet on the tangents at the points' own x."""
        value, slope = self.table[:2].dot(chebyshev_rows(self.t.copy(), self.table.shape[1]))
        pull = self.ratio * slope
        return pull * (self.y - value) / (1 + pull * slope)

    def run(self, start: Floats) -> tuple[State, Bools]:
        """A few full steps, and which points they settle. Of the others only the shift holds.

        It is cheaper to move every point, and to send back the few that ever went uphill.
        """
        shift, short = start, SETTLED * self.x_err
        downhill, cost = np.ones(len(start), bool), np.full(len(start), np.inf)
        for tries in range(1, QUICK_STEPS + 1):
            miss, slope, bend = self.evaluate(shift)
            step = self.step(shift, miss, slope, bend)
            settled = np.abs(step) <= short
            if tries == QUICK_STEPS or np.count_nonzero(settled) >= 0.95 * len(start):
                break
            before, cost = cost, self.cost(shift, miss)
            downhill &= cost <= before + SETTLED**2
            shift = shift + step
        shift, miss, slope, bend, after = self.moved(shift, miss, slope, bend, step * settled)
        downhill &= after <= cost + SETTLED**2
        if not downhill.all():
            shift = np.where(downhill, shift, start)
        return (shift, miss, slope, bend, after), settled & downhill

    def moved(
        self, shift: Floats, miss: Floats, slope: Floats, bend: Floats, step: Floats
    ) -> State:
        """Over a step that settles, two terms of Taylor's series are exact to rounding."""
        turn = bend * step
        shift, miss = shift + step, miss - (slope + turn / 2) * step
        return shift, miss, slope + turn, bend, self.cost(shift, miss)

    def descend(self, start: Floats) -> Floats:
        """The state as rows, by steps that are shortened for a point that would go uphill."""
        found, stride = self._state(start), np.ones(len(start))
        search, at = self, np.arange(len(start))
        now = found
        for _ in range(STEPS):
            step = stride * search.step(*now[:-1])
            going = np.abs(step) > SETTLED * search.x_err
            trial = search._state(now[0] + step)
            downhill = (trial[-1] <= now[-1]) | ~going
            now = np.where(downhill, trial, now)
            stride = np.where(downhill, np.minimum(1.0, 2 * stride), stride / 4)
            if not (left := np.count_nonzero(going)):
                break
            if left < len(at) / 2:
                found[:, at], keep = now, np.flatnonzero(going)
                search, at, now, stride = search.take(keep), at[keep], now[:, keep], stride[keep]
        found[:, at] = now
        return found

    def _state(self, shift: Floats) -> Floats:
        miss, slope, bend = self.evaluate(shift)
        return np.array([shift, miss, slope, bend, self.cost(shift, miss)])


def table_of(space: Space, series: Floats) -> Floats:
    return derivatives(space, series[None])[:, 0]


def derivatives(space: Space, curves: Floats) -> Floats:
    """Plain Chebyshev series of each row's curve, slope and bend, of shape (3, rows, terms)."""
    if space.through_origin:
        curves = Curve(space, curves[0], curves).series.covariance_factor
    return curves @ _derivatives(curves.shape[1])


@cache
def _derivatives(size: int) -> Floats:
    """Row j of each is T_j, its slope or its bend, as a Chebyshev series of the same size."""
    slopes = chebyshev.chebder(np.eye(size, size + 1), axis=1)
    return np.array([np.eye(size), slopes, slopes @ slopes])
