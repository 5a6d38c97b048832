"""The printed equation, typeset for amsmath."""

import re

from polyfit_cli.data.steps import applied
from polyfit_cli.model.equation import Equation, PiecedEquation, in_fitted_units, own_ranges
from polyfit_cli.model.export.accuracy import measured
from polyfit_cli.model.export.statement import Export, statement
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.notation import ATOM, POWER, PRODUCT, Form, Notation, plain

LINE = 60  # characters of plain text that fill a line of a page
LATEX = Notation(
    function=lambda name: rf"\operatorname{{{{{name}}}}}",
    forms={
        "v*c": Form(r"{v} \cdot {c}", PRODUCT, PRODUCT),
        "v/c": Form(r"\frac{{{v}}}{{{c}}}", POWER),
        "c/v": Form(r"\frac{{{c}}}{{{v}}}", POWER),
        "v^c": Form("{v}^{{{c}}}", POWER, ATOM),
        "c^v": Form("({c})^{{{v}}}", POWER),
        "root": Form(r"\operatorname{{sgn}}({v}) |{v}|^{{{c}}}", PRODUCT),
        "sqrt": Form(r"\sqrt{{{v}}}", POWER),
        "log2": Form(r"\log_{{2}}({v})"),
        "log10": Form(r"\log_{{10}}({v})"),
    },
)


def latex_equation(model: FittedCurve) -> Export:
    """Under transforms, the polynomial gives w from v, and each of these has a row of its own."""
    from_x, to_y = model.x_scale.steps, model.y_scale.inverse_steps
    printed = in_fitted_units(model, "v" if from_x else "x")
    accuracy = measured(model, lambda x: applied(to_y, printed(applied(from_x, x))))
    rows = [f"y &= {LATEX.written(to_y, 'w')}"] if to_y else []
    defined = [f"v &= {LATEX.written(from_x, 'x')}"] if from_x else []
    parts = printed.parts if isinstance(printed, PiecedEquation) else (printed,)
    for part, (low, high) in zip(parts, own_ranges(model), strict=True):
        rows += _sum(part, "w" if to_y else "y")
        if len(parts) == 1:
            rows += defined
        if part.half:
            mapped = rf"\frac{{{part.shifted.strip('()')}}}{{{plain(part.half)}}}"
            rows.append(rf"u &= {mapped}, \qquad T_k(u) = \cos(k \arccos u)")
        rows.append(rf"&\qquad {low} \le x \le {high}")
    if len(parts) > 1:
        rows += defined
    body = " \\\\\n".join(f"  {_typeset(row)}" for row in rows)
    comment = "".join(f"% {line}\n" for line in statement(model, accuracy))
    return Export(f"{comment}\\begin{{align*}}\n{body}\n\\end{{align*}}\n", accuracy)


def _sum(printed: Equation, name: str) -> list[str]:
    lines = [""]
    for term in printed.pieces[1:]:
        if lines[-1] and len(lines[-1] + term) > LINE:
            lines.append("")
        lines[-1] += f" {term}"
    return [f"{name} &={lines[0]}", *(rf"&\quad{line}" for line in lines[1:])]


def _typeset(text: str) -> str:
    text = re.sub(r"\^(\d+)", r"^{\1}", text)
    text = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
    return re.sub(r"T(\d+)", r"T_{\1}", text).replace("*", r"\,")
