"""Open a model.json of any format so far."""

import json
import math
import os
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from polyfit_cli import latest, limits
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.data.dataset import Labels
from polyfit_cli.errors import KeyFault, PolyfitError
from polyfit_cli.model.file import FORMAT, NAME
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.groups import GroupModels
from polyfit_cli.model.noise import Noise, Pattern
from polyfit_cli.model.stored_pieces import parted
from polyfit_cli.model.stored_units import checked_transform, checked_y_err_formula
from polyfit_cli.model.tolerance import Tolerance

Size = Annotated[float, msgspec.Meta(ge=0)]
Place = Annotated[float, msgspec.Meta(ge=-100 * limits.MAGNITUDE, le=100 * limits.MAGNITUDE)]
Count = Annotated[int, msgspec.Meta(ge=0, le=limits.POINTS)]


class Outline(msgspec.Struct):
    """What says whether this polyfit can use the file at all."""

    format: Annotated[int, msgspec.Meta(ge=1)]


class StoredGroup(msgspec.Struct):
    labels: list[str]


class StoredGroups(msgspec.Struct):
    by: list[str]
    groups: Annotated[list[StoredGroup], msgspec.Meta(min_length=1)]


class Format1(msgspec.Struct, rename={"lambda_": "lambda"}):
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
    coefficients: list[float | list[float | None] | None]
    std_errors: list[float | list[float | None] | None]
    domain: tuple[Place, Place]
    chebyshev: list[float]
    covariance_factor: list[list[float | None]]

    def __post_init__(self) -> None:
        if not self._has_right_sizes():
            raise ValueError("an array has the wrong number of values")
        if self.domain[0] > self.domain[1] or self.x_range[0] > self.x_range[1]:
            raise ValueError("a range runs backwards")
        if self.date_origin is not None and np.isnat(np.datetime64(self.date_origin.rstrip("Z"))):
            raise ValueError("`date_origin` is not a date")

    def _has_right_sizes(self) -> bool:
        size = self.order + (self.intercept != "none")
        return len(self.covariance_factor) == size and self._has_shapes((self.order + 1,), size)

    def _has_shapes(self, powers: tuple[int, ...], size: int) -> bool:
        shapes = {np.array(v, dtype=object).shape for v in (self.coefficients, self.std_errors)}
        sizes = set(map(len, self.covariance_factor))
        return shapes == {powers} and sizes == {size} == {len(self.chebyshev)}


class StoredNoise(msgspec.Struct):
    kind: Literal["constant", "proportional", "shared", "serial"]
    floor: Size
    share: Annotated[float, msgspec.Meta(ge=0, lt=1)]
    length: Size
    freedom: Size
    scatter: Size
    y_err: Annotated[list[tuple[Place, Size]], msgspec.Meta(min_length=1)] | None


class StoredTolerance(msgspec.Struct):
    size: Annotated[float, msgspec.Meta(gt=0)]
    relative: bool


class Format2(Format1):
    objective: str
    dropped: Count
    max_residual: Size | None
    r2: float | None
    noise: StoredNoise
    rivals: list[list[float]]
    x_transform: str | None = None
    y_transform: str | None = None
    x_own_range: tuple[float, float] | None = None
    y_own_range: tuple[float, float] | None = None
    y_err_formula: str | None = None
    knots: list[Place] = []
    tolerance: StoredTolerance | None = None
    points: Annotated[list[tuple[Place, Place]], msgspec.Meta(min_length=1)] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        widths = set(map(len, self.rivals))
        if len(widths) > 1 or any(not 0 <= width - len(self.chebyshev) <= 10 for width in widths):
            raise ValueError("`rivals` has the wrong number of values")

    def _has_right_sizes(self) -> bool:
        if not self.knots:
            return super()._has_right_sizes()
        powers = len(self.knots) + 1, self.order + 1
        return not self.rivals and self._has_shapes(powers, math.prod(powers))


def load(path: str | os.PathLike[str], group: str | None = None) -> FittedCurve:
    """Open a model.json, or the results folder that holds one."""
    return one_of(load_any(path), group)


def load_any(path: str | os.PathLike[str]) -> FittedCurve | GroupModels:
    file, fields = read_fields(path)
    if not fields.get("by") or fields.get("format") != FORMAT:
        return from_fields(fields, file)
    try:
        stored = msgspec.convert(fields, StoredGroups)
        if any(len(group.labels) != len(stored.by) for group in stored.groups):
            raise ValueError("a group has the wrong number of labels")
    except (ValueError, msgspec.ValidationError) as error:
        raise _damaged(file, error) from None
    groups = fields.pop("groups")
    return GroupModels(tuple(stored.by), fields, groups)


