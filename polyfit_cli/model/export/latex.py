"""The printed equation, typeset for amsmath."""

import re
from dataclasses import replace

from polyfit_cli.data.steps import applied
from polyfit_cli.model.equation import polynomials
from polyfit_cli.model.export.statement import Export, largest_error, statement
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
    printed = replace(polynomials(model)[0], variable="v" if from_x else "x")
    error = largest_error(model, lambda x: applied(to_y, printed(applied(from_x, x))))
    lines = [""]
    for term in printed.pieces[1:]:
        if lines[-1] and len(lines[-1] + term) > LINE:
            lines.append("")
        lines[-1] += f" {term}"
    rows = [f"{'w' if to_y else 'y'} &={lines[0]}", *(rf"&\quad{line}" for line in lines[1:])]
    if to_y:
        rows.insert(0, f"y &= {LATEX.written(to_y, 'w')}")
    if from_x:
        rows.append(f"v &= {LATEX.written(from_x, 'x')}")
    if printed.half:
        mapped = rf"\frac{{{printed.shifted.strip('()')}}}{{{plain(printed.half)}}}"
        rows.append(rf"u &= {mapped}, \qquad T_k(u) = \cos(k \arccos u)")
    rows.append(rf"&\qquad {plain(model.own_range[0])} \le x \le {plain(model.own_range[1])}")
    body = " \\\\\n".join(f"  {_typeset(row)}" for row in rows)
    comment = "".join(f"% {line}\n" for line in statement(model, error))
    return Export(f"{comment}\\begin{{align*}}\n{body}\n\\end{{align*}}\n", error)


def _typeset(text: str) -> str:
    text = re.sub(r"\^(\d+)", r"^{\1}", text)
    text = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
    return re.sub(r"T(\d+)", r"T_{\1}", text).replace("*", r"\,")
