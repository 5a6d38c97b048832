"""How well the curve is known over its range, and how far from it a new reading may fall."""

import math

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.distributions import two_sided
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.report.blocks import Block, Listing, Paragraph
from polyfit_cli.report.handover.rounding import fixed, places
from polyfit_cli.report.units import columns, own_bands, weights_name
lazy from polyfit_cli.fitting.pieces.fit import PiecesFit

LEVEL, STEPS = 0.95, 10
BANDS = {"ci": "curve", "pi": "new reading"}


def uncertainty(solution: Solution | PiecesFit) -> list[Block]:
    model = solution.model
    (x, y), at = columns(model.labels), _stations(model)
    table = own_bands(model, at, LEVEL)
    fitted = table["y"]
    reach = {
        name: (fitted - table[f"{kind}_low"], table[f"{kind}_high"] - fitted)
        for kind, name in BANDS.items()
        if np.isfinite(table[f"{kind}_low"]).any() or np.isfinite(table[f"{kind}_high"]).any()
    }
    if not reach:
        return [Paragraph("This fit gives no estimate of its uncertainty.")]
    decimals = places(np.fmin.reduce([np.fmin(*both) for both in reach.values()]), fitted)
    rows = [
        [
            f"{at[k]:.{x.digits}g}",
            fixed(fitted[k], last),
            *(_interval(below[k], above[k], last) for below, above in reach.values()),
        ]
        for k, last in enumerate(decimals)
    ]
    text = (
        f"The intervals are at the {LEVEL:.0%} level, in the units of {y.name}, and each holds "
        "for one x at a time. That of the curve is for the true mean reading"
    )
    text += "; that of a new reading adds the scatter of one reading." if len(reach) > 1 else "."
    header = [x.name, f"fitted {y.name}", *(f"{name}, {LEVEL:.0%}" for name in reach)]
    return [Paragraph(text), Listing(header, rows), Paragraph(" ".join(_basis(solution)))]


def _interval(below: float, above: float, decimals: int) -> str:
    under, over = fixed(below, decimals), fixed(above, decimals)
    if under == over:
        return f"\xb1{over}" if over else ""
    return " / ".join(
        f"{sign}{end}" if end else "no bound" for sign, end in zip("-+", (under, over), strict=True)
    )


def _stations(model: FittedCurve) -> Floats:
    """The ends of the range and round values between them, in the own units of x."""
    x = columns(model.labels)[0]
    low, high = x.span(*model.x_range)
    if low == high:
        return np.array([low])
    if x.is_logarithmic and high > 10 * low:
        inner = np.array([float(f"{v:.2g}") for v in np.geomspace(low, high, STEPS + 1)[1:-1]])
    else:
        least = (high - low) / (STEPS + 2)
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(k * decade for k in (1, 2, 5, 10) if k * decade >= least)
        inner = step * np.arange(math.ceil(low / step + 0.3), math.floor(high / step - 0.3) + 1)
    return np.unique([low, *inner, high])


def _basis(solution: Solution | PiecesFit) -> list[str]:
    """What the intervals rest on, and what they leave out."""
    model, noise = solution.model, solution.model.noise
    factor = two_sided(1 - LEVEL, noise.coverage_freedom)
    if noise.known:
        said = [f"The intervals rest on the stated errors, with a coverage factor of {factor:.3g}."]
    else:
        said = [
            f"The intervals rest on the residuals, with a coverage factor of {factor:.3g} "
            f"(Student's t for {round(noise.freedom, 1):,.12g} degrees of freedom)."
        ]
    if weights_name(solution.dataset):
        said.append("The scatter is taken to vary as the weights say.")
    elif noise.pattern.kind != "constant":
        said.append(f"They allow for {' and '.join(noise.pattern.kinds)} noise.")
    if noise.scatter:
        said.append(noise.widening_note)
    if model.rivals.size:
        said.append("They allow for the order having been chosen from the same points.")
    if model.lambda_:
        said.append("The penalty lambda pulls the curve away from the points, and may bias it.")
    return [
        *said,
        "They assume that the equation has the right form, and leave out any error that all the "
        "points share, such as that of a reference standard.",
    ]
