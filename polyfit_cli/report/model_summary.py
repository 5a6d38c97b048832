"""What was found in a user's points: the data, the equation and how well it fits."""

import math

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.model.equation import Equation, PiecedEquation, equation
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.report.blocks import Block, Code, Listing, Paragraph, number
from polyfit_cli.report.decisions import decisions
from polyfit_cli.report.turns import direction
from polyfit_cli.report.units import columns, weights_name
from polyfit_cli.wording import counted


def model_summary(model: FittedCurve, solution: Solution | None) -> list[Block]:
    """Of a model on its own, which has no solution if it was loaded from its file."""
    labels, ridge = model.labels, f", lambda {model.lambda_:.3g}" if model.lambda_ else ""
    verdict = f"Order {model.order}{ridge}"
    if model.pieces > 1:
        verdict += f", in {model.pieces} pieces"
    if solution and len(solution.options.order) * len(solution.options.lambda_) > 1:
        verdict = f"Selected {verdict.lower()}: it has {solution.options.criterion.best}"
    if not solution and model.noise.pattern.kind != "constant":
        verdict += f", with {model.noise.pattern.kind} noise"
    if not solution and model.dropped:
        verdict += f", without {counted(model.dropped, 'dropped outlier')}"
    if model.status != "optimal":
        verdict += f"; its status is {model.status}"
    if solution and solution.dataset.source:
        data = data_used(solution.residuals.given)
    else:
        rows = counted(model.rows, "row")
        data = Paragraph(f"{rows}; x is {labels.x}, {model.range_text}; y is {labels.y}.")
    automatic = solution and solution.options.automatic
    conclusion = [] if automatic else [Paragraph(f"{verdict}.", strong=True)]
    return [*decisions(solution), data, *conclusion, *model_found(model, solution, model.order + 1)]


def data_used(dataset: Dataset, x_err_name: str | None = None) -> Paragraph:
    sample, labels, source = dataset.sample, dataset.labels, dataset.source
    x, y = columns(labels)
    assert source
    name = f"{source.name}, sheet {source.sheet}" if source.sheet else source.name
    parts = [
        f"{name}: {counted(sample.rows, 'row')}",
        f"x is {x.name}, {x.span_text(*dataset.domain)}{labels.since}",
        f"y is {y.name}, {y.span_text(*np.minmax(sample.y))}",
    ]
    if (y_err := sample.y_err) is not None:
        if weights := weights_name(dataset):
            parts.append(f"weights are {_sizes(weights, y_err**-2.0)}")
        else:
            parts.append(f"y_err is {_sizes(source.y_err_name, y_err)}{y.in_fitted}")
    if sample.x_err is not None:
        parts.append(f"x_err is {_sizes(x_err_name, sample.x_err)}{x.in_fitted}")
    passed = f" Passed over {'; '.join(source.passed_over)}." if source.passed_over else ""
    return Paragraph(f"{'; '.join(parts)}.{passed} {source.hint}".rstrip())


def _sizes(name: str | None, values: Floats) -> str:
    """Such as `sd, 0.1 to 0.4`. A constant is said once."""
    extent = " to ".join(dict.fromkeys(f"{end:.4g}" for end in (values.min(), values.max())))
    return f"{name}, {extent}" if name and name != extent else extent


def model_found(model: FittedCurve, solution: Solution | None, most: int) -> list[Block]:
    """The equation, a table of up to `most` coefficients, and the quality of the fit."""
    return [*equation_of(model), coefficients(model, most), quality(model, solution)]


def equation_of(model: FittedCurve) -> list[Block]:
    printed = equation(model)
    if not isinstance(printed, PiecedEquation):
        return _as_code(printed)
    pairs = zip(printed.parts, printed.ranges, strict=True)
    return [block for part, span in pairs for block in (Paragraph(f"For {span}:"), *_as_code(part))]


def _as_code(printed: Equation) -> list[Block]:
    return (
        [Code(printed.pieces), Code([printed.where])] if printed.where else [Code(printed.pieces)]
    )


def coefficients(model: FittedCurve, most: int) -> Block:
    powers = range(1 if model.intercept == "none" else 0, model.order + 1)
    if len(powers) > most or model.pieces > 1:
        return Paragraph("The coefficients and their errors are in coefficients.csv.")
    printed, (x, y) = equation(model), columns(model.labels)
    # These are there to be copied too, so they get at least the digits that the equation needs.
    rewritten = printed.centre or printed.half
    digits = 15 if rewritten else max(10, printed.digits)
    values, errors = model.coefficients.tolist(), model.std_errors.tolist()
    rows = [[str(k), number(values[k], digits), number(errors[k], 4)] for k in powers]
    notes = []
    if x.transform or y.transform:
        notes.append(f"These give {y.fitted_name} in powers of {x.fitted_name}")
    if rewritten:
        powers_of = "Those powers" if notes else "Powers of x"
        notes.append(f"{powers_of} cannot hold this curve: compute with the equation above")
    return Listing(["power", "coefficient", "std_error"], rows, caption=". ".join(notes))


def quality(model: FittedCurve, solution: Solution | None) -> Paragraph:
    own = _largest_error(solution) if solution and model.labels.y_transform else ""
    return Paragraph(f"{_statistics(model, solution)}{own}{direction(model)}")


def _statistics(model: FittedCurve, solution: Solution | None) -> str:
    """Of the values that were fitted."""
    relative = solution and weights_name(solution.residuals.given)
    r2, parts = model.r2, []
    if not math.isnan(r2):
        digits = min(12, 3 - math.floor(math.log10(1 - r2))) if 0.9 < r2 < 1 else 4
        kind = " (uncentred)" if model.intercept == "none" else ""
        parts.append(f"R^2 {r2:.{digits}g}{kind}")
    if not math.isnan(model.residual_sd):
        noise = model.noise
        plain = noise.pattern.kind == "constant" and not (noise.known or noise.weighted)
        kind = " (the estimate of sigma)" if plain and model.objective != "minimax" else ""
        parts.append(f"residual SD {model.residual_sd:.4g}{kind}")
    if solution:
        residuals = solution.residuals
        at, kept = residuals.largest_used, "kept " if model.dropped else ""
        parts.append(f"largest {kept}residual {residuals.value(at):.4g} ({residuals.place(at)})")
        if (chi2 := solution.diagnostics.chi2) is not None and not relative:
            parts.append(f"chi2 {chi2:.6g} for {model.rows - model.dof:.6g} degrees of freedom")
    if relative:
        parts.append(f"SD {model.noise.sigma:.4g} at a weight of 1")
    elif model.noise.weighted and not model.noise.known:
        parts.append(f"y_err rescaled by {model.noise.sigma:.3g}")
    text = "; ".join(parts)
    if text and model.labels.y_transform:
        text = f"In {columns(model.labels)[1].fitted_name}: {text}"
    return f"{text[0].upper()}{text[1:]}. " if text else ""


def _largest_error(solution: Solution) -> str:
    found = solution.residuals
    at, name = found.worst_used, solution.model.labels.y
    if not math.isfinite(error := found.error(at)):
        return f"At some points the curve gives no {name}. "
    which = "kept " if len(found.dropped) else ""
    return f"In {name}: largest {which}error {error:.4g} ({found.place(at)}). "
