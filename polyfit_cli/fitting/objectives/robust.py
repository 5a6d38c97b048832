"""The robust objective: a bisquare MM-estimate, which up to half the points cannot pull away."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from polyfit_cli.core.arrays import Floats, blocks, squares
from polyfit_cli.core.design import Design
from polyfit_cli.core.fits import Solved
from polyfit_cli.core.memo import memo
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.record import record
from polyfit_cli.core.ridge.estimate import Estimate, estimate
from polyfit_cli.core.sample import Sample
from polyfit_cli.fitting.objectives.bisquare import C_FIT, nearness, slope_of_psi, total_rho
from polyfit_cli.fitting.objectives.objective import Objective
from polyfit_cli.fitting.objectives.ordering import in_order
lazy from polyfit_cli.fitting.objectives.mm import MM, mm_estimate

POINTS_AT_ONCE = 4000  # over the draws, each of which has some seventy starts
EFFICIENCY = 0.95
NOISE_STEPS = 3
WEIGHTED_VARIANCE = 0.828077  # of standard normal noise, under the M-step's weights


@record
class RobustFits(Solved):
    """With sums of squares that the outliers do not swamp."""

    noise_rss: Floats  # the noise's variance, times rows - dof
    effective_rss: Floats  # for the information criteria
    null_rss: Floats  # the same, about the median; through the origin, about 0


@np.errstate(all="ignore")
def optimum(design: Design) -> RobustFits:
    sample, basis = in_order(design.sample), design.basis
    chebyshev = np.zeros((*design.shape, basis.size))
    loss, noise, effective = np.zeros((3, *design.shape))
    optimal = np.ones(design.shape, bool)
    for row, size in enumerate(design.sizes.tolist()):
        if size >= sample.rows:  # the curve meets every point, so none can be told from the rest
            chebyshev[:, row] = design.ridge.leading(len(sample.y))[1][:, row]
            continue
        for draws in blocks(len(sample.y), 1 + POINTS_AT_ONCE // sample.rows):
            found, curves = _fitted(design, sample, size, draws)
            if len(sample.y) == 1:
                brief = found._replace(residuals=np.zeros((1, 0)))  # they are quick to find again
                memo(design.sample)[_key(design, size)] = curves[0], brief
            chebyshev[draws, row, 0, : curves.shape[1]] = curves
            loss[draws, row], optimal[draws, row, 0] = total_rho(found.near), found.converged
            noise[draws, row] = noise_variance(found) * (sample.rows - size)
            effective[draws, row] = effective_rss(found.residuals, size, found.floor)
    # The curves are kept as they were found, because weights of powers may have lost digits.
    solved = replace(
        design.solved(chebyshev @ basis.from_chebyshev.T, loss, optimal),
        chebyshev=chebyshev,
        rss=design.reduced.rss(chebyshev),
        dof=np.minimum(design.sizes, design.reduced.rank)[:, None] + np.zeros(design.shape),
    )
    null_rss = _null_rss(sample, constant=not basis.space.through_origin)
    return RobustFits(
        **vars(solved), noise_rss=noise, effective_rss=effective, null_rss=null_rss[..., None]
    )


def effective_rss(residuals: Floats, size: int, floor: Floats) -> Floats:
    """The sum of squares of normal residuals that would take as long to describe as these.

    The k largest may be described apart, each by its own logarithm, at the price of saying which
    they are. The best k is taken; without outliers it is 0, which gives the plain sum.
    """
    rows = residuals.shape[-1]
    ascending = np.sort(np.square(np.maximum(np.abs(residuals), floor)))
    k = np.arange((rows - size) // 2 + 1)
    rest = rows - size - k
    lengths = rest * np.log(np.cumsum(ascending, axis=-1)[:, rows - 1 - k] / rest)
    which = np.log((rows + 1 - k[1:]) / k[1:])  # these add up to ln (rows choose k)
    lengths[:, 1:] += np.cumsum(np.log(ascending[:, rows - k[1:]]) + 2 * which + 2, axis=-1)
    return np.asarray((rows - size) * np.exp(lengths.min(axis=-1, keepdims=True) / (rows - size)))


def _null_rss(sample: Sample, *, constant: bool) -> Floats:
    misses = sample.y - np.median(sample.y, axis=1, keepdims=True) if constant else sample.y
    if sample.rows == 1:
        return np.square(misses)
    if sample.y_err is not None:
        misses = misses / sample.y_err
    return effective_rss(misses, int(constant), np.array(1e-150))


def _fitted(design: Design, sample: Sample, size: int, draws: slice) -> tuple[MM, Floats]:
    """The estimate for these draws, and its Chebyshev coefficients."""
    size = min(size, design.reduced.rank)
    x, inverse = (a if len(a) == 1 else a[draws] for a in (sample.x, design.reduced.r_inverse))
    t, y = Sample(x, sample.y[draws], sample.y_err).system(design.basis.space, size)
    inverse = inverse[:, :size, :size]
    found = mm_estimate(inverse.mT @ t, y, design.stream())
    return found, (inverse @ found.coordinates[..., None])[..., 0]


def single(design: Design) -> MM:
    """The estimate of a design of one fit with points to spare, with its rows as they are given."""
    sample, space, key = design.sample, design.basis.space, _key(design, int(design.sizes[0]))
    if key not in memo(sample):
        optimum(design)
    known: tuple[Floats, MM] = memo(sample)[key]
    series, found = known
    misses = sample.y - Curve(space, series, np.zeros((0, len(series))))(sample.x[0])
    return found._replace(residuals=misses if sample.y_err is None else misses / sample.y_err)


def _key(design: Design, size: int) -> Hashable:
    """All that an estimate depends on, beside the points. A random number stands for the seed."""
    return "robust", design.basis.space, size, design.stream().random()


def reweighted(sample: Sample, near: Floats) -> Sample:
    """The points that have any weight, with errors under which least squares gives them that."""
    kept = sample.take(near > 0)
    return replace(kept, y_err=(1.0 if kept.y_err is None else kept.y_err) / near[near > 0])


def noise_variance(found: MM) -> Floats:
    """The mean of the squared residuals under bisquare weights, reweighted from the S-scale.

    The S-scale itself wastes half of the points, and is a seventh too large if a tenth are wild.
    """
    sigma, size = found.scale, found.coordinates.shape[1]
    for _ in range(NOISE_STEPS):
        w = np.square(nearness(found.residuals, C_FIT * sigma))
        kept = np.count_nonzero(w, axis=1)
        spare = w.sum(axis=1) * np.maximum(kept - size, 1) / np.maximum(kept, 1)
        variance = np.vecdot(w * found.residuals, found.residuals) / spare / WEIGHTED_VARIANCE
        sigma = np.maximum(np.sqrt(variance)[:, None], found.floor)
    return np.where(found.scale > 2 * found.floor, np.square(sigma), 0.0)


def mean_variance(sample: Sample) -> float:
    """Of the stated errors: the factor that takes the noise's variance to the units of y."""
    return 1.0 if sample.y_err is None else float(squares(sample.y_err)) / sample.rows


