"""Preconditioned conjugate gradient.

Chebyshev features are nearly orthogonal, T'T ~ (n/2) I, so M = (n/2) K'K + lambda I is close to
the Hessian, and it needs no look at the data.
"""

from collections.abc import Iterator

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.cg import conjugate_gradient
from polyfit_cli.core.solvers.problem import Problem
from polyfit_cli.methods import Settings


def pcg(p: Problem, settings: Settings) -> Iterator[Floats]:
    root_n = abs(p.optimum.reduced.r[:, 0, 0, None, None, None])  # weighted, where y_err is given
    scaled_k, root_lam = np.broadcast_arrays(
        root_n / np.sqrt(2) * p.k, np.sqrt(p.lam[0, :, :, None]) * np.eye(p.size)
    )
    # M = C'C. Forming M itself would square its condition number.
    c = np.linalg.qr(np.concatenate([scaled_k, root_lam], axis=-2)).R
    c_inverse = np.linalg.inv(c + np.eye(p.size) * (c == 0))  # a power may have underflowed
    return conjugate_gradient(p, lambda g: np.matvec(c_inverse, np.vecmat(g, c_inverse)))
