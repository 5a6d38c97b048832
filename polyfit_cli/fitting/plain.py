"""A short way to the commonest fit: least squares at one order, given or decided automatically.

There is then nothing to select, and a well-conditioned triangle is sure to be `optimal`.
So the points are factored, and all the rest waits in the Solution until it is asked for.
"""

import math

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.least_squares import SOUND
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce.householder import factor
from polyfit_cli.core.reduce.triangle import Reduced, from_triangle, reduce
from polyfit_cli.core.sample import Sample
from polyfit_cli.core.status import Status
from polyfit_cli.data.arrays import COPIED_ROWS
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.errors import PolyfitError
from polyfit_cli.fitting import departures
from polyfit_cli.fitting.axes import Candidate
from polyfit_cli.fitting.fit import Settled, fit_settled, settle
from polyfit_cli.fitting.options import Options
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.fitting.threads import one_thread
lazy from polyfit_cli.core.orthogonal import by_size

ENTRIES = 4_096  # of T; so few are one block, for which BLAS starts no threads
ONLY = Candidate(0, 0, 0, 0, 0)
NO_WEIGHTS = np.zeros(0)


def best_solution(dataset: Dataset, options: Options) -> tuple[Solution, list[str]]:
    """For one set of points, by the short way if there is one; and any advice on the grid."""
    if best := plain_solution(dataset, options):
        return best, []
    settled = settle(dataset, options)
    best, advice = decided_solution(settled), list[str]()
    if best is None:
        found = fit_settled(settled)
        best, advice = found.best, found.advice
    if best is None:
        raise PolyfitError(" ".join(advice))
    _ = best.model  # now, as long arrays are shared with a caller who may change them
    return best, advice


@np.errstate(all="ignore")
def decided_solution(settled: Settled) -> Solution | None:
    """What `fit` would give as the best of an automatic fit, or None if that needs `fit` itself."""
    (dataset, options, decisions, reduced), order = settled, settled.chosen
    sample = dataset.sample
    if order is None or not options.is_direct or sample.x_err is not None or sample.rows < 3:
        return None
    own = reduced.leading(size := int(options.sizes[order]))
    if own.rank < size or (series := _series(sample, options.space(dataset), own)) is None:
        return None
    at = ONLY._replace(order=order)
    return Solution(
        dataset, options, reduced, at, Status.optimal, 0.0, NO_WEIGHTS, series, decisions
    )


@np.errstate(all="ignore")
def plain_solution(dataset: Dataset, options: Options) -> Solution | None:
    """What `fit` would give as its best, or None if that needs `fit` itself."""
    if not options.is_plain:
        return None
    size, rows, space = options.top, dataset.sample.rows, options.space(dataset)
    if not size <= rows <= COPIED_ROWS:  # more may be shared with a caller who changes them
        return None
    if dataset.sample.x_err is not None:
        departures.check(dataset, options)
        dataset = departures.with_both_errors(dataset)
    sample = dataset.sample
    if rows * size <= ENTRIES:
        reduced = from_triangle(factor(*sample.system(space, size)), rows, size)
        series = _series(sample, space, reduced)
    else:
        with one_thread(with_scipy=False):
            reduced = reduce(sample, space, size)
            series = _series(sample, space, reduced) if reduced.rank == size else None
    if series is None:
        return None
    return Solution(dataset, options, reduced, ONLY, Status.optimal, 0.0, NO_WEIGHTS, series, None)


def _series(sample: Sample, space: Space, reduced: Reduced) -> Floats | None:
    """The curve, if it is sure to be optimal."""
    if not (1e-250 < reduced.tail.item(0) < math.inf and reduced.r.item(0)):
        return None
    if not reduced.condition(reduced.rank) <= SOUND:
        return None
    if sample.x_err is None:
        return np.asarray(reduced.r_inverse[0].dot(reduced.z[0]))
    [(feet, converged)] = by_size(sample, space, reduced, [reduced.rank])
    return feet.chebyshev if converged else None