@np.errstate(all="ignore")
def robust_estimate(design: Design, sigma: float | None, weights: Floats) -> Estimate:
    """Least squares under the final weights W gives the same curve.

    Its covariance is Huber's, K^2 sum(psi^2) / (n - p) / mean(psi')^2, over X'WX / mean(W).
    The sums leave out the points with no weight, which so lend it no certainty.
    """
    rows, size = design.sample.rows, int(design.sizes[0])
    if size >= rows:
        return estimate(design.ridge, sigma)
    found = single(design)
    near, variance = found.near[0], noise_variance(found).item()
    weighted = design.on(reweighted(design.sample, near))
    near, residuals = near[near > 0], found.residuals[0, near > 0]
    w, slopes = near * near, slope_of_psi(near)
    if sigma is not None:
        spread = sigma * np.sqrt(w.mean() / EFFICIENCY)
    elif variance:
        slope = max(float(slopes.mean()), 0.1)
        k = 1 + size / len(w) * slopes.var() / slope**2
        spread = k / slope * np.sqrt(squares(w * residuals) / max(len(w) - size, 1) * w.mean())
    else:
        spread = 0.0
    return estimate(weighted.ridge, float(spread))._replace(
        rss=variance * (rows - size),
        noise=variance**0.5 if sigma is None else sigma,
    )


ROBUST = Objective(
    name="robust",
    summary="The bisquare MM-estimate, which gives outliers little or no weight.",
    misfit="sum_i bisquare({r} / s)",
    optimum=optimum,
    estimate=robust_estimate,
    resistant=True,
)
