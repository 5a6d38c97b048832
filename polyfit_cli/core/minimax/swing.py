"""Whether a polynomial does anything between the rows that its values at the rows do not show."""

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints
from polyfit_cli.core.minimax.points import Points
from polyfit_cli.core.minimax.working_set import spread
from polyfit_cli.core.polynomial.curve import Curve

MOST_GAPS = 200  # the widest are looked at
FEWEST_SPARE = 3  # sites beyond the coefficients, for a small error to be evidence of a good fit
FRACTIONS = np.array([0.25, 0.5, 0.75])


@np.errstate(all="ignore")
def swing(points: Points, curve: Curve, error: float) -> float:
    """The scaled error that the curve seems to reach between the rows; 0 if none can be seen.

    In each gap it is compared with the cubic through its own values at the four nearest x, less
    that cubic's last term as a measure of doubt. A true bend is told from a swing by whether
    errors of the size of `error` at the rows could have been magnified so far.
    """
    sites, size = points.sites, len(curve.series.chebyshev)
    if size <= 4 or len(sites) < 4:
        return 0.0
    widths = np.diff(sites)
    widest = np.argpartition(-widths, min(MOST_GAPS, len(widths) - 1))[:MOST_GAPS]
    gaps = np.repeat(np.union1d(widest, [0, len(widths) - 1]), len(FRACTIONS))
    x = sites[gaps] + widths[gaps] * np.resize(FRACTIONS, len(gaps))
    rows = points.starts[gaps], points.starts[gaps + 1]
    scale = np.maximum(points.scale[rows[0]], points.scale[rows[1]])
    sizes = _departure(sites, curve, gaps, x) / scale
    if len(sites) - size >= FEWEST_SPARE and sizes.max() > error:
        sizes = np.minimum(sizes, error * _magnification(points, curve, x) / scale)
    return float(np.nan_to_num(sizes).max())


def _departure(sites: Floats, curve: Curve, gaps: Ints, x: Floats) -> Floats:
    near = sites[np.clip(gaps - 1, 0, len(sites) - 4)[:, None] + np.arange(4)]
    table = curve(near.ravel()).reshape(near.shape)
    t = (near - x[:, None]) / (near[:, 3:] - near[:, :1])
    for step in (1, 2):  # Neville's scheme, as far as the two quadratics
        low, high = t[:, :-step], t[:, step:]
        table = (high * table[:, :-1] - low * table[:, 1:]) / (high - low)
    cubic = t[:, 3] * table[:, 0] - t[:, 0] * table[:, 1]
    doubt = np.abs(table - cubic[:, None]).min(axis=1)
    return np.maximum(np.abs(curve(x) - cubic) - doubt, 0.0)


def _magnification(points: Points, curve: Curve, x: Floats) -> Floats:
    """The most that scaled errors of 1 at the rows can move a least-squares curve at these x."""
    size = len(curve.chebyshev)
    a, _ = points.system(curve.space, size, points.starts[spread(points.sites, MOST_GAPS + size)])
    return np.abs(curve.space.matrix(x, size).T @ np.linalg.pinv(a)).sum(axis=1)
