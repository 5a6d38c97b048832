"""An equation that works as printed: its text is evaluated, and lengthened until it is right."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from polyfit_cli.core.arrays import EPS, Floats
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


def equation(model: FittedCurve) -> Equation:
    variable = Notation().written(model.x_scale.steps, "x", needs=ATOM)
    return replace(polynomial(model), variable=variable, to_y=model.y_scale.inverse_steps)


@np.errstate(all="ignore")
def polynomial(model: FittedCurve) -> Equation:
    """Powers of x if they can hold the curve, else centred powers, else Chebyshev polynomials."""
    x = np.linspace(*model.x_range, 1001)
    curve = model.curve(x)
    size = float(np.abs(curve).max())
    uneven = model.noise.weighted or model.noise.pattern.kind == "proportional"
    noise = np.fmin(model.residual_sd, model.curve.std_error(x).min() if uneven else np.inf)
    wanted = SHARE_OF_SD * np.fmin(noise, np.ptp(curve) or size) if noise < np.inf else 0.0
    forms = list(_power_forms(model, x, size))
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
                if np.abs(short(x) - curve).max() + rounding <= max(wanted, floor * size):
                    return short
    space = model.curve.space
    series = [plain(c) for c in (model.curve.chebyshev / space.unit).tolist()]
    return Equation(series, space.centre, space.half, space.through_origin)


def _power_forms(model: FittedCurve, x: Floats, size: float) -> Iterator[Equation]:
    space = model.curve.space
    centre = round_centre(space.centre, space.half)
    centred = exact_powers(space, [model.curve.chebyshev], centre)
    for values, shift, times_x in (
        (model.coefficients, 0.0, False),
        (centred, centre, space.through_origin),
    ):
        form = Equation([repr(c) for c in values.tolist()], shift, times_x=times_x)
        rounding_only = np.abs(form.terms(x)).max(axis=0) < 4 * EPS * size
        yield replace(form, coefficients=np.where(rounding_only, "0", form.coefficients).tolist())


def round_centre(centre: float, half: float) -> float:
    """A short number near the middle of the range."""
    return float(f"{round(centre, 1 - math.floor(math.log10(half))):.15g}")
