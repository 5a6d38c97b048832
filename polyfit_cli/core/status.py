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
