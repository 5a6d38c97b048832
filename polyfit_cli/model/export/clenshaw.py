"""C and Python functions that sum the Chebyshev series by Clenshaw's recurrence."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.model.export.statement import Export, largest_error, statement
from polyfit_cli.model.fitted import FittedCurve

C = """\
/*
{comment}
 */
{real} polyfit_eval({real} x)
{{
    /* Chebyshev coefficients, summed by Clenshaw's recurrence. */
    static const {real} c[{size}] = {{
{coefficients}
    }};
    const {real} t = (x - {centre}) / {half};
    {real} b1 = 0, b2 = 0;
    for (int k = {size} - 1; k > 0; k--) {{
        const {real} b0 = c[k] + 2 * t * b1 - b2;
        b2 = b1;
        b1 = b0;
    }}
    return {factor}(c[0] + t * b1 - b2);
}}
"""
PYTHON = '''\
{comment}


def polyfit_eval(x):
    """The curve at x, a number or a NumPy array, by Clenshaw's recurrence."""
    c = (
{coefficients}
    )
    t = (x - {centre}) / {half}
    b1 = b2 = 0.0
    for ck in c[:0:-1]:
        b1, b2 = ck + 2 * t * b1 - b2, b1
    return {factor}(c[0] + t * b1 - b2)
'''


@dataclass(frozen=True)
class Series:
    """The constants, in the precision of the exported code."""

    c: Any
    centre: Any
    half: Any
    times_x: bool

    def __call__(self, x: Floats) -> Any:
        """The exported arithmetic, operation for operation, including the rounding of x."""
        rounded = x.astype(self.c.dtype)
        t = (rounded - self.centre) / self.half
        b1 = b2 = 0 * t
        for ck in self.c[:0:-1]:
            b1, b2 = ck + 2 * t * b1 - b2, b1
        total = self.c[0] + t * b1 - b2
        return rounded * total if self.times_x else total

    def fields(self, suffix: str = "") -> dict[str, Any]:
        centre = f"{self.centre!s}{suffix}"
        return {
            "coefficients": "\n".join(f"        {c!s}{suffix}," for c in self.c),
            "centre": f"({centre})" if self.centre < 0 else centre,
            "half": f"{self.half!s}{suffix}",
            "size": len(self.c),
            "factor": "x * " if self.times_x else "",
        }


def c_function(model: FittedCurve, float32: bool) -> Export:
    series = _series(model, float32)
    error = largest_error(model, series)
    # A space breaks up any */, /* or ?? in a name, which C would read as syntax.
    lines = [
        re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", line)
        for line in statement(model, error)
    ]
    comment = "\n".join(f" * {line}" for line in lines)
    fields = series.fields("f" if float32 else "")
    return Export(C.format(comment=comment, real="float" if float32 else "double", **fields), error)


def python_function(model: FittedCurve, float32: bool) -> Export:
    series = _series(model, float32)
    error = largest_error(model, series)
    if float32:  # Python's own floats compute with the same constants in double precision
        c, centre, half = (
            v.astype(str).astype(np.float64) for v in (series.c, series.centre, series.half)
        )
        error = max(error, largest_error(model, Series(c, centre, half, series.times_x)))
    comment = "\n".join(f"# {line}" for line in statement(model, error))
    return Export(PYTHON.format(comment=comment, **series.fields()), error)


@np.errstate(all="ignore")
def _series(model: FittedCurve, float32: bool) -> Series:
    space, real = model.curve.space, np.float32 if float32 else np.float64
    c = (model.curve.chebyshev / space.unit).astype(real)
    return Series(c, real(space.centre), real(space.half), space.through_origin)
