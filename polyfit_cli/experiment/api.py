"""The Python interface. It runs the same pipeline as the command line, and writes nothing."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from polyfit_cli import limits
from polyfit_cli.core.sample import Sample
from polyfit_cli.data.measurements import Measurements, first_unusable
from polyfit_cli.errors import PolyfitError
from polyfit_cli.experiment.pipeline import execute, model_only, prepare
from polyfit_cli.experiment.workers import engage
from polyfit_cli.results.model import Model, floats
from polyfit_cli.results.results import Results
from polyfit_cli.spec import entries
from polyfit_cli.spec.document import normal_key
from polyfit_cli.spec.loader import load
from polyfit_cli.spec.model import KEYS


def run(
    spec: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **keys: Any,
) -> Results:
    """Run a spec, given as a path or a dict. Keywords override its keys; `lambda_` is `lambda`.

    `jobs` and `scheduler` are the command line's --jobs and --scheduler.
    """
    if isinstance(spec, str | os.PathLike):
        given = entries.from_file(spec)
    elif spec is None or isinstance(spec, Mapping):
        given = entries.from_mapping(spec or {})
    else:
        raise PolyfitError(f"A spec is a path or a dict, not a {type(spec).__name__}.")
    job = prepare(load([*given, *entries.from_mapping(keys)]))
    with engage(job, jobs, scheduler) as workers:
        return execute(job, workers)


def fit(
    x: ArrayLike, y: ArrayLike, order: Any = None, *, y_err: ArrayLike | None = None, **keys: Any
) -> Model:
    """Fit a polynomial to points. Without `order`, or given several, it chooses one.

    Keywords are the spec keys of a run on a file, and have the same defaults.
    """
    for name in map(normal_key, keys):
        if name in KEYS and KEYS[name].only == "file" and name != "scale_errors":
            raise PolyfitError(f"`{name}` is for a file, and fit takes arrays. Call run(data=...).")
    source = _measurements(x, y, y_err)
    keys = keys if order is None else {**keys, "order": order}
    given = {**keys, "data": "-", "name": "arrays", "y_err": None if y_err is None else "y_err"}
    model, advice = model_only(prepare(load(entries.from_mapping(given)), source))
    if model is None:
        raise PolyfitError(" ".join(advice))
    for warning in advice:
        warnings.warn(warning, stacklevel=2)
    return model


def _measurements(x: ArrayLike, y: ArrayLike, y_err: ArrayLike | None) -> Measurements:
    arrays = {
        name: floats(v, name)
        for name, v in (("x", x), ("y", y), ("y_err", y_err))
        if v is not None or name != "y_err"
    }
    rows = arrays["x"].size
    if not 0 < rows <= limits.POINTS:
        raise PolyfitError(
            f"`x` has {rows:,} values, and a fit takes from 1 to the limit of {limits.POINTS:,}."
        )
    for name, values in arrays.items():
        if name == "y_err" and values.ndim == 0:
            values = np.full(rows, values)
        if values.size != rows or values.squeeze().ndim > 1:
            raise PolyfitError(
                f"`{name}` has shape {values.shape}. Give x and y as flat arrays of one length."
            )
        arrays[name] = values = values.reshape(-1)
        if bad := first_unusable(name, values):
            raise PolyfitError(f"`{name}`, index {bad[0]}: {bad[1]}")
    return Measurements(Sample(arrays["x"][None], arrays["y"][None], arrays.get("y_err")))
