"""The curve as a function in C or Python."""

import re
import textwrap
from typing import Any

from polyfit_cli.model.export.series import Series, cheapest
from polyfit_cli.model.export.statement import Export, statement
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.notation import ATOM, POWER, Form, Notation

C = """\
/*
{comment}
 */
{imports}{real} {name}({real} x)
{{
{body}
}}
"""
C_HORNER = """\
const {real} t = x - {centre};
{real} p = {c}[{top}];
for (int k = {top}; k > 0; k--) {{
    p = p * t + {c}[k - 1];
}}"""
C_CLENSHAW = """\
const {real} t = (x - {centre}) / {half};
{real} b1 = 0, b2 = 0;
for (int k = {top}; k > 0; k--) {{
    const {real} b0 = {c}[k] + 2 * t * b1 - b2;
    b2 = b1;
    b1 = b0;
}}"""
C_PIECE = """\
int i = 0;
while (i < {knots} && x >= knots[i]) {{
    i++;
}}"""
PYTHON = '''\
{comment}
{imports}

def {name}(x):
    """The curve at x, a number or a NumPy array, by {method}."""
{body}
'''
PYTHON_HORNER = """\
t = x - {centre}
p = 0.0
for ck in c[::-1]:
    p = p * t + ck"""
PYTHON_CLENSHAW = """\
t = (x - {centre}) / {half}
b1 = b2 = 0.0
for ck in c[:0:-1]:
    b1, b2 = ck + 2 * t * b1 - b2, b1"""
PYTHON_PIECE = """\
if getattr(x, "ndim", 0):
    import numpy

    real = numpy.result_type(x.dtype, 1.0)
    i = numpy.searchsorted(numpy.array(knots, real), x, side="right")
    {row} = numpy.array(pieces, real).T[:, i]
else:
    {row} = pieces[sum(x >= knot for knot in knots)]"""
IMPORTS = """
try:
    from numpy import {names}
except ImportError:  # then x must be a number
    from math import {names}
"""
IN_PYTHON = {
    "v^c": Form("{v}**{c}", POWER, ATOM),
    "c^v": Form("{c}**{v}", POWER, ATOM),
    "square": Form("{v}**2", POWER, ATOM),
    "root": Form("copysign(fabs({v})**{c}, {v})"),
}


def c_function(model: FittedCurve, float32: bool, name: str) -> Export:
    series, accuracy = cheapest(model, float32)
    # A space breaks up any */, /* or ?? in a name, which C would read as syntax.
    lines = [
        re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", line)
        for line in statement(model, accuracy)
    ]
    real, f = ("float", "f") if float32 else ("double", "")
    source = C.format(
        comment="\n".join(f" * {line}" for line in lines),
        imports="#include <math.h>\n\n" if model.is_transformed else "",
        real=real,
        name=name,
        body=_indented(_c_body(series, real, f)),
    )
    return Export(source, accuracy)


def _c_body(series: Series, real: str, f: str) -> list[str]:
    def table(name: str, values: Any) -> str:
        rows = (f"{{{_listed(v, f)}}}," if v.ndim else f"{v!s}{f}," for v in values)
        shape = "".join(f"[{size}]" for size in values.shape)
        return f"static const {real} {name}{shape} = {{\n{_indented(list(rows))}\n}};"

    notation = _c_notation(f)
    lines = [f"/* {_coefficients(series)}, summed by {_method(series)}. */"]
    from_x = [f"x = {notation.written(series.from_x, 'x')};"] if series.from_x else []
    if series.knots.size:
        lines += [table(name, values) for name, values in _mapping(series).items()]
        lines += [table("c", series.c), table("knots", series.knots), *from_x]
        lines.append(C_PIECE.format(knots=len(series.knots)))
        names = {"c": "c[i]", "centre": "centre[i]", "half": "half[i]"}
    else:
        lines += [table("c", series.c[0]), *from_x]
        names = {"c": "c", **_literals(series, f)}
    loop, total = C_HORNER if series.is_horner else C_CLENSHAW, _total(series, names["c"])
    lines.append(loop.format(real=real, top=series.c.shape[1] - 1, **names))
    if not series.to_y:
        return [*lines, f"return {total};"]
    return [*lines, f"const {real} y = {total};", f"return {notation.written(series.to_y, 'y')};"]


