"""A model as self-contained source code, which states its range and its measured error."""

from polyfit_cli.errors import PolyfitError
from polyfit_cli.report.export.clenshaw import c_function, python_function
from polyfit_cli.report.export.excel import excel_formula
from polyfit_cli.report.export.latex import latex_equation
from polyfit_cli.report.export.statement import Export
from polyfit_cli.results.model import Model


def export(model: Model, language: str, float32: bool = False) -> Export:
    if language in ("c", "python"):
        return (c_function if language == "c" else python_function)(model, float32)
    if float32:
        raise PolyfitError(f"--float32 is for `c` and `python`; `{language}` has one precision.")
    return (excel_formula if language == "excel" else latex_equation)(model)
