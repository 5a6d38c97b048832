"""The minimax objective: the curve whose largest error, in units of any y_err, is least."""

from dataclasses import replace

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.design import Design
from polyfit_cli.core.fits import Solved
from polyfit_cli.core.memo import memo
from polyfit_cli.core.polynomial.powers import coefficients_of_x
from polyfit_cli.core.ridge.estimate import Estimate, noise_level
from polyfit_cli.core.sample import Sample
from polyfit_cli.fitting.objectives.objective import Objective, without_uncertainty
from polyfit_cli.fitting.objectives.ordering import in_order
lazy from polyfit_cli.core.minimax.exchange import Levelled
lazy from polyfit_cli.core.minimax.points import Points
lazy from polyfit_cli.core.minimax.polynomial import best_polynomial


def optimum(design: Design) -> Solved:
    basis = design.basis
    chebyshev = np.zeros((*design.shape, basis.size))
    loss, optimal = np.zeros(design.shape), np.ones(design.shape, bool)
    for draw in range(design.shape[0]):
        for row, found in enumerate(_by_size(design, draw)):
            chebyshev[draw, row, :, : design.sizes[row]] = found.coefficients
            loss[draw, row], optimal[draw, row] = found.error, found.optimal
    # The curves are kept as they were found, because weights of powers may have lost digits.
    return replace(
        design.solved(chebyshev @ basis.from_chebyshev.T, loss, optimal),
        chebyshev=chebyshev,
        rss=design.reduced.rss(chebyshev),
        dof=np.minimum(design.sizes, design.reduced.rank)[:, None] + np.zeros(design.shape),
    )


def minimax_estimate(design: Design, sigma: float | None, weights: Floats) -> Estimate:
    """From the Chebyshev series itself, which keeps its digits where x is far from 0."""
    fits, space, size = optimum(design), design.basis.space, int(design.sizes[0])
    chebyshev, rss, dof = fits.chebyshev[0, 0, 0, :size], fits.rss[0, 0, 0], fits.dof[0, 0, 0]
    plain = without_uncertainty(design, sigma, weights)
    return plain._replace(
        curve=replace(plain.curve, chebyshev=chebyshev),
        coefficients=coefficients_of_x(space, [chebyshev]),
        rss=float(rss),
        dof=float(dof),
        noise=float(noise_level(sigma, rss, dof, design.sample.rows)),
    )


def _by_size(design: Design, draw: int) -> list[Levelled]:
    """The first draw's are remembered, as its estimate asks for one of them again."""
    sample, space = design.sample, design.basis.space
    known = memo(sample).setdefault(("minimax", space), {}) if draw == 0 else {}
    if missing := [size for size in design.sizes.tolist() if size not in known]:
        x, y = sample.x[draw % len(sample.x)], sample.y[draw]
        ordered = in_order(Sample(x[None], y[None], sample.y_err))
        points = Points.of(ordered.x[0], ordered.y[0], ordered.y_err)
        known.update({size: best_polynomial(points, space, size) for size in missing})
    return [known[size] for size in design.sizes.tolist()]


MINIMAX = Objective(
    name="minimax",
    summary="The largest error, made least by the exchange algorithm. It has no intervals.",
    misfit="max_i |{r}|",
    optimum=optimum,
    estimate=minimax_estimate,
)
