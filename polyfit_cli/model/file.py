"""Write model.json. Users keep these files, so a change of layout needs a new format, and a
migration in loading.py.
"""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from polyfit_cli.data.transform import Transform
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.stored_pieces import joined

FORMAT = 2
NAME = "model.json"


def to_json(model: FittedCurve) -> str:
    """One key a line."""
    lines = (f'  "{key}": {json.dumps(value)}' for key, value in fields_of(model).items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def fields_of(model: FittedCurve) -> dict[str, Any]:
    """An undefined number is null."""
    curve, labels, noise = model.curve, model.labels, model.noise
    series, factor = joined(curve)
    return {
        "format": FORMAT,
        "x_name": labels.x,
        "y_name": labels.y,
        "date_origin": labels.date_origin,
        "date_format": labels.date_format,
        **_transform("x", labels.x_transform),
        **_transform("y", labels.y_transform),
        "y_err_formula": labels.y_err_formula,
        "by": [],
        "order": model.order,
        "lambda": model.lambda_,
        "status": model.status,
        "basis": model.basis,
        "intercept": model.intercept,
        "objective": model.objective,
        "solver": model.solver,
        "rows": model.rows,
        "dropped": model.dropped,
        "x_range": model.x_range,
        "dof": model.dof,
        "residual_sd": _plain(model.residual_sd),
        "max_residual": _plain(model.max_residual),
        "r2": _plain(model.r2),
        "sigma": _plain(noise.sigma),
        "sigma_known": noise.known,
        "weighted": noise.weighted,
        "noise": {
            **asdict(noise.pattern),
            "freedom": max(0.0, noise.freedom),
            "scatter": noise.scatter,
            "y_err": None if noise.stated is None else noise.stated.T.tolist(),
        },
        "coefficients": _plain(model.coefficients),
        "std_errors": _plain(model.std_errors),
        "domain": [curve.space.low, curve.space.high],
        "knots": model.knots.tolist(),
        "chebyshev": _plain(series),
        "covariance_factor": _plain(factor),
        "rivals": _plain(model.rivals),
        **_tolerance(model),
    }


def _tolerance(model: FittedCurve) -> dict[str, Any]:
    if model.tolerance is None:
        return {}
    size, relative = model.tolerance
    return {
        "tolerance": {"size": float(size), "relative": bool(relative)},
        "points": None if model.points is None else model.points.tolist(),
    }


def _transform(name: str, transform: Transform | None) -> dict[str, Any]:
    own_range = [float(transform.low), float(transform.high)] if transform else None
    return {f"{name}_transform": transform and transform.text, f"{name}_own_range": own_range}


def _plain(values: Any) -> Any:
    return np.where(np.isfinite(values), np.asarray(values, dtype=object), None).tolist()  # type: ignore[call-overload]
