"""Points in an order of their own, so that no search depends on the order of the rows."""

import numpy as np

from polyfit_cli.core.sample import Sample
lazy from polyfit_cli.core.sorting import in_full_order


def in_order(sample: Sample) -> Sample:
    """Each draw by x, y and y_err."""
    if (sample.x[:, 1:] > sample.x[:, :-1]).all():
        return sample
    if len(sample.y) == 1:
        return sample.take(in_full_order(sample.x[0], sample.y[0], sample.y_err))
    if sample.y_err is not None:  # the draws share their y_err, and so their order
        return sample.take(np.argsort(sample.x[0], kind="stable"))
    x = np.broadcast_to(sample.x, sample.y.shape)
    rows = np.lexsort([sample.y, x])
    return Sample(np.take_along_axis(x, rows, axis=1), np.take_along_axis(sample.y, rows, axis=1))
