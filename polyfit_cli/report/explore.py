"""Set an exploration as one HTML page that holds its numbers, its script and plotly.js."""

import base64
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from polyfit_cli.core.arrays import Bools
from polyfit_cli.core.status import Status
from polyfit_cli.errors import PolyfitError
from polyfit_cli.report import explore_scales as scales
from polyfit_cli.report.blocks import shortened
from polyfit_cli.report.html import templates
from polyfit_cli.report.units import columns
from polyfit_cli.study.explore import Draw, Exploration
from polyfit_cli.study.explore_plan import SLIDERS, measures
from polyfit_cli.wording import printable

# Those of figures/style.py, which cannot be imported without waiting for Matplotlib.
COLOURS = {
    "points": "#333333",
    "truth": "#009E73",
    "fit": "#D55E00",
    "guide": "#777777",
    "dropped": "#882255",
}
MEASURES = {
    "train_rmse": {"name": "train", "colour": "#0072B2", "symbol": "circle"},
    "validation_rmse": {"name": "validation", "colour": "#E69F00", "symbol": "square"},
    "test_rmse": {"name": "test", "colour": "#CC79A7", "symbol": "diamond"},
    "loo_rmse": {"name": "leave-one-out", "colour": "#E69F00", "symbol": "square"},
    "kfold_rmse": {"name": "k-fold", "colour": "#56B4E9", "symbol": "triangle-up"},
}
LONGEST_NAME = 45
TITLES = {"sample_size": "sample size", "sigma": "noise (sigma)"}
STATUSES = {
    Status.min_norm: "Many curves fit equally; this has the shortest weights.",
    Status.stopped_early: "The solver stopped away from the optimum.",
    Status.max_iter: "The solver ran out of iterations.",
    Status.inaccurate: "Rounding error makes this fit inaccurate.",
    Status.diverged: "The solver diverged, so there is no curve.",
}


def page(found: Exploration) -> str:
    data = _data(found)
    axes = {axis["name"]: axis for axis in data["axes"]}
    listed = [*SLIDERS, *(name for name in axes if name not in SLIDERS)]
    controls = [axes[name] for name in listed if len(axes[name]["labels"]) > 1]
    choices = controls or [axes["order"]]  # for the error curves to run along
    along = next((axis for axis in choices if axis["name"] in found.varied), choices[0])
    return (
        templates()
        .get_template("explore.html")
        .render(
            title=found.spec.name,
            about=_about(found),
            controls=controls,
            choices=choices,
            along=along,
            has_dropped=any(len(draw.points.dropped) for draw in found.draws),
            data=data,
            plotly=_plotly_js(),
        )
    )


def _data(found: Exploration) -> dict[str, Any]:
    spec, labels, names = found.spec, found.labels, measures(found.spec)
    own = np.arange(spec.options.top) < spec.options.sizes[:, None]
    x, y = columns(labels)
    since = f" ({labels.since.strip()})" if labels.date_origin else ""
    return {
        "axes": [_axis(found, name) for name in spec.axes],
        "sizes": spec.options.sizes.tolist(),
        "lowestPower": int(spec.options.through_origin),
        "repeats": spec.repeats,
        "drawCount": len(found.draws) // (spec.shape[0] * spec.shape[1]),
        "draws": [_draw(draw, own, names) for draw in found.draws],
        "measures": [MEASURES[name] for name in names],
        "medians": [_packed(values) for values in found.medians.values()],
        "x": _packed(found.x),
        "truth": None if found.truth is None else _packed(found.truth),
        "xName": shortened(printable(x.fitted_name), LONGEST_NAME) + since,
        "yName": shortened(printable(y.fitted_name), LONGEST_NAME),
        "xRange": scales.x_range(found),
        "yRange": scales.y_range(found),
        "errorRange": scales.error_range(found, *names),
        "weightDecades": scales.weight_decades(found),
        "statuses": [STATUSES.get(status, "") for status in Status],
        "colours": COLOURS,
    }


def _axis(found: Exploration, name: str) -> dict[str, Any]:
    """`steps` are the positions on the axis in the order in which its control offers them."""
    values = found.spec.axes[name]
    slides = name in SLIDERS
    return {
        "name": name,
        "title": TITLES.get(name, name),
        "slides": slides,
        "labels": [_label(value) for value in values.tolist()],
        "steps": np.argsort(values).tolist() if slides else list(range(len(values))),
        "start": int(found.start.on(name)),
    }


def _draw(draw: Draw, own: Bools, names: list[str]) -> dict[str, Any]:
    """`own` marks each order's weights, so that the zeros beyond them are left out."""
    points, space = draw.points, draw.space
    # To (basis, lambda, solver, objective, every order's weights in turn).
    chebyshev, weights = (np.moveaxis(v, 1, -2)[..., own] for v in (draw.chebyshev, draw.weights))
    return {
        "x": _packed(points.x),
        "y": _packed(points.y),
        "lines": None if points.lines is None else points.lines.tolist(),
        "dropped": points.dropped.tolist(),
        "rows": points.rows,
        "space": [float(space.centre), float(space.half), space.unit],
        "chebyshev": _packed(chebyshev),
        "weights": _packed(weights),
        "status": _packed(draw.columns["status"]),
        "errors": [_packed(draw.columns[name]) for name in names],
    }


def _about(found: Exploration) -> str:
    """Where the points came from, and what no control changes."""
    spec, first = found.spec, found.draws[0]
    parts = [found.source.name if found.source else f"y = {spec.function} + noise"]
    for name, values in spec.axes.items():
        usual = values[0] in ("direct", "least-squares")
        if len(spec[name]) == 1 and not usual:
            parts.append(f"{TITLES.get(name, name)} {_label(values.tolist()[0])}")
    if first.noise != "constant":
        parts.append(f"{first.noise} noise")
    return " · ".join(parts)


def _label(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return printable(str(value))


def _packed(values: ArrayLike) -> str:
    """Doubles in base 64, which is half the size of their digits and can hold NaN."""
    return base64.b64encode(np.asarray(values, "<f8").tobytes()).decode()


def _plotly_js() -> str:
    """Found without importing plotly, of which nothing else is needed."""
    package = find_spec("plotly")
    if package and package.origin:
        path = Path(package.origin).parent / "package_data" / "plotly.min.js"
        if path.is_file():
            return path.read_text(encoding="utf-8").replace("</script", r"<\/script")
    raise PolyfitError("plotly.js is missing. Run `pip install plotly`.")
