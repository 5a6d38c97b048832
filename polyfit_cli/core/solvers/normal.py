"""The normal equations. Forming X'X squares the condition number, and so loses digits."""

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.method import Method
from polyfit_cli.core.solvers.problem import Problem


def normal(p: Problem) -> Floats:
    # NumPy refuses a whole stack for one singular matrix, so those are set aside.
    invertible = np.isfinite(np.linalg.slogdet(p.hessian).logabsdet)[..., None]
    inverse = np.linalg.inv(np.where(invertible[..., None], p.hessian, np.eye(p.size)))
    return np.where(invertible, np.matvec(inverse, p.b), np.nan)


NORMAL = Method(
    "normal", "The textbook inverse of X'X + lambda I, to show what that loses.", formula=normal
)
