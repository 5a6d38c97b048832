"""The SVD of matrices whose rows or columns differ in scale by many orders of magnitude.

This is LAPACK's dgejsv: Drmac and Veselic, "New fast and accurate Jacobi SVD algorithm" (2008).
"""

import numpy as np
lazy from scipy.linalg.lapack import dgejsv

from polyfit_cli.core.arrays import Floats

# dgejsv's options: allow for scaled rows and columns; return all singular vectors; and do not
# truncate tiny values, transpose the matrix or perturb it.
JOBS = {"joba": 2, "jobu": 1, "jobv": 0, "jobr": 0, "jobt": 0, "jobp": 0}


def jacobi_svd(a: Floats) -> tuple[Floats, Floats, Floats]:
    """s, U' and the whole of V', for a stack of matrices no taller than wide.

    The usual SVD gets each singular value to a fraction of the largest; LAPACK's Jacobi SVD
    gets each to a fraction of itself. A matrix that has overflowed gets s = NaN.
    """
    count, height, width = a.shape
    s = np.full((count, height), np.nan)
    u = np.zeros((count, height, height))
    v = np.tile(np.eye(width), (count, 1, 1))
    for i in np.flatnonzero(np.isfinite(a).all(axis=(1, 2)) & (height > 0)).tolist():
        values, right, left, scale, _, failed = dgejsv(a[i].T, **JOBS)
        u[i], v[i] = left.T, right.T
        if not failed:
            s[i] = values * (scale[0] / scale[1])
    return s, u, v
