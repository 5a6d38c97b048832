"""model.json. Users keep these files, so a change of layout needs a new format and a migration."""

import json
import math
import os
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.data.dataset import Labels
from polyfit_cli.errors import PolyfitError
from polyfit_cli.model.fitted import FittedCurve

FORMAT = 1
NAME = "model.json"

Size = Annotated[float, msgspec.Meta(ge=0)]
Place = Annotated[float, msgspec.Meta(ge=-100 * limits.MAGNITUDE, le=100 * limits.MAGNITUDE)]


class Version(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]


class Stored(Version, rename={"lambda_": "lambda"}):
    """An undefined number is null."""

    order: Annotated[int, msgspec.Meta(ge=0, le=limits.ORDER)]
    lambda_: Size
    status: str
    basis: str
    intercept: str
    solver: str
    x_name: str
    y_name: str
    date_origin: str | None
    date_format: str | None
    sigma_known: bool
    weighted: bool
    rows: Annotated[int, msgspec.Meta(ge=1, le=limits.POINTS)]
    x_range: tuple[Place, Place]
    dof: Size
    sigma: Size | None
    residual_sd: Size | None
    coefficients: list[float | None]
    std_errors: list[float | None]
    domain: tuple[Place, Place]
    chebyshev: list[float]
    covariance_factor: list[list[float | None]]

    def __post_init__(self) -> None:
        size = self.order + (self.intercept != "none")
        powers = {len(self.coefficients), len(self.std_errors)}
        sizes = {len(self.chebyshev), len(self.covariance_factor)}
        if powers != {self.order + 1} or sizes | set(map(len, self.covariance_factor)) != {size}:
            raise ValueError("an array has the wrong number of values")
        if self.domain[0] > self.domain[1] or self.x_range[0] > self.x_range[1]:
            raise ValueError("a range runs backwards")
        if self.date_origin is not None and np.isnat(np.datetime64(self.date_origin.rstrip("Z"))):
            raise ValueError("`date_origin` is not a date")


_SAME = ("order", "lambda_", "status", "basis", "intercept", "solver", "sigma_known", "weighted")


def to_json(model: FittedCurve) -> str:
    """One key a line."""
    curve, labels = model.curve, model.labels
    stored = Stored(
        format=FORMAT,
        **{name: getattr(model, name) for name in (*_SAME, "rows", "x_range", "dof")},
        x_name=labels.x,
        y_name=labels.y,
        date_origin=labels.date_origin,
        date_format=labels.date_format,
        sigma=_plain(model.sigma),
        residual_sd=_plain(model.residual_sd),
        coefficients=_plain(model.coefficients),
        std_errors=_plain(model.std_errors),
        domain=(curve.space.low, curve.space.high),
        chebyshev=_plain(curve.chebyshev),
        covariance_factor=_plain(curve.covariance_factor),
    )
    lines = (f'  "{k}": {json.dumps(v)}' for k, v in msgspec.to_builtins(stored).items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def load(path: str | os.PathLike[str]) -> FittedCurve:
    """Open a model.json, or the results folder that holds one."""
    file = Path(path)
    try:
        file = file / NAME if file.is_dir() else file
        with file.open("rb") as stream:
            raw = stream.read(limits.MODEL_BYTES + 1)
    except OSError as error:
        raise PolyfitError(
            f"{file}: cannot read the model: {error.strerror}. Name a results folder or its "
            f"model.json."
        ) from None
    try:
        if len(raw) > limits.MODEL_BYTES:
            raise ValueError(f"it is above the limit of {limits.MODEL_BYTES:,} bytes")
        fields = json.loads(raw, parse_float=_finite, parse_constant=_finite)
        version = msgspec.convert(fields, Version).format
        if version <= FORMAT:
            return _fitted(msgspec.convert(fields, Stored))
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise PolyfitError(
            f"{file} is damaged, or is not a polyfit model: {error}. Fit the data again."
        ) from None
    raise PolyfitError(
        f"{file} has format {version}, from a newer polyfit; this one reads formats up to "
        f"{FORMAT}. Upgrade polyfit."
    )


def _fitted(stored: Stored) -> FittedCurve:
    space = Space(*stored.domain, stored.intercept == "none")
    return FittedCurve(
        **{name: getattr(stored, name) for name in (*_SAME, "rows", "x_range", "dof")},
        labels=Labels(stored.x_name, stored.y_name, stored.date_origin, stored.date_format),
        sigma=float(_floats(stored.sigma)),
        residual_sd=float(_floats(stored.residual_sd)),
        coefficients=_floats(stored.coefficients),
        std_errors=_floats(stored.std_errors),
        curve=Curve(space, _floats(stored.chebyshev), _floats(stored.covariance_factor)),
    )


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{text[:30]} is not a finite number")
    return value


def _floats(values: Any) -> Any:
    return np.array(values, dtype=np.float64)


def _plain(values: Any) -> Any:
    return np.where(np.isfinite(values), np.asarray(values, dtype=object), None).tolist()  # type: ignore[call-overload]
