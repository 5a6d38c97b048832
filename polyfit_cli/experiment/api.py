"""The Python interface. It runs the same pipeline as the command line, and writes nothing."""

import os
from collections.abc import Mapping
from typing import Any

from polyfit_cli.errors import PolyfitError
from polyfit_cli.experiment.pipeline import execute, prepare
from polyfit_cli.results.results import Results
from polyfit_cli.spec import entries
from polyfit_cli.spec.loader import load


def run(spec: str | os.PathLike[str] | Mapping[str, Any] | None = None, **keys: Any) -> Results:
    """Run a spec, given as a path or a dict. Keywords override its keys; `lambda_` is `lambda`."""
    if isinstance(spec, str | os.PathLike):
        given = entries.from_file(spec)
    elif spec is None or isinstance(spec, Mapping):
        given = entries.from_mapping(spec or {})
    else:
        raise PolyfitError(f"A spec is a path or a dict, not a {type(spec).__name__}.")
    return execute(prepare(load([*given, *entries.from_mapping(keys)])))
