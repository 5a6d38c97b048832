"""An equation that works as printed: its text is evaluated, and lengthened until it is right."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from polyfit_cli.core.arrays import EPS, Bools, Floats
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.piecewise import in_pieces
from polyfit_cli.core.polynomial.powers import exact_powers
from polyfit_cli.data.steps import Steps
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.notation import ATOM, SUM, Notation, plain

SHARE_OF_SD = 0.002
DIGITS = range(6, 16)  # a spreadsheet keeps 15


@dataclass(frozen=True)
class Equation:
    """The sum of coefficient x (x - centre)^k or, given `half`, of T_k((x - centre) / half).

    A call is in fitted units. The text, which holds any transforms, is in the columns' own.
    """

    coefficients: list[str]
    centre: float = 0.0
    half: float | None = None
    times_x: bool = False
    digits: int = 17
    variable: str = "x"  # the text of the fitted x
    to_y: Steps = ()  # from the sum to y

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(self.terms(x).sum(axis=1))

    def terms(self, x: Floats) -> Any:
        top, u = len(self.coefficients) - 1, x - self.centre
        parts = (
            chebyshev.chebvander(u / self.half, top)
            if self.half
            else np.vander(u, top + 1, increasing=True)
        )
        return (
            parts
            * np.array(self.coefficients, dtype=np.float64)
            * (x[:, None] if self.times_x else 1.0)
        )

    @property
    def shifted(self) -> str:
        return (
            f"({self.variable} {'-' if self.centre > 0 else '+'} {plain(abs(self.centre))})"
            if self.centre
            else self.variable
        )

    @property
    def pieces(self) -> list[str]:
        """`y =`, then each term with its sign."""
        terms = []
        for k, text in enumerate(self.coefficients):
            if float(text):
                sign = "-" if text.startswith("-") else "+"
                terms.append(f"{sign} {text.lstrip('-')}{self._factor(k)}")
        first, *rest = terms or ["+ 0"]
        terms = [first[2:] if first[0] == "+" else f"-{first[2:]}", *rest]
        if self.times_x:
            terms[0] = f"{self.variable}*({terms[0]}"
            terms[-1] += ")"
        whole = Notation().written(self.to_y, "\n".join(terms), SUM)
        return ["y =", *whole.split("\n")]

    def _factor(self, k: int) -> str:
        if k == 0:
            return ""
        if self.half:
            return f"*T{k}(u)"
        return f"*{self.shifted}" if k == 1 else f"*{self.shifted}^{k}"

    @property
    def where(self) -> str:
        return (
            f"where u = {self.shifted}/{plain(self.half)} and Tk(u) = cos(k*acos(u))"
            if self.half
            else ""
        )


@dataclass(frozen=True)
class PiecedEquation(Equation):
    """An equation for each stretch of x. Its `centre` and `half` tell whether any has one."""

    parts: tuple[Equation, ...] = ()  # in the order of the fitted x
    knots: tuple[float, ...] = ()
    ranges: tuple[str, ...] = ()  # of each part, in x's own units

    def __call__(self, x: Floats) -> Floats:
        places, values = np.searchsorted(self.knots, x, side="right"), np.empty(len(x))
        for k in np.unique(places):
            values[places == k] = self.parts[k](x[places == k])
        return values

    @property
    def pieces(self) -> list[str]:
        """A whole line for each piece."""
        return [
            f"{' '.join(part.pieces)}  for {span}{', ' if part.where else ''}{part.where}"
            for part, span in zip(self.parts, self.ranges, strict=True)
        ]

    @property
    def where(self) -> str:
        return ""


def equation(model: FittedCurve) -> Equation:
    variable = Notation().written(model.x_scale.steps, "x", needs=ATOM)
    return in_fitted_units(model, variable, model.y_scale.inverse_steps)


def in_fitted_units(model: FittedCurve, variable: str, to_y: Steps = ()) -> Equation:
    """Its text calls the fitted x `variable`, and gives the fitted y unless `to_y` leads on."""
    parts = tuple(replace(part, variable=variable, to_y=to_y) for part in _polynomials(model))
    if len(parts) == 1:
        return parts[0]
    return PiecedEquation(
        [],
        centre=max((part.centre for part in parts), key=abs),
        half=max(part.half or 0.0 for part in parts) or None,
        digits=max(part.digits for part in parts),
        parts=parts,
        knots=tuple(model.knots.tolist()),
        ranges=tuple(f"{low} <= x <= {high}" for low, high in own_ranges(model)),
    )


def own_ranges(model: FittedCurve) -> list[tuple[str, str]]:
    """The ends of each piece, in x's own units. As pieces meet, either serves at a join."""
    edges = [model.own_range[0], *model.own_knots.tolist(), model.own_range[1]]
    ranges = list(pairwise(map(plain, edges)))
    return ranges[::-1] if model.x_scale.is_falling else ranges


