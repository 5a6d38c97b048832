"""The foot of each point: the place on a curve that is nearest, in units of its two errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from polyfit_cli.core.arrays import BLOCK, Floats, Ints, blocks
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.sample import Sample

STEPS = 60
SETTLED = 1e-6  # of x_err; Newton's method squares what is left after so short a step
STRAIGHT = 0.1  # a curve that turns by less within a point's reach can have only one foot


@dataclass(frozen=True)
class Feet:
    """Of one draw. A foot is at u = x + shift, which is kept apart so that it keeps its digits."""

    sample: Sample
    space: Space
    chebyshev: Floats
    shift: Floats
    miss: Floats  # y - f(u)
    slope: Floats
    bend: Floats  # f''(u)
    cost: Floats  # the squared distance

    @cached_property
    def chi2(self) -> float:
        return float(self.cost.sum())

    @cached_property
    def errors(self) -> Floats:
        """The standard deviation of y - f(x), to first order."""
        x_err, y_err = errors_of(self.sample)
        return np.hypot(y_err, self.slope * x_err)

    @property
    def residuals(self) -> Floats:
        """Of each point from the tangent at its foot."""
        return self.miss + self.slope * self.shift

    def linearised(self, y: Floats) -> Sample:
        """These values at the feet, with the weights that the errors have there."""
        return Sample(self.sample.x + self.shift, y[None], self.errors)

    @property
    def tangent_points(self) -> Sample:
        """Each point slid along the tangent to its foot's x. An optimum is their weighted fit."""
        return self.linearised(self.sample.y[0] + self.slope * self.shift)

    def equivalent(self, residuals: Floats) -> Sample:
        """The points with no x_err, and the y_err that makes each y - f(x) its distance."""
        distance, clear = np.sqrt(self.cost), self.cost > 1e-12
        y_err = np.divide(np.abs(residuals), distance, out=self.errors.copy(), where=clear)
        return Sample(self.sample.x, self.sample.y, np.maximum(y_err, errors_of(self.sample)[1]))


def errors_of(sample: Sample) -> tuple[Floats, Floats]:
    assert sample.x_err is not None
    assert sample.y_err is not None
    return sample.x_err, sample.y_err


def feet_near(sample: Sample, space: Space, series: Floats, shift: Floats) -> Feet:
    """The feet that are reached by going downhill from these shifts."""
    table, found = _derivatives(space, series), np.empty((5, sample.rows))
    for rows in blocks(sample.rows, BLOCK):
        found[:, rows] = _descend(sample.take(rows), space, table, shift[rows])
    return Feet(sample, space, series, *found)


def nearest(feet: Feet) -> Feet:
    """Where the curve bends enough to pass a point twice, look for a foot on its other side."""
    sample, space, x_err = feet.sample, feet.space, errors_of(feet.sample)[0]
    reach, table = x_err * np.sqrt(feet.cost), _derivatives(space, feet.chebyshev)
    ends = (_evaluate(table, space.mapped(sample.x[0] + side * reach))[2] for side in (-1, 1))
    bend = np.max(np.abs([feet.bend, *ends]), axis=0)
    at = np.flatnonzero(bend * reach * x_err > STRAIGHT * feet.errors)
    if not len(at):
        return feet
    found, some = (
        np.array([feet.shift, feet.miss, feet.slope, feet.bend, feet.cost]),
        sample.take(at),
    )
    for share in (-1.0, -0.4, 0.4, 1.0):
        other = _descend(some, space, table, share * reach[at])
        nearer = other[-1] < found[-1, at] * (1 - 1e-9)
        found[:, at[nearer]] = other[:, nearer]
    return Feet(sample, space, feet.chebyshev, *found)


def feet_on(sample: Sample, space: Space, series: Floats) -> Feet:
    return nearest(feet_near(sample, space, series, np.zeros(sample.rows)))


def _descend(sample: Sample, space: Space, table: Floats, start: Floats) -> Floats:
    """Newton's method for each point, with shorter steps for one that would go uphill.

    The rows of the result are the last five fields of `Feet`.
    """
    (x_err, y_err), t, y = errors_of(sample), space.mapped(sample.x[0]), sample.y[0]
    ratio, unit = np.square(x_err / y_err), np.where(x_err > 0, x_err, 1.0)

    def state(at: Ints | slice, shift: Floats) -> Floats:
        value, slope, bend = _evaluate(table, t[at] + shift / space.half)
        miss = y[at] - value
        cost = np.square(miss / y_err[at]) + np.square(shift / unit[at])
        return np.array([shift, miss, slope, bend, cost])

    at: Ints | slice = slice(None)
    found, stride, every = state(at, start), np.ones(len(t)), np.arange(len(t))
    for _ in range(STEPS):
        shift, miss, slope, bend, cost = found[:, at]
        flat = 1 + ratio[at] * slope**2
        curvature = np.maximum(flat - ratio[at] * miss * bend, flat / 10)
        step = stride[at] * (ratio[at] * miss * slope - shift) / curvature
        going = np.abs(step) > SETTLED * unit[at]
        trial = state(at, shift + step)
        downhill = (trial[-1] <= cost) | ~going
        found[:, at] = trial if downhill.all() else np.where(downhill, trial, found[:, at])
        stride[at] = np.where(downhill, np.minimum(1.0, 2 * stride[at]), stride[at] / 4)
        if not going.any():
            break
        if not (isinstance(at, slice) and going.mean() > 0.5):  # slices are faster than picking
            at = every[at][going]
    return found


def _derivatives(space: Space, series: Floats) -> Floats:
    """The Chebyshev series of the curve, its slope and its second derivative, as rows."""
    plain = Curve(space, series, np.zeros((0, len(series)))).series.chebyshev
    table = np.zeros((3, len(plain)))
    for k in range(3):
        row = chebyshev.chebder(plain, k, 1 / space.half)
        table[k, : len(row)] = row
    return table


def _evaluate(table: Floats, t: Floats) -> Floats:
    values = np.empty((len(table), len(t)))
    for rows in blocks(len(t), BLOCK):
        values[:, rows] = table @ Space(-1.0, 1.0).matrix(t[rows], table.shape[1])
    return values
