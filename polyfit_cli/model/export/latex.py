"""The printed equation, typeset for amsmath."""

import re

from polyfit_cli.model.equation import equation, plain
from polyfit_cli.model.export.statement import Export, largest_error, statement
from polyfit_cli.model.fitted import FittedCurve

LINE = 60  # characters of plain text that fill a line of a page


def latex_equation(model: FittedCurve) -> Export:
    printed = equation(model)
    error = largest_error(model, printed)
    lines = [""]
    for term in printed.pieces[1:]:
        if lines[-1] and len(lines[-1] + term) > LINE:
            lines.append("")
        lines[-1] += f" {term}"
    rows = [f"y &={lines[0]}", *(rf"&\quad{line}" for line in lines[1:])]
    if printed.half:
        mapped = rf"\frac{{{printed.shifted.strip('()')}}}{{{plain(printed.half)}}}"
        rows.append(rf"u &= {mapped}, \qquad T_k(u) = \cos(k \arccos u)")
    rows.append(rf"&\qquad {plain(model.x_range[0])} \le x \le {plain(model.x_range[1])}")
    body = " \\\\\n".join(f"  {_typeset(row)}" for row in rows)
    comment = "".join(f"% {line}\n" for line in statement(model, error))
    return Export(f"{comment}\\begin{{align*}}\n{body}\n\\end{{align*}}\n", error)


def _typeset(text: str) -> str:
    text = re.sub(r"\^(\d+)", r"^{\1}", text)
    text = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
    return re.sub(r"T(\d+)", r"T_{\1}", text).replace("*", r"\,")