def one_of(found: FittedCurve | GroupModels, group: Any) -> FittedCurve:
    if isinstance(found, FittedCurve):
        if group is not None:
            raise KeyFault("group", "this model has no groups. Leave it out.")
        return found
    if group is None and len(found.groups) > 1:
        raise KeyFault("group", f"this model has groups, so name one: {found.listing}.")
    return from_fields(found.fields(0 if group is None else found.find(group)), Path(NAME))


def read_fields(path: str | os.PathLike[str]) -> tuple[Path, dict[str, Any]]:
    """The file that `path` stands for, and its keys, which are not yet checked."""
    file = latest.resolved(path)
    try:
        file = file / NAME if file.is_dir() else file
        with file.open("rb") as stream:
            size = min(file.stat().st_size, limits.MODEL_BYTES) or limits.SPEC_BYTES  # 0 for a pipe
            raw = stream.read(size + 1)
    except OSError as error:
        raise PolyfitError(
            f"{file}: cannot read the model: {error.strerror}. Name a results folder or its "
            f"model.json."
        ) from None
    try:
        if len(raw) > limits.MODEL_BYTES:
            raise ValueError(f"it is above the limit of {limits.MODEL_BYTES:,} bytes")
        fields = json.loads(raw, parse_float=_finite, parse_constant=_finite)
        return file, msgspec.convert(fields, dict[str, Any])
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise _damaged(file, error) from None


def from_fields(fields: dict[str, Any], file: Path) -> FittedCurve:
    """Check one curve's keys. `file` is only for messages."""
    try:
        outline = msgspec.convert(fields, Outline)
        if outline.format == 1:
            if fields.get("knots"):
                raise ValueError("format 1 has no `knots`")
            return _fitted(_migrated(msgspec.convert(fields, Format1)))
        if outline.format == FORMAT:
            return _fitted(msgspec.convert(fields, Format2))
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise _damaged(file, error) from None
    raise PolyfitError(
        f"{file} has format {outline.format}, from a newer polyfit than this one. Upgrade polyfit."
    )


def _damaged(file: Path, error: Exception) -> PolyfitError:
    return PolyfitError(
        f"{file} is damaged, or is not a polyfit model: {error}. Fit the data again."
    )


def _migrated(old: Format1) -> Format2:
    """Every format 1 model is least squares with constant noise, on all its points."""
    noise = StoredNoise("constant", 0.0, 0.0, 0.0, max(0.0, old.rows - old.dof), 0.0, None)
    return Format2(
        **msgspec.structs.asdict(old),
        objective="least-squares",
        dropped=0,
        max_residual=None,
        r2=None,
        noise=noise,
        rivals=[],
    )


def _fitted(stored: Format2) -> FittedCurve:
    space, noise = Space(*stored.domain, stored.intercept == "none"), stored.noise
    return FittedCurve(
        order=stored.order,
        lambda_=stored.lambda_,
        status=stored.status,
        basis=stored.basis,
        intercept=stored.intercept,
        objective=stored.objective,
        solver=stored.solver,
        rows=stored.rows,
        dropped=stored.dropped,
        x_range=stored.x_range,
        dof=stored.dof,
        labels=Labels(
            stored.x_name,
            stored.y_name,
            stored.date_origin,
            stored.date_format,
            checked_transform("x", stored.x_transform, stored.x_own_range, stored.x_range),
            checked_transform("y", stored.y_transform, stored.y_own_range),
            checked_y_err_formula(stored.y_err_formula),
        ),
        residual_sd=float(_floats(stored.residual_sd)),
        max_residual=float(_floats(stored.max_residual)),
        r2=float(_floats(stored.r2)),
        coefficients=_floats(stored.coefficients),
        std_errors=_floats(stored.std_errors),
        curve=parted(
            space, stored.knots, _floats(stored.chebyshev), _floats(stored.covariance_factor)
        ),
        tolerance=Tolerance(limit.size, limit.relative) if (limit := stored.tolerance) else None,
        points=None if stored.points is None else _floats(stored.points),
        rivals=_floats(stored.rivals),
        noise=Noise(
            sigma=float(_floats(stored.sigma)),
            known=stored.sigma_known,
            freedom=noise.freedom,
            pattern=Pattern(noise.kind, noise.floor, noise.share, noise.length),
            weighted=stored.weighted,
            stated=None if noise.y_err is None else _floats(noise.y_err).T,
            scatter=noise.scatter,
        ),
    )


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{text[:30]} is not a finite number")
    return value


def _floats(values: Any) -> Any:
    return np.array(values, dtype=np.float64)
