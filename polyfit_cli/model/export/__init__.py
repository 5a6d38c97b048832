"""A model as self-contained source code, which states its range and its measured error."""

import numpy as np

from polyfit_cli.errors import KeyFault, PolyfitError, quoted, suggest
from polyfit_cli.model.export.clenshaw import c_function, python_function
from polyfit_cli.model.export.excel import excel_formula
from polyfit_cli.model.export.latex import latex_equation
from polyfit_cli.model.export.statement import Export
from polyfit_cli.model.fitted import FittedCurve

LANGUAGES = ("c", "python", "excel", "latex")


def export(model: FittedCurve, to: str, float32: bool = False, decimal: str = "point") -> Export:
    language = str(to).lower()
    if language not in LANGUAGES:
        raise KeyFault("to", f"{quoted(to)} is not known. {suggest(language, LANGUAGES)}")
    if decimal != "point" and (decimal, language) != ("comma", "excel"):
        raise KeyFault("decimal", "can be `point`, or for `excel` also `comma`.")
    if language in ("c", "python"):
        exported = (c_function if language == "c" else python_function)(model, float32)
    elif float32:
        raise PolyfitError(f"`float32=True` is for `c` and `python`; `{to}` has one precision.")
    elif language == "excel":
        exported = excel_formula(model, decimal == "comma")
    else:
        exported = latex_equation(model)
    middle = model.curve(np.array([model.curve.space.centre]))
    scatter = model.residual_sd / model.y_scale.slope_near(middle)[0]  # in y's own units
    if float32 and exported.error > scatter / 10:
        return exported._replace(
            warning=f"In single precision the code is off by up to {exported.error:.2g}, and the "
            f"residual SD is {scatter:.2g}. Leave out `float32=True` if that matters."
        )
    return exported
