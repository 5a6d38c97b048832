"""How many of the test points a fit's prediction band holds."""

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.status import Status
from polyfit_cli.model.prediction import forward
from polyfit_cli.study.cell import Cell
from polyfit_cli.study.chunk import FirstDraw
from polyfit_cli.study.job import Chunk, Job

EVERY_CELL_UP_TO = 200  # fits


def coverage(job: Job, first: dict[tuple[int, int], FirstDraw], saved: Cell | None) -> Floats:
    spec, shares = job.spec, np.full(job.spec.shape, np.nan)
    few = spec.fits <= EVERY_CELL_UP_TO and spec.repeats == 1 and spec.options.top <= 40
    cells = [Cell(*at) for at in np.ndindex(spec.shape)] if few else [saved] if saved else []
    points, test = None, None
    for cell in cells:
        draw = first[cell.points]
        if (
            draw.status[cell.candidate] == Status.diverged
            or not np.isfinite(draw.curves[cell.candidate][0]).all()
        ):
            continue
        if test is None or points != cell.points:
            points, test = cell.points, job.test_points(Chunk(*cell.points, range(1)))
        solution = draw.best if draw.best and cell == saved else draw.solution(cell.candidate)
        model = solution.model if cell == saved else solution.rough_model
        band = forward(model, test.x[0], 0.95, extrapolate=True).table
        if np.isfinite(band["pi_low"]).all():
            shares[cell] = np.mean((band["pi_low"] <= test.y[0]) & (test.y[0] <= band["pi_high"]))
    return shares
