"""The SVD of strongly graded matrices."""

import numpy as np

from polyfit_cli.core.arrays import Floats

# joba: rows and columns may both be graded. jobu, jobv: all vectors. No range limit or tricks.
JOBS = 2, 1, 0, 0, 0, 0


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
    finite = np.flatnonzero(np.isfinite(a).all(axis=(1, 2)) & (height > 0))
    if finite.size:
        answers = (dgejsv(matrix, *JOBS) for matrix in a[finite].mT)
        values, right, left, scale, _, failed = zip(*answers, strict=True)
        work = np.array(scale)
        s[finite] = np.array(values) * (work[:, :1] / work[:, 1:2])
        u[finite], v[finite] = [matrix.T for matrix in left], [matrix.T for matrix in right]
        s[finite[np.array(failed) != 0]] = np.nan
    return s, u, v
