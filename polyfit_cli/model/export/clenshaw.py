"""C and Python functions that sum the Chebyshev series by Clenshaw's recurrence."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.data.steps import Steps, applied
from polyfit_cli.model.export.statement import Export, largest_error, statement
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.notation import ATOM, POWER, Form, Notation

C = """\
/*
{comment}
 */
{imports}{real} polyfit_eval({real} x)
{{
    /* Chebyshev coefficients, summed by Clenshaw's recurrence. */
    static const {real} c[{size}] = {{
{coefficients}
    }};
{from_x}    const {real} t = (x - {centre}) / {half};
    {real} b1 = 0, b2 = 0;
    for (int k = {size} - 1; k > 0; k--) {{
        const {real} b0 = c[k] + 2 * t * b1 - b2;
        b2 = b1;
        b1 = b0;
    }}
    {result};
}}
"""
PYTHON = '''\
{comment}
{imports}

def polyfit_eval(x):
    """The curve at x, a number or a NumPy array, by Clenshaw's recurrence."""
    c = (
{coefficients}
    )
{from_x}    t = (x - {centre}) / {half}
    b1 = b2 = 0.0
    for ck in c[:0:-1]:
        b1, b2 = ck + 2 * t * b1 - b2, b1
    {result}
'''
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


@dataclass(frozen=True)
class Series:
    """The constants, in the precision of the exported code."""

    c: Any
    centre: Any
    half: Any
    times_x: bool
    from_x: Steps
    to_y: Steps

    def __call__(self, x: Floats) -> Any:
        """The exported arithmetic, operation for operation, including the rounding of x."""
        rounded = applied(self.from_x, x.astype(self.c.dtype))
        t = (rounded - self.centre) / self.half
        b1 = b2 = 0 * t
        for ck in self.c[:0:-1]:
            b1, b2 = ck + 2 * t * b1 - b2, b1
        total = self.c[0] + t * b1 - b2
        return applied(self.to_y, rounded * total if self.times_x else total)

    @property
    def total(self) -> str:
        return f"{'x * ' if self.times_x else ''}(c[0] + t * b1 - b2)"

    def error(self, model: FittedCurve) -> float:
        return largest_error(model, self, float(np.finfo(self.c.dtype).eps))

    def fields(self, suffix: str = "") -> dict[str, Any]:
        centre = f"{self.centre!s}{suffix}"
        return {
            "coefficients": "\n".join(f"        {c!s}{suffix}," for c in self.c),
            "centre": f"({centre})" if self.centre < 0 else centre,
            "half": f"{self.half!s}{suffix}",
            "size": len(self.c),
        }


def c_function(model: FittedCurve, float32: bool) -> Export:
    series = _series(model, float32)
    error = series.error(model)
    # A space breaks up any */, /* or ?? in a name, which C would read as syntax.
    lines = [
        re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", line)
        for line in statement(model, error)
    ]
    comment = "\n".join(f" * {line}" for line in lines)
    real, f = ("float", "f") if float32 else ("double", "")
    notation, result = _c_notation(f), f"return {series.total}"
    if series.to_y:
        result = (
            f"const {real} y = {series.total};\n    return {notation.written(series.to_y, 'y')}"
        )
    source = C.format(
        comment=comment,
        real=real,
        imports="#include <math.h>\n\n" if model.is_transformed else "",
        from_x=f"    x = {notation.written(series.from_x, 'x')};\n" if series.from_x else "",
        result=result,
        **series.fields(f),
    )
    return Export(source, error)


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


def python_function(model: FittedCurve, float32: bool) -> Export:
    series = _series(model, float32)
    error = series.error(model)
    if float32:  # Python's own floats compute with the same constants in double precision
        c, centre, half = (
            v.astype(str).astype(np.float64) for v in (series.c, series.centre, series.half)
        )
        error = max(error, replace(series, c=c, centre=centre, half=half).error(model))
    comment = "\n".join(f"# {line}" for line in statement(model, error))
    notation = Notation(repr, _function, IN_PYTHON)
    from_x, to_y = notation.written(series.from_x, "x"), notation.written(series.to_y, "y")
    names = ", ".join(sorted(set(re.findall(r"(\w+)\(", f"{from_x} {to_y}"))))
    source = PYTHON.format(
        comment=comment,
        imports=IMPORTS.format(names=names) if names else "",
        from_x=f"    x = {from_x}\n" if series.from_x else "",
        result=f"y = {series.total}\n    return {to_y}"
        if series.to_y
        else f"return {series.total}",
        **series.fields(),
    )
    return Export(source, error)


@np.errstate(all="ignore")
def _series(model: FittedCurve, float32: bool) -> Series:
    space, real = model.curve.space, np.float32 if float32 else np.float64
    c = (model.polynomial.chebyshev / space.unit).astype(real)
    steps = model.x_scale.steps, model.y_scale.inverse_steps
    return Series(c, real(space.centre), real(space.half), space.through_origin, *steps)
