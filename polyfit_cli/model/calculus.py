"""Areas, roots and extremes of a model's curve, in the columns' own units."""

import numpy as np
lazy from scipy.integrate import quad

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.shape import Shape
from polyfit_cli.errors import PolyfitError
from polyfit_cli.model.fitted import FittedCurve


def areas(model: FittedCurve, a: Floats, b: Floats) -> Floats:
    if not model.is_transformed:
        return model.curve.area(a, b)
    return np.array([_area(model, *ends) for ends in zip(a.tolist(), b.tolist(), strict=True)])


@np.errstate(all="ignore")
def roots(model: FittedCurve) -> Floats:
    shape, level = model.shape, model.y_scale.reversible(np.zeros(1))[0]
    if np.isnan(level):  # as under ln(y), where y is never 0
        return np.zeros(0)
    if level:
        shape = Shape(model.curve.raised(-level), *model.x_range)
    return np.sort(model.x_scale.own(shape.roots))


def extremes(model: FittedCurve) -> Floats:
    return np.sort(model.x_scale.own(np.array(model.shape.turning_points)))


def direction(model: FittedCurve) -> str:
    """`rises`, `falls`, `turns` or `is flat`. A transform such as 1/x swaps the first two."""
    fitted = model.shape.direction
    if fitted not in ("rises", "falls"):
        return fitted
    swaps = model.x_scale.is_falling != model.y_scale.is_falling
    return "rises" if (fitted == "rises") != swaps else "falls"


def _area(model: FittedCurve, a: float, b: float) -> float:
    if np.isnan([a, b]).any():
        return np.nan
    # Breaks that are even in the fitted x keep a range of many decades from hiding its start.
    breaks = model.x_scale.own(np.union1d(np.linspace(*model.x_range, 17), model.knots))
    breaks = breaks[(breaks > min(a, b)) & (breaks < max(a, b))]
    area, error, *_ = quad(
        lambda x: model.value(np.array([x]))[0],
        a,
        b,
        points=breaks,
        epsabs=0,
        epsrel=1e-12,
        limit=200 + 4 * len(model.knots),
        full_output=True,
    )
    typical = np.median(np.abs(model.value(np.linspace(a, b, 9))))
    if not (np.isfinite(area) and error <= 1e-7 * max(abs(area), typical * abs(b - a))):
        raise PolyfitError(f"The curve has no finite area from {a:.15g} to {b:.15g}.")
    return float(area)
