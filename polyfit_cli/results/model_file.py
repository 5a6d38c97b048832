"""model.json. Users keep these files, so a change of layout needs a new FORMAT and a migration."""

import json
import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.errors import PolyfitError
from polyfit_cli.results.model import Model

FORMAT = 1
_TEXTS = ("status", "basis", "intercept", "solver", "x_name", "y_name")
_OPTIONAL_TEXTS = ("date_origin", "date_format")
_FLAGS = ("sigma_known", "weighted")


def to_json(model: Model) -> str:
    """One key a line. An undefined number is null."""
    space = model.curve.space
    fields = {
        "format": FORMAT,
        "order": model.order,
        "lambda": model.lambda_,
        **{name: getattr(model, name) for name in (*_TEXTS, *_OPTIONAL_TEXTS, *_FLAGS, "rows")},
        **{
            name: _plain(getattr(model, name))
            for name in ("x_range", "dof", "sigma", "residual_sd", "coefficients", "std_errors")
        },
        "domain": [space.low, space.high],
        "chebyshev": _plain(model.curve.chebyshev),
        "covariance_factor": _plain(model.curve.covariance_factor),
    }
    return (
        "{\n"
        + ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in fields.items())
        + "\n}\n"
    )


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model.json, or the results folder that holds one."""
    file = Path(path)
    try:
        file = file / "model.json" if file.is_dir() else file
        with file.open("rb") as stream:
            raw = stream.read(limits.MODEL_BYTES + 1)
    except OSError as error:
        raise PolyfitError(
            f"{file}: cannot read the model: {error.strerror}. Name a results folder or its "
            f"model.json."
        ) from None
    try:
        _require(
            len(raw) <= limits.MODEL_BYTES, f"it is above the limit of {limits.MODEL_BYTES:,} bytes"
        )
        fields = json.loads(raw)
        _require(
            isinstance(fields, dict) and type(fields["format"]) is int, "it has no `format` number"
        )
        if fields["format"] <= FORMAT:
            return _model(fields)
    except (KeyError, ValueError, RecursionError) as error:
        problem = f"it has no `{error.args[0]}`" if isinstance(error, KeyError) else str(error)
        raise PolyfitError(
            f"{file} is damaged, or is not a polyfit model: {problem}. Fit the data again."
        ) from None
    raise PolyfitError(
        f"{file} has format {fields['format']}, from a newer polyfit; this one reads format "
        f"{FORMAT}. Upgrade polyfit."
    )


def _model(fields: dict[str, Any]) -> Model:
    def numbers(name: str, *shape: int, finite: bool = True, least: float = -math.inf) -> Any:
        try:
            values = np.array(fields[name], dtype=np.float64)
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"`{name}` is not numbers") from None
        _require(values.shape == shape, f"`{name}` has the wrong number of values")
        bad = ~np.isfinite(values) if finite else np.isinf(values)
        _require(not (bad | (values < least)).any(), f"`{name}` is out of range")
        return values if shape else float(values)

    kinds: dict[str, tuple[type, ...]] = {
        **dict.fromkeys(_TEXTS, (str,)),
        **dict.fromkeys(_OPTIONAL_TEXTS, (str, type(None))),
        **dict.fromkeys(_FLAGS, (bool,)),
        **dict.fromkeys(("order", "rows"), (int,)),
    }
    for name, allowed in kinds.items():
        _require(type(fields[name]) in allowed, f"`{name}` has the wrong type")
    _require(fields["format"] == FORMAT, "its `format` is not known")
    _require(0 <= fields["order"] <= limits.ORDER, "`order` is out of range")
    _require(0 < fields["rows"] <= limits.POINTS, "`rows` is out of range")
    (low, high), (first, last) = numbers("domain", 2).tolist(), numbers("x_range", 2).tolist()
    _require(low <= high and first <= last, "a range runs backwards")
    _require(max(-low, high, -first, last) <= 100 * limits.MAGNITUDE, "a range is too wide")
    if fields["date_origin"] is not None:
        _require(
            not np.isnat(np.datetime64(fields["date_origin"].removesuffix("Z"))),
            "`date_origin` is not a date",
        )
    space = Space(low, high, fields["intercept"] == "none")
    size = space.size(fields["order"])
    return Model(
        lambda_=numbers("lambda", least=0),
        coefficients=numbers("coefficients", fields["order"] + 1, finite=False),
        std_errors=numbers("std_errors", fields["order"] + 1, finite=False),
        residual_sd=numbers("residual_sd", finite=False, least=0),
        sigma=numbers("sigma", finite=False, least=0),
        dof=numbers("dof", least=0),
        x_range=(first, last),
        curve=Curve(
            space,
            numbers("chebyshev", size),
            numbers("covariance_factor", size, size, finite=False),
        ),
        **{name: fields[name] for name in kinds},
    )


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _plain(values: Any) -> Any:
    return np.where(np.isfinite(values), np.asarray(values, dtype=object), None).tolist()  # type: ignore[call-overload]
