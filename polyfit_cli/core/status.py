"""How a fit ended."""

from enum import IntEnum

OPTIMAL_GAP = 1e-10
ACCURACY = 1e-8  # of the curve's size; a closed form with a larger estimated error is inaccurate


class Status(IntEnum):
    """From best to worst, so that the worst of several is their maximum."""

    optimal = 0
    min_norm = 1
    stopped_early = 2
    max_iter = 3
    inaccurate = 4
    diverged = 5


MEANINGS = {
    Status.optimal: f"The gap is at most {OPTIMAL_GAP:g}, whatever the stopping rule said.",
    Status.min_norm: "Optimal, but lambda is 0 and many weights fit equally: the shortest of them.",
    Status.stopped_early: "The stopping rule fired away from the optimum.",
    Status.max_iter: "The iterations ran out.",
    Status.inaccurate: "`normal` or `--mine` missed the optimum, or the estimated rounding error "
    f"of `direct` is above {ACCURACY:g} of the curve's size.",
    Status.diverged: "The weights blew up. The warning gives the largest stable step.",
}
