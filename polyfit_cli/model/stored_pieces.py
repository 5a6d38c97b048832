"""Pieces as model.json holds them: plain series that follow each other, between `knots`."""

from itertools import pairwise

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.piecewise import MOST_PIECES, Piecewise
from polyfit_cli.core.polynomial.space import Space


def joined(curve: Curve | Piecewise) -> tuple[Floats, Floats]:
    """`chebyshev` and `covariance_factor`. Pieces that have no covariance get one row of NaN."""
    if isinstance(curve, Curve):
        series, factor = curve.chebyshev, curve.covariance_factor
        return series, np.full((len(series),) * 2, np.nan) if np.isnan(factor).all() else factor
    pieces = [piece.series for piece in curve.pieces]
    series = np.concatenate([piece.chebyshev for piece in pieces])
    if any(np.isnan(piece.covariance_factor).all() for piece in pieces):
        return series, np.full((1, len(series)), np.nan)
    return series, np.hstack([piece.covariance_factor for piece in pieces])


def parted(space: Space, knots: list[float], series: Floats, factor: Floats) -> Curve | Piecewise:
    """The reverse of `joined`. A fault is a ValueError."""
    if not knots:
        return Curve(space, series, factor)
    edges, count = [space.low, *knots, space.high], len(knots) + 1
    if count > MOST_PIECES or any(a >= b for a, b in pairwise(edges)):
        raise ValueError(f"`knots` must ascend within `domain`, and be under {MOST_PIECES:,}")
    spaces = (Space(a, b) for a, b in pairwise(edges))
    return Piecewise(
        tuple(map(Curve, spaces, np.split(series, count), np.hsplit(factor, count), strict=True))
    )
