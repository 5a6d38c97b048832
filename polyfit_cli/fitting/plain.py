"""A short way to the commonest fit: textbook least squares at one order, on a few points.

A grid of one cell has nothing to select, and a well-conditioned triangle is sure to be `optimal`.
So the points are factored, and all the rest waits in the Solution until it is asked for.
"""

import math

import numpy as np

from polyfit_cli.core.least_squares import SOUND
from polyfit_cli.core.orthogonal import by_size
from polyfit_cli.core.reduce.householder import factor
from polyfit_cli.core.reduce.triangle import from_triangle
from polyfit_cli.core.status import Status
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting import departures
from polyfit_cli.fitting.axes import Candidate
from polyfit_cli.fitting.options import Options
from polyfit_cli.fitting.solution import Solution

ROWS = 2_000  # more are reduced in other ways
ENTRIES = 8_192  # of T; on more, BLAS may start threads, which `fit` prevents
ONLY = Candidate(0, 0, 0, 0, 0)
NO_WEIGHTS = np.zeros(0)


@np.errstate(all="ignore")
def plain_solution(dataset: Dataset, options: Options) -> Solution | None:
    """What `fit` would give as its best, or None if that needs `fit` itself."""
    if not options.is_plain:
        return None
    size, rows, space = options.top, dataset.sample.rows, options.space(dataset)
    if not size <= rows <= min(ROWS, ENTRIES // size):
        return None
    if has_x_err := dataset.sample.x_err is not None:
        departures.check(dataset, options)
        dataset = departures.with_both_errors(dataset)
    reduced = from_triangle(factor(*dataset.sample.system(space, size)), rows, size)
    if not (1e-250 < reduced.tail.item(0) < math.inf and reduced.r.item(0)):
        return None
    if not reduced.condition(size) <= SOUND:
        return None
    series = reduced.r_inverse[0] @ reduced.z[0]
    if has_x_err:
        [(feet, converged)] = by_size(dataset.sample, space, reduced, [size])
        if not converged:
            return None
        series = feet.chebyshev
    return Solution(dataset, options, reduced, ONLY, Status.optimal, 0.0, NO_WEIGHTS, series, None)