def _c_notation(f: str) -> Notation:
    """`f` ends each number and each function's name in single precision."""
    forms = {
        "v^c": Form(f"pow{f}({{v}}, {{c}})"),
        "c^v": Form(f"pow{f}({{c}}, {{v}})"),
        "square": Form(f"pow{f}({{v}}, 2)"),
        "root": Form(f"copysign{f}(pow{f}(fabs{f}({{v}}), {{c}}), {{v}})"),
    }
    return Notation(lambda c: f"{c!r}{f}", lambda name: _function(name) + f, forms)


def _function(name: str) -> str:
    return "log" if name == "ln" else name


def python_function(model: FittedCurve, float32: bool, name: str) -> Export:
    # Python's own floats compute with single precision's constants in double precision.
    series, accuracy = cheapest(model, float32, in_double_too=float32)
    notation = Notation(repr, _function, IN_PYTHON)
    from_x, to_y = notation.written(series.from_x, "x"), notation.written(series.to_y, "y")
    names = ", ".join(sorted(set(re.findall(r"(\w+)\(", f"{from_x} {to_y}"))))
    source = PYTHON.format(
        comment="\n".join(f"# {line}" for line in statement(model, accuracy)),
        imports=IMPORTS.format(names=names) if names else "",
        name=name,
        method=_method(series),
        body=_indented(_python_body(series, from_x, to_y)),
    )
    return Export(source, accuracy)


def _python_body(series: Series, from_x: str, to_y: str) -> list[str]:
    def table(name: str, rows: Any) -> str:
        return f"{name} = (\n{_indented([f'{row!s},' for row in rows])}\n)"

    to_fitted = [f"x = {from_x}"] if series.from_x else []
    if series.knots.size:
        mapping = _mapping(series)
        rows = (f"({_listed(row)})" for row in zip(*mapping.values(), *series.c.T, strict=True))
        lines = [table("pieces", rows), table("knots", series.knots), *to_fitted]
        lines.append(PYTHON_PIECE.format(row=", ".join([*mapping, "*c"])))
        names = {name: name for name in mapping}
    else:
        lines, names = [table("c", series.c[0]), *to_fitted], _literals(series)
    lines.append((PYTHON_HORNER if series.is_horner else PYTHON_CLENSHAW).format(**names))
    total = _total(series, "c")
    return [*lines, f"y = {total}\nreturn {to_y}" if series.to_y else f"return {total}"]


def _method(series: Series) -> str:
    return "Horner's rule" if series.is_horner else "Clenshaw's recurrence"


def _coefficients(series: Series) -> str:
    return "Coefficients of powers of t" if series.is_horner else "Chebyshev coefficients"


def _mapping(series: Series) -> dict[str, Any]:
    """The constants that give t from x."""
    if series.is_horner:
        return {"centre": series.centre}
    return {"centre": series.centre, "half": series.half}


def _literals(series: Series, f: str = "") -> dict[str, str]:
    return {
        name: f"({v!s}{f})" if v < 0 else f"{v!s}{f}" for name, (v,) in _mapping(series).items()
    }


def _total(series: Series, c: str) -> str:
    total = "p" if series.is_horner else f"({c}[0] + t * b1 - b2)"
    return f"x * {total}" if series.times_x else total


def _listed(values: Any, f: str = "") -> str:
    return ", ".join(f"{value!s}{f}" for value in values)


def _indented(lines: list[str]) -> str:
    return textwrap.indent("\n".join(lines), "    ")
