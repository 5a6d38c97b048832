"""Each point's residual and leverage, and from them the leave-one-out error.

Leaving point i out changes its residual from r to r / (1 - h), with h its leverage. The sum of
their squares is Allen's PRESS statistic (1974).
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import BLOCK, Floats, combine, squares
from polyfit_cli.core.passes import each_block
from polyfit_cli.core.reduce.refinement import refine_q
from polyfit_cli.core.ridge.filter_factors import Filtered
from polyfit_cli.core.ridge.optimum import Optimum
from polyfit_cli.core.sample import Sample

FRAIL = 1e-6  # a 1 - h below this comes from entries of Q so small that their rounding shows


class QRows(NamedTuple):
    """Some of the points, as rows of Q."""

    q: Floats  # Q': (draws or 1, rank, points)
    y: Floats  # (draws, points), divided by y_err
    outside: tuple[Floats, Floats] | None  # r and 1 - h at the top order, if Q is complete
    # The same with Q refined. Ridge cannot use it, as its SVD is of the R of the unrefined Q.
    refined: QRows | None = None

    @classmethod
    def of(cls, t: Floats, y: Floats, optimum: Optimum) -> QRows:
        """As T R^-1."""
        return cls(np.nan_to_num(optimum.reduced.r_inverse.mT) @ t, y, None)

    def residuals(self, fits: Filtered) -> tuple[Floats, Floats]:
        """r and 1 - h, of shape (draws or 1, fits, points)."""
        if self.refined and not fits.ridge:
            return self.refined.residuals(fits)
        seen = min(fits.size, self.q.shape[1])
        q = fits.svd.u[:, :seen, :seen] @ self.q[:, :seen] if fits.ridge else self.q[:, :seen]
        if self.outside is None:
            residual = (fits.kept * fits.data)[..., :seen] @ q
            np.subtract(self.y[:, None], residual, out=residual)
            slack = fits.kept[..., :seen] @ np.square(q)
            np.subtract(1, slack, out=slack)
            if slack.min() < 1e-9:
                slack[slack < 1e-9] = np.nan  # too few digits survive the subtraction
            return residual, slack
        # Add up what each component leaves. Nothing is subtracted, so a tiny r keeps its digits.
        unused = self.q[:, seen:]
        if fits.ridge:
            z, left = fits.reduced.z[:, : self.q.shape[1]], fits.residual[..., :seen]
        else:
            z = np.matvec(self.q, self.y)  # afresh, as this Q may have been refined
            left = fits.left * z[:, None, :seen]
        residual = combine(left, q)
        residual += (self.outside[0] + np.vecmat(z[:, seen:], unused))[:, None]
        slack = combine(fits.left[..., :seen], q * q)
        slack += (self.outside[1] + squares(unused.mT))[:, None]
        return residual, slack


def each_q_block[Result](
    work: Callable[[QRows], Result], sample: Sample, optimum: Optimum
) -> Iterable[Result]:
    """All the points: together if the square Q is small, else a block at a time."""
    space, size = optimum.basis.space, optimum.basis.size
    if sample.rows <= max(6 * size, 512 if len(sample.x) == 1 else 64):
        return [work(_all_rows(sample, optimum))]
    fits = max(fits.kept.shape[1] for _, fits in optimum.groups) * len(sample.y)

    def of_block(where: slice) -> Result:
        return work(QRows.of(*sample.take(where).system(space, optimum.reduced.rank), optimum))

    return each_block(of_block, sample.rows, min(BLOCK, max(64, 2**16 // fits)), 2 * size)


def _all_rows(sample: Sample, optimum: Optimum) -> QRows:
    space, reduced, rank = optimum.basis.space, optimum.reduced, optimum.reduced.rank
    t, y = sample.system(space, optimum.basis.size)
    q, r = np.linalg.qr(t.mT, mode="complete")
    # Each column of Q is fixed only up to its sign, and must agree with the R already in use.
    agreement = r.diagonal(0, 1, 2)[:, :rank] * reduced.r.diagonal(0, 1, 2)[:, :rank]
    q[..., :rank] *= np.where(agreement < 0, -1.0, 1.0)[:, None]
    interpolates = sample.rank(space.through_origin, rank + 1) == rank
    rows = _split(q, y, rank, interpolates)
    if optimum.lambdas.all():  # only least squares can use a refined Q
        return rows
    frail = squares(q[..., rank - interpolates :]).min(axis=1) < FRAIL
    if not frail.any():
        return rows
    q, draws = q.copy(), replace(sample, x=sample.x[frail])
    q[frail] = refine_q(draws, space, q[frail], rank)
    return rows._replace(refined=_split(q, y, rank, interpolates))


def _split(q: Floats, y: Floats, rank: int, interpolates: bool) -> QRows:
    rest = q[..., rank:]
    residual, slack = np.matvec(rest, np.vecmat(y, rest)), squares(rest)
    if interpolates:
        # At the top order, a point whose x is not repeated then has h = 1 exactly.
        alone = slack < 1e-12
        residual, slack = np.where(alone, 0.0, residual), np.where(alone, 0.0, slack)
    return QRows(np.ascontiguousarray(q[..., :rank].mT), y, (residual, slack))


def leave_one_out(sample: Sample, optimum: Optimum, power: int = 1) -> Floats:
    """The sum of the squared leave-one-out residuals, each to this power.

    It is NaN where a refit would be undetermined.
    """

    def of_block(rows: QRows) -> Floats:
        sums = np.empty(optimum.shape)
        for place, fits in optimum.groups:
            residual, slack = rows.residuals(fits)
            residual /= slack
            sums[place] = squares(residual if power == 1 else residual**power)
        return sums

    total = sum(each_q_block(of_block, sample, optimum), np.zeros(optimum.shape))
    return where_determined(total, optimum)


def where_determined(total: Floats, optimum: Optimum) -> Floats:
    return np.where(np.isfinite(total) & ~optimum.undetermined, total, np.nan)
