"""The SVD of strongly graded matrices."""

import numpy as np

from polyfit_cli.core.arrays import Floats


def jacobi_svd(a: Floats) -> tuple[Floats, Floats, Floats]:
    """s, U' and the whole of V', for a stack of matrices no taller than wide.

    The usual SVD gets each singular value to a fraction of the largest; LAPACK's Jacobi SVD
    gets each to a fraction of itself. A matrix that has overflowed gets s = NaN.
    """
    from scipy.linalg.lapack import dgejsv

    count, height, width = a.shape
    s = np.full((count, height), np.nan)
    u = np.zeros((count, height, height))
    v = np.tile(np.eye(width), (count, 1, 1))
    for i in np.flatnonzero(np.isfinite(a).all(axis=(1, 2)) & (height > 0)):
        values, right, left, scale, _, failed = dgejsv(a[i].T, joba=2, jobu=1, jobr=0, jobp=0)
        if not failed:
            s[i], u[i], v[i] = values * (scale[0] / scale[1]), left.T, right.T
    return s, u, v