def _polynomials(model: FittedCurve) -> list[Equation]:
    """One for each piece, in fitted units."""
    edges = [model.x_range[0], *model.knots.tolist(), model.x_range[1]]
    rows = np.atleast_2d(model.coefficients)
    return [
        _polynomial(model, piece, powers, np.linspace(*ends, 1001))
        for piece, powers, ends in zip(
            in_pieces(model.curve).pieces, rows, pairwise(edges), strict=True
        )
    ]


@np.errstate(all="ignore")
def _polynomial(model: FittedCurve, piece: Curve, powers: Floats, x: Floats) -> Equation:
    """Powers of x if they can hold the curve, else centred powers, else Chebyshev polynomials."""
    curve = piece(x)
    size = float(np.abs(curve).max())
    noise = np.fmin(model.residual_sd, piece.std_error(x).min() if noise_varies(model) else np.inf)
    wanted = SHARE_OF_SD * np.fmin(noise, np.ptp(curve) or size) if noise < np.inf else 0.0
    forms = list(_power_forms(piece, powers, x, size))
    keeps_tolerance = _tolerance_check(model, piece, x[0], x[-1])
    # Exact data has no residual to compare with: aim at rounding, and settle for nine digits.
    for floor in (3e-14, 1e-9):
        for form in forms:
            # Whoever evaluates it rounds each term too, and in an order of their own.
            rounding = 2 * EPS * np.abs(form.terms(x)).sum(axis=1).max()
            for digits in DIGITS:
                short = replace(
                    form,
                    digits=digits,
                    coefficients=[f"{float(c):.{digits}g}" for c in form.coefficients],
                )
                error = np.abs(short(x) - curve).max() + rounding
                if error <= max(wanted, floor * size) and keeps_tolerance(short):
                    return short
    space = piece.space
    series = [plain(c) for c in (piece.chebyshev / space.unit).tolist()]
    return Equation(series, space.centre, space.half, space.through_origin)


def _tolerance_check(
    model: FittedCurve, piece: Curve, low: float, high: float
) -> Callable[[Equation], bool]:
    """Whether a form keeps within the tolerance every stored point that the piece does."""
    if (tolerance := model.tolerance) is None or model.points is None:
        return lambda form: True
    x, y = model.x_scale.fitted(model.points[:, 0]), model.points[:, 1]
    x, y = (values[(x >= low) & (x <= high)] for values in (x, y))

    def within(curve: Curve | Equation) -> Bools:
        return tolerance.errors(model.y_scale.own(curve(x)), y) <= tolerance.size

    held = within(piece)
    return lambda form: bool(within(form)[held].all())


def _power_forms(piece: Curve, powers: Floats, x: Floats, size: float) -> Iterator[Equation]:
    space = piece.space
    centre = round_centre(space.centre, space.half)
    centred = exact_powers(space, [piece.chebyshev], centre)
    for values, shift, times_x in (
        (powers, 0.0, False),
        (centred, centre, space.through_origin),
    ):
        form = Equation([repr(c) for c in values.tolist()], shift, times_x=times_x)
        rounding_only = np.abs(form.terms(x)).max(axis=0) < 4 * EPS * size
        yield replace(form, coefficients=np.where(rounding_only, "0", form.coefficients).tolist())


def noise_varies(model: FittedCurve) -> bool:
    """Whether the residual SD may be far above the noise on a part of the curve."""
    return model.noise.weighted or model.noise.pattern.kind == "proportional"


def round_centre(centre: float, half: float) -> float:
    """A short number near the middle of the range."""
    return float(f"{round(centre, 1 - math.floor(math.log10(half))):.15g}")
