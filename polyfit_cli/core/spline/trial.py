"""Quick fits to a bounded number of bins, by which one set of knots is compared with another."""

from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.record import record
from polyfit_cli.core.spline.basis import b_splines, knot_slopes, reach

MOST_BINS = 2000
# A spline swings where its standard error is over both of these.
SWING_IN_ERRORS = 1.5  # times that of the points either side
SWING_IN_RANGE = 0.01  # times the range of y
PROBES = np.linspace(-1.0, 1.0, 7)


@record
class Bins:
    """Weighted means of neighbouring points. x rises strictly, and x and y have a range near 1."""

    x: Floats
    y: Floats
    weight: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, y_err: Floats | None) -> Bins:
        x = (x - x[0]) / (x[-1] - x[0])
        y = (y - y.mean()) / (np.ptp(y) or 1.0)
        weight = np.ones(len(x)) if y_err is None else (y_err.min() / y_err) ** 2
        starts = np.flatnonzero(np.diff(x, prepend=-1.0))
        if len(starts) <= MOST_BINS:
            total = np.add.reduceat(weight, starts)
            return cls(x[starts], np.add.reduceat(weight * y, starts) / total, total)
        starts = starts[np.arange(MOST_BINS) * len(starts) // MOST_BINS]
        total, sum_x, sum_y = (np.add.reduceat(v, starts) for v in (weight, weight * x, weight * y))
        return cls(sum_x / total, sum_y / total, total)

    def rank(self, x: Floats) -> Floats:
        """The place of each x among the bins, counted in bins."""
        return np.interp(x, self.x, np.arange(len(self.x)))

    def at(self, rank: Floats) -> Floats:
        return np.interp(rank, np.arange(len(self.x)), self.x)


class Trial:
    """The spline with these knots, from the normal equations. Every piece must hold a bin."""

    def __init__(self, bins: Bins, order: int, knots: Floats) -> None:
        self.bins, self.order, self.knots = bins, order, knots
        self.edges = edges = np.concatenate([bins.x[:1], knots, bins.x[-1:]])
        self.starts = np.searchsorted(bins.x, edges[:-1])
        self.counts = counts = np.diff(self.starts, append=len(bins.x))
        t = (bins.x - edges[:-1].repeat(counts)) / np.diff(edges).repeat(counts)
        features = Space(0.0, 1.0).matrix(t, order + 1)
        self._weighted = features * bins.weight
        self._grams = np.add.reduceat(self._weighted[:, None] * features, self.starts, axis=2).T
        self._basis = b_splines(edges, order)
        self._inverse = np.linalg.inv(self._gram(self._basis))
        self._series = self._basis @ (self._inverse @ self._moments(self._basis, bins.y))
        self.residuals = bins.y - (self._series.T.repeat(counts, axis=1) * features).sum(axis=0)
        self.rss = float(bins.weight @ self.residuals**2)

    @cached_property
    def swing(self) -> float:
        """The largest standard error between the points over what is allowed, or else 1."""
        bins = self.bins
        values = chebyshev.chebvander(PROBES, self.order) @ self._basis
        variance = ((values @ self._inverse) * values).sum(axis=2)
        x = self.edges[:-1, None] + np.diff(self.edges)[:, None] * (PROBES + 1) / 2
        right = np.searchsorted(bins.x, x).clip(1, len(bins.x) - 1)
        noise = self.rss / max(len(bins.x) - 2 * len(self.knots) - self.order - 1, 1)
        nearby = noise / np.minimum(bins.weight[right - 1], bins.weight[right])
        allowed = np.maximum(SWING_IN_ERRORS**2 * nearby, SWING_IN_RANGE**2)
        return float(np.sqrt(max((noise * abs(variance) / allowed).max(), 1.0)))

    @property
    def cost(self) -> float:
        return self.rss * self.swing**2

    def moved(self, damping: float) -> Floats:
        """The knots after a Levenberg-Marquardt step, with the coefficients projected out."""
        curvatures, directions, gradient = self._linearised
        step = directions @ (gradient / (curvatures + damping * self.rss))
        return self.knots + step * reach(self.edges)

    @cached_property
    def _linearised(self) -> tuple[Floats, Floats, Floats]:
        slopes = knot_slopes(self.edges, self._basis, self._series)
        slopes = slopes - self._basis @ (self._inverse @ self._products(self._basis, slopes))
        curvatures, directions = np.linalg.eigh(self._products(slopes, slopes))
        return abs(curvatures), directions, self._moments(slopes, self.residuals) @ directions

    def _products(self, left: Floats, right: Floats) -> Floats:
        rows = left.shape[0] * left.shape[1]
        return left.reshape(rows, -1).T @ (self._grams @ right).reshape(rows, -1)

    def _gram(self, functions: Floats) -> Floats:
        gram = self._products(functions, functions)
        # A few roundings on the diagonal keep it invertible however the points are spread.
        return gram + np.diag(1e-14 * gram.diagonal() + 1e-100)

    def _moments(self, functions: Floats, y: Floats) -> Floats:
        sums = np.add.reduceat(self._weighted * y, self.starts, axis=1).T
        return sums.ravel() @ functions.reshape(sums.size, -1)
