"""The arithmetic of exported C and Python: Horner's rule if accurate enough, else Clenshaw's."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.piecewise import in_pieces
from polyfit_cli.core.polynomial.powers import exact_powers
from polyfit_cli.data.steps import Steps, applied
from polyfit_cli.model.equation import SHARE_OF_SD, noise_varies
from polyfit_cli.model.export.accuracy import Accuracy, measured, scatter
from polyfit_cli.model.fitted import FittedCurve

SHARE_OF_TOLERANCE = 0.01
AS_GOOD = 4  # times the error of Clenshaw's recurrence


@dataclass(frozen=True)
class Series:
    """The constants, in the precision of the exported code, with a row for each piece."""

    c: Any  # of powers of x - centre or, given `half`, of Chebyshev polynomials
    centre: Any
    half: Any
    knots: Any
    times_x: bool
    from_x: Steps
    to_y: Steps

    @property
    def is_horner(self) -> bool:
        return self.half is None

    def __call__(self, x: Floats) -> Any:
        """The exported arithmetic, operation for operation, including the rounding of x."""
        rounded = applied(self.from_x, x.astype(self.c.dtype))
        piece = np.searchsorted(self.knots, rounded, side="right") if self.knots.size else 0
        c, t = self.c[piece].T, rounded - self.centre[piece]
        if self.is_horner:
            total = 0 * t
            for ck in c[::-1]:
                total = total * t + ck
        else:
            t = t / self.half[piece]
            b1 = b2 = 0 * t
            for ck in c[:0:-1]:
                b1, b2 = ck + 2 * t * b1 - b2, b1
            total = c[0] + t * b1 - b2
        return applied(self.to_y, rounded * total if self.times_x else total)

    def in_double(self) -> Series:
        """As Python's own floats read the printed constants."""
        c, centre, half, knots = (
            v if v is None else v.astype(str).astype(np.float64)
            for v in (self.c, self.centre, self.half, self.knots)
        )
        return replace(self, c=c, centre=centre, half=half, knots=knots)


class Choice(NamedTuple):
    series: Series
    accuracy: Accuracy


def cheapest(model: FittedCurve, float32: bool, in_double_too: bool = False) -> Choice:
    """Horner's rule takes half the operations, so it is used unless it costs accuracy."""
    real = np.float32 if float32 else np.float64

    def tried(series: Series) -> Choice:
        accuracy = measured(model, series, float(np.finfo(real).eps))
        if in_double_too:
            accuracy = accuracy.worse(measured(model, series.in_double()))
        return Choice(series, accuracy)

    clenshaw, horner = map(tried, _forms(model, real))
    sizes = np.abs(horner.series.c)
    if ((sizes > 0) & (sizes < np.finfo(real).tiny)).any():  # some processors read those as 0
        return clenshaw
    if horner.accuracy.holds(model) != clenshaw.accuracy.holds(model):
        return horner if horner.accuracy.holds(model) else clenshaw
    enough = np.fmax(AS_GOOD * clenshaw.accuracy.error, _negligible(model))
    return horner if horner.accuracy.error <= enough else clenshaw


def _negligible(model: FittedCurve) -> float:
    """An error, in y's own units, that matters nowhere on the curve."""
    if (tolerance := model.tolerance) and model.points is not None:
        least = float(np.abs(model.points[:, 1]).min()) if tolerance.relative else 1.0
        return SHARE_OF_TOLERANCE * tolerance.size * least
    return 0.0 if noise_varies(model) or model.labels.y_transform else SHARE_OF_SD * scatter(model)


def plain_pieces(model: FittedCurve) -> list[Curve]:
    """Only a single polynomial keeps a factor x apart."""
    pieces = in_pieces(model.curve).pieces
    return [piece.series if len(pieces) > 1 else piece for piece in pieces]


@np.errstate(all="ignore")
def _forms(model: FittedCurve, real: Any) -> tuple[Series, Series]:
    """Clenshaw's, and Horner's."""
    pieces = plain_pieces(model)
    clenshaw = Series(
        np.array([piece.chebyshev / piece.space.unit for piece in pieces]).astype(real),
        np.array([piece.space.centre for piece in pieces]).astype(real),
        np.array([piece.space.half for piece in pieces]).astype(real),
        model.knots.astype(real),
        pieces[0].space.through_origin,
        model.x_scale.steps,
        model.y_scale.inverse_steps,
    )
    powers = [
        exact_powers(piece.space, [piece.chebyshev], centre)
        for piece, centre in zip(pieces, np.nan_to_num(clenshaw.centre).tolist(), strict=True)
    ]
    return clenshaw, replace(clenshaw, c=np.array(powers).astype(real), half=None)
