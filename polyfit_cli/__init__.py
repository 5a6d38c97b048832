"""Polynomial regression: accurate fits, honest solvers, and experiments that show why."""

from polyfit_cli.errors import PolyfitError
lazy from polyfit_cli.api.fit import fit
lazy from polyfit_cli.api.load import load
lazy from polyfit_cli.api.model import Model
lazy from polyfit_cli.api.models import Models
lazy from polyfit_cli.api.results import Results
lazy from polyfit_cli.api.run import run

__version__ = "0.2.0"
__all__ = ["Model", "Models", "PolyfitError", "Results", "fit", "load", "run"]


def __dir__() -> list[str]:
    return __all__
