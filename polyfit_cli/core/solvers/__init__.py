"""The solvers. An iterative one is a generator that holds its recurrence and nothing else.

Read gd.py first. problem.py is what a method is given, and driver.py is what stops it.
"""

from polyfit_cli.core.solvers import (
    cg,
    coordinate,
    gd,
    momentum,
    nesterov,
    newton,
    normal,
    stochastic,
)
from polyfit_cli.core.solvers.method import Method

DIRECT = Method("direct", "The exact optimum, computed stably. The others are measured against it.")

SOLVERS = {
    method.name: method
    for method in (
        DIRECT,
        normal.NORMAL,
        gd.GD,
        gd.GD_HALVING,
        gd.GD_BACKTRACKING,
        gd.GD_EXACT,
        nesterov.NESTEROV,
        cg.CG,
        cg.CG_FIXED,
        cg.CG_BACKTRACKING,
        cg.PCG,
        stochastic.SGD,
        stochastic.ADAM,
        momentum.MOMENTUM,
        newton.NEWTON,
        newton.LBFGS,
        coordinate.COORDINATE,
        nesterov.FISTA,
    )
}
