"""Fit a polynomial from Python."""

import warnings
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from polyfit_cli.api.arguments import is_path
from polyfit_cli.api.model import Model
from polyfit_cli.core.status import Status
from polyfit_cli.data.arrays import as_columns, as_curves, from_arrays
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.data.recipe import ROLES
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.checks import residual_check
from polyfit_cli.fitting.plain import best_solution
from polyfit_cli.spec import entries, loader
from polyfit_cli.spec.document import normal_key
from polyfit_cli.spec.spec import KEYS, Spec
lazy from polyfit_cli.api.batch import models_of
lazy from polyfit_cli.api.pieces import PiecesModel
lazy from polyfit_cli.data.groups import Groups
lazy from polyfit_cli.spec import reading
lazy from polyfit_cli.study.pieces import run_pieces

FOR_RUNS = ("sample_size", "repeats", "holdout", "test_data", "expect")
# Of the keys of a file, those that arrays take too.
FOR_ARRAYS_TOO = (
    "y_err",
    "x_err",
    "monotone",
    "scale_errors",
    "date_format",
    "noise",
    "outliers",
    "max_residual",
    "tolerance",
    "pieces",
    "knots",
)
SIMPLE = frozenset({int, float, str, bool, range})


def fit(
    x: Any = None,
    y: Any = None,
    order: Any = None,
    *,
    y_err: Any = None,
    data: Any = None,
    **keys: Any,
) -> Any:
    """Fit a polynomial to points, as `polyfit fit` does.

    Parameters
    ----------
    x, y : array-like, or the names of columns of `data`
        The points. x may be dates. Series are matched by their index, and rows in which a
        Series or `data` has a missing value are skipped with a warning.
    order : int, or a list or range of them, optional
        The degree. Given several or none, polyfit chooses it, the noise model and the outliers.
    y_err : array-like, a number or the name of a column, optional
        The standard deviation of each y.
    data : DataFrame or path, optional
        A table that holds the columns. If it has just two, x and y may be left out.
    **keys
        Any other key of a spec on a file, such as `intercept="none"`. `lambda_` is `lambda`.

    Returns
    -------
    Model
        Or Models, with `by`, several columns as y, or a y of shape (points, curves).

    Raises
    ------
    PolyfitError
        For input that cannot be used. The message names the keyword.

    Examples
    --------
    >>> pf.fit([0, 1, 2, 3], [1, 3, 5, 7], order=1).coefficients
    array([1., 2.])
    >>> table = pd.DataFrame({"load": range(6), "signal": [0, 1, 4, 9, 16, 25]})
    >>> pf.fit("load", "signal", data=table).order
    2
    """
    keys.update(order=order, y_err=y_err)
    keys = {key: value for key, value in keys.items() if value is not None}
    if data is not None:
        spec, dataset = _table({**keys, "x": x, "y": y}, data)
    elif "by" in keys or _holds_curves(x, y):
        spec, dataset = _curves(x, y, keys)
    else:
        spec, dataset = _arrays(x, y, keys)
    if not isinstance(dataset, Dataset):
        return models_of(spec, dataset)
    if len(spec.sigma) > 1:
        raise KeyFault("sigma", "one fit has one noise level. To compare several, call `run`.")
    if spec.pieces_key:
        return _in_pieces(spec, dataset)
    best, advice = best_solution(spec.with_noise(dataset), spec.options)
    advice = [*(dataset.source.warnings if dataset.source else []), *advice]
    if spec.max_residual is not None:
        check = residual_check(best, spec.max_residual)
        advice += [] if check.passed else [check.verdict]
    model = Model(best, advice)
    dropped = best.decisions and len(best.decisions.dropped)
    at_once = best.options.automatic or dropped or best.status == Status.inaccurate
    for warning in model.warnings if at_once else advice:
        warnings.warn(warning, stacklevel=2)
    return model


def _in_pieces(spec: Spec, dataset: Dataset) -> Model:
    # The model outlives the call, and the caller may change the arrays.
    model = PiecesModel(run_pieces(spec, replace(dataset, sample=deepcopy(dataset.sample))))
    for warning in model.warnings:
        warnings.warn(warning, stacklevel=3)
    return model


def _holds_curves(x: Any, y: Any) -> bool:
    """Whether y is (points, curves) beside one x."""
    try:
        return np.ndim(y) == 2 and np.shape(y)[1] > 1 and np.shape(x) == np.shape(y)[:1]
    except ValueError:
        return False


def _given(x: Any, y: Any, keys: Mapping[str, Any]) -> dict[str, Any]:
    """The roles that are given as values, and not as formulas."""
    for role, values in (("x", x), ("y", y)):
        if values is None or isinstance(values, str):
            raise KeyFault(role, "must be an array of values, or a column's name with `data`.")
    others = {r: keys[r] for r in (*ROLES[2:], "by") if r in keys and not isinstance(keys[r], str)}
    return {"x": x, "y": y, **others}


def _places(given: Mapping[str, Any]) -> dict[str, str]:
    return {role: f"column:{k}" for k, role in enumerate(given, 1)}


def _curves(x: Any, y: Any, keys: Mapping[str, Any]) -> tuple[Spec, Dataset | Groups]:
    """Groups from an array of labels, or from the columns of y."""
    given = _given(x, y, keys)
    if "by" in keys:
        return _table({**keys, **_places(given)}, as_columns(given))
    if "exclude" in keys:
        raise KeyFault("exclude", "cannot go with several curves in `y`. Set those values to NaN.")
    frame = as_curves(given)
    return _table({**keys, **_places({**given, "by": None})}, frame)


def _arrays(x: Any, y: Any, keys: Mapping[str, Any]) -> tuple[Spec, Dataset | Groups]:
    given = _given(x, y, keys)
    if not _are_for_arrays(tuple(keys), tuple(given)):
        return _table({**keys, **_places(given)}, as_columns(given))
    keys = {key: key if key in given else value for key, value in keys.items()}
    is_hashable = SIMPLE.issuperset(map(type, keys.values()))
    spec = (_remembered_spec if is_hashable else _spec)(**keys)
    return spec, from_arrays(given, spec.date_format)


@lru_cache(maxsize=64)
def _are_for_arrays(keys: tuple[str, ...], given: tuple[str, ...]) -> bool:
    """Otherwise the arrays must be made a table, for a formula or a choice of rows."""
    if {"where", "exclude", "weights"} & set(keys) or (set(ROLES) & set(keys)) - set(given):
        return False
    for name in map(normal_key, keys):
        if name in KEYS and KEYS[name].only == "file" and name not in FOR_ARRAYS_TOO:
            raise KeyFault(name, "is for a table, and these are arrays. Give `data`, or remove it.")
    return True


def _table(keys: Mapping[str, Any], data: Any) -> tuple[Spec, Dataset | Groups]:
    spec, frame = (_spec(**keys, data=data), None) if is_path(data) else (_spec(**keys), data)
    spec = reading.with_patterns_matched(spec, frame)
    return spec, (reading.read_groups if spec.is_grouped else reading.read)(spec, frame)


def _spec(**keys: Any) -> Spec:
    for name in set(map(normal_key, keys)) & set(FOR_RUNS):
        raise KeyFault(name, "is for a whole run. Call `run`, which takes `data` too.")
    return loader.load(entries.from_mapping(keys), in_memory=True)


# A loop of fits validates its keys once.
_remembered_spec = lru_cache(maxsize=64, typed=True)(_spec)
