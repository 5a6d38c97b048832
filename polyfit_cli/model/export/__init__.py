"""A model as self-contained source code, which states its range and its measured error."""

import numpy as np

from polyfit_cli.errors import KeyFault, PolyfitError, quoted, suggest
from polyfit_cli.model.export.accuracy import scatter
from polyfit_cli.model.export.excel import excel_formula
from polyfit_cli.model.export.functions import c_function, python_function
from polyfit_cli.model.export.latex import latex_equation
from polyfit_cli.model.export.names import DEFAULT, checked_name
from polyfit_cli.model.export.statement import Export, error_at_points
from polyfit_cli.model.fitted import FittedCurve

LANGUAGES = ("c", "python", "excel", "latex")


def export(
    model: FittedCurve,
    to: str,
    float32: bool = False,
    decimal: str = "point",
    name: str | None = None,
) -> Export:
    language = str(to).lower()
    if language not in LANGUAGES:
        raise KeyFault("to", f"{quoted(to)} is not known. {suggest(language, LANGUAGES)}")
    if decimal != "point" and (decimal, language) != ("comma", "excel"):
        raise KeyFault("decimal", "can be `point`, or for `excel` also `comma`.")
    if language in ("c", "python"):
        function = c_function if language == "c" else python_function
        exported = function(model, float32, DEFAULT if name is None else checked_name(name))
    elif name is not None:
        raise KeyFault("name", f"is for `c` and `python`; `{to}` has no function to name.")
    elif float32:
        raise PolyfitError(f"`float32=True` is for `c` and `python`; `{to}` has one precision.")
    elif language == "excel":
        exported = excel_formula(model, decimal == "comma")
    else:
        exported = latex_equation(model)
    if model.tolerance and model.points is not None:
        return _judged(model, exported, float32)
    if float32 and (error := exported.accuracy.error) > scatter(model) / 10:
        return exported._replace(
            warning=f"In single precision the code is off by up to {error:.2g}, and the "
            f"residual SD is {scatter(model):.2g}. Leave out `float32=True` if that matters."
        )
    return exported


def _judged(model: FittedCurve, exported: Export, float32: bool) -> Export:
    """With what there is to say about the tolerance."""
    assert model.tolerance
    assert model.points is not None
    tolerance, accuracy, (x, y) = model.tolerance, exported.accuracy, model.points.T
    own = model.value(x)
    if accuracy.holds(model):
        worst = tolerance.errors(own + np.copysign(accuracy.error, own - y), y).max()
        if float32 and len(x) < model.rows and worst > tolerance.size:
            return exported._replace(
                warning=f"The tolerance was checked at {len(x):,} of the {model.rows:,} points. "
                f"Rounding adds up to {accuracy.error:.2g}, so another point may miss it."
            )
        return exported
    if tolerance.errors(own, y).max() > tolerance.size:
        advice = "The model itself misses it."
    else:
        other = "Leave out `float32=True`" if float32 else "Export to another format"
        advice = f"{other}, or fit to a tighter tolerance to leave room for rounding."
    text = (
        f"{'In single precision the' if float32 else 'The'} code misses the tolerance of "
        f"{tolerance.text}: it is off by up to {error_at_points(model, accuracy)}. {advice}"
    )
    return exported._replace(miss=text) if float32 else exported._replace(warning=text)
