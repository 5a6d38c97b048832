"""Polynomial regression: accurate fits, honest solvers, and experiments that show why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from polyfit_cli.errors import PolyfitError

if TYPE_CHECKING:
    from polyfit_cli.api.fit import fit
    from polyfit_cli.api.load import load
    from polyfit_cli.api.model import Model
    from polyfit_cli.api.models import Models
    from polyfit_cli.api.results import Results
    from polyfit_cli.api.run import run

__version__ = "0.2.0"
__all__ = ["Model", "Models", "PolyfitError", "Results", "fit", "load", "run"]

_HOMES = {
    "fit": "fit",
    "run": "run",
    "load": "load",
    "Model": "model",
    "Models": "models",
    "Results": "results",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `polyfit --help` does not wait for NumPy."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.api.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
