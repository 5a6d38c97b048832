"""The textbook closed form. Forming X'X squares the condition number, and so loses digits."""

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.problem import Problem


def normal(p: Problem) -> Floats:
    # NumPy refuses a whole stack for one singular matrix, so those are set aside.
    invertible = np.isfinite(np.linalg.slogdet(p.hessian).logabsdet)[..., None]
    inverse = np.linalg.inv(np.where(invertible[..., None], p.hessian, np.eye(p.size)))
    return np.where(invertible, np.matvec(inverse, p.b), np.nan)
