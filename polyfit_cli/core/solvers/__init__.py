"""The iterative methods. Each is a generator that holds its recurrence and nothing else.

Read gd.py first. problem.py is what a method is given, and driver.py is what stops it.
"""

from polyfit_cli.core.solvers.adam import adam
from polyfit_cli.core.solvers.cg import cg
from polyfit_cli.core.solvers.cg_inexact import cg_backtracking, cg_fixed
from polyfit_cli.core.solvers.driver import Iterative
from polyfit_cli.core.solvers.gd import gd
from polyfit_cli.core.solvers.gd_backtracking import gd_backtracking
from polyfit_cli.core.solvers.gd_exact import gd_exact
from polyfit_cli.core.solvers.gd_halving import gd_halving
from polyfit_cli.core.solvers.minibatch import batch_curvature
from polyfit_cli.core.solvers.nesterov import nesterov
from polyfit_cli.core.solvers.pcg import pcg
from polyfit_cli.core.solvers.sgd import sgd

ITERATIVE = {
    "gd": Iterative(gd, descends=True, stable_step=lambda p, _: 2 / p.curvature),
    "gd-halving": Iterative(gd_halving, descends=True),
    "gd-backtracking": Iterative(gd_backtracking, descends=True),
    "gd-exact": Iterative(gd_exact, descends=True),
    "nesterov": Iterative(nesterov, stable_step=lambda p, _: 4 / 3 / p.curvature),
    "cg": Iterative(cg, descends=True),
    "cg-fixed": Iterative(cg_fixed, stable_step=lambda p, _: 2 / p.curvature),
    "cg-backtracking": Iterative(cg_backtracking, descends=True),
    "pcg": Iterative(pcg, descends=True),
    "sgd": Iterative(sgd, stable_step=lambda p, settings: 2 / batch_curvature(p, settings)),
    "adam": Iterative(adam),
}
