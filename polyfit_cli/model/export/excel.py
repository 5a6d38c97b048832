"""A spreadsheet formula of the x in cell A1."""

import datetime
import math
from typing import Any

import numpy as np
from numpy.polynomial import polynomial

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.powers import exact_powers
from polyfit_cli.data.dates import spreadsheet_day
from polyfit_cli.data.steps import Step, applied
from polyfit_cli.errors import PolyfitError
from polyfit_cli.model.equation import round_centre
from polyfit_cli.model.export.accuracy import Evaluate, measured
from polyfit_cli.model.export.series import plain_pieces
from polyfit_cli.model.export.statement import Export, statement
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.notation import ATOM, PRODUCT, SUM, Form, Notation

NESTING = 60  # a spreadsheet allows 64 levels
LENGTH, CHOICES = 8192, 254  # its limits on a formula's characters, and on CHOOSE
FORMS = {"log2": Form("LOG({v},2)"), "root": Form("SIGN({v})*ABS({v})^{c}", PRODUCT)}


def excel_formula(model: FittedCurve, decimal_comma: bool) -> Export:
    origin = spreadsheet_day(model.labels.date_origin) if model.labels.date_origin else 0.0
    cell = f"(A1-{_date(origin)})" if model.labels.date_origin else "A1"
    if str(model.labels.date_origin).startswith("1900-01-01"):  # a time of day, with no date
        origin %= 1
        cell = f"(A1-{_literal(origin)})"
    elif origin < 0:
        raise PolyfitError("a spreadsheet has no dates before 1900. Export to `python` or `c`.")
    from_x, to_y = (
        tuple(Step(kind, float(_literal(c))) for kind, c in steps)
        for steps in (model.x_scale.steps, model.y_scale.inverse_steps)
    )
    notation = Notation(_literal, str.upper, FORMS)
    cell = notation.written(from_x, cell, needs=ATOM)
    pieces, knots = plain_pieces(model), _kept(model.knots)
    times_x, nesting = pieces[0].space.through_origin, len(from_x + to_y)
    if len(pieces) > 1:
        nesting += 1  # for CHOOSE
    texts, functions = zip(*(_sum(piece, cell, NESTING - nesting) for piece in pieces), strict=True)

    def in_sheet(x: Floats) -> Any:
        x = applied(from_x, (x + origin) - origin)
        places, total = np.searchsorted(knots, x, side="right"), np.empty(len(x))
        for k in np.unique(places):
            total[places == k] = functions[k](x[places == k])
        return applied(to_y, total * (x if times_x else 1.0))

    text = f"{cell}*({texts[0]})" if times_x else texts[0]
    if len(pieces) > 1:
        passed = "".join(f"+({cell}>={_literal(knot)})" for knot in knots)
        text = f"CHOOSE(1{passed},{','.join(texts)})"
    formula = f"={notation.written(to_y, text, SUM)}".replace(" ", "")
    if len(pieces) > CHOICES or len(formula) > LENGTH:
        raise PolyfitError(
            f"This curve is too long for a spreadsheet's formula, which holds {LENGTH:,} "
            f"characters and {CHOICES} pieces. Fit fewer pieces, or export to `python` or `c`."
        )
    accuracy = measured(model, in_sheet)
    if decimal_comma:
        formula = formula.translate(str.maketrans(".,", ",;"))
    reads = f"The formula reads {'a date' if model.labels.date_origin else 'x'} from cell A1."
    return Export(formula + "\n", accuracy, "\n".join([*statement(model, accuracy), reads]))


def _sum(curve: Curve, cell: str, nesting: int) -> tuple[str, Evaluate]:
    """Horner's rule in a centred, scaled x; a sum of cosines at orders where that loses digits."""
    space, series = curve.space, curve.chebyshev
    centre, half = round_centre(space.centre, space.half), float(f"{space.half:.2g}")
    c = _kept(exact_powers(space, [series], centre, half))
    if len(c) <= nesting and np.abs(c).sum() <= 1e5 * np.abs(series).sum() / space.unit:
        text = f"+{_mapped(cell, centre, half)}*(".join(map(_literal, c)) + ")" * (len(c) - 1)
        return text, lambda x: polynomial.polyval((x - centre) / half, c)
    c, degrees = _kept(series / space.unit), np.arange(len(series))
    centre, half = _kept(np.array([space.centre, space.half])).tolist()
    # At the ends of the range, rounding may push the mapped x past 1, where ACOS fails.
    u = _mapped(cell, centre, half)
    angle = f"ACOS(IF(ABS({u})<1.000001,MAX(-1,MIN(1,{u})),NA()))"
    arrays = (";".join(map(_literal, values.tolist())) for values in (c, degrees))
    text = "SUMPRODUCT({{{}}},COS({{{}}}*{}))".format(*arrays, angle)
    return (
        text,
        lambda x: np.cos(np.arccos(np.clip((x - centre) / half, -1, 1))[:, None] * degrees) @ c,
    )


def _date(serial: float) -> str:
    """Through DATE, which holds in the 1904 date system too."""
    day = datetime.date(1899, 12, 30) + datetime.timedelta(math.floor(serial))
    time = f"-{_literal(round(serial % 1 * 86400, 3))}/86400" if serial % 1 else ""
    return f"DATE({day.year},{day.month},{day.day}){time}"


def _mapped(cell: str, centre: float, half: float) -> str:
    return f"({cell}{'+' if centre < 0 else '-'}{_literal(abs(centre))})/{_literal(half)}"


def _literal(value: float) -> str:
    return f"{value:.15G}"


def _kept(values: Floats) -> Floats:
    """The 15 digits that a spreadsheet keeps of a number typed into it."""
    return np.array([float(_literal(value)) for value in values])
