"""Noise that the user states: whether the residuals reject it, and what a model keeps of it."""

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats
from polyfit_cli.core.distributions import chi2_above
from polyfit_cli.core.sample import Sample

CHI2_RISK = 0.01
ERROR_NODES = 200  # the most stated errors that a model keeps


def is_understated(chi2: float, freedom: float) -> bool:
    if freedom < 1e-9:
        return False
    # The first test spares most runs the import of SciPy.
    return bool(may_be_understated(chi2, freedom) and chi2_above(chi2, freedom) < CHI2_RISK / 2)


def may_be_understated(chi2: Floats | float, freedom: float) -> Bools:
    return np.asarray(chi2 > freedom + 3 * freedom**0.5)


def errors_along_x(sample: Sample) -> Floats:
    """Rows of x and y_err: the root mean square at each distinct x, or over slices of many."""
    if sample.rows > 20_000:
        sample = sample.take(np.random.default_rng(0).integers(sample.rows, size=20_000))
    ordered = sample.ascending.sample
    assert ordered.y_err is not None
    x, starts = np.unique(ordered.x[0], return_index=True)
    starts = starts[:: -(-len(x) // ERROR_NODES)]
    counts = np.diff(starts, append=sample.rows)
    x, variance = (np.add.reduceat(v, starts) / counts for v in (ordered.x[0], ordered.y_err**2))
    return np.array([np.maximum.accumulate(x), np.sqrt(variance)])
