"""What was found in a user's points: the data, the equation and how well it fits."""

import math

from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.model.equation import equation
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.report.blocks import Block, Code, Listing, Paragraph, number
from polyfit_cli.report.decisions import decisions
from polyfit_cli.wording import counted, first_few


def model_summary(model: FittedCurve, solution: Solution | None) -> list[Block]:
    """Of a model on its own, which has no solution if it was loaded from its file."""
    labels, ridge = model.labels, f", lambda {model.lambda_:.3g}" if model.lambda_ else ""
    verdict = f"Order {model.order}{ridge}"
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


def data_used(dataset: Dataset) -> Paragraph:
    sample, labels, source, (low, high) = (
        dataset.sample,
        dataset.labels,
        dataset.source,
        dataset.domain,
    )
    assert source
    name = f"{source.name}, sheet {source.sheet}" if source.sheet else source.name
    parts = [
        f"{name}: {counted(sample.rows, 'row')}",
        f"x is {labels.x}, {low:.12g} to {high:.12g}{labels.since}",
        f"y is {labels.y}, {sample.y.min():.12g} to {sample.y.max():.12g}",
    ]
    if (y_err := sample.y_err) is not None:
        parts.append(f"y_err is {source.y_err_name}, {y_err.min():.4g} to {y_err.max():.4g}")
    passed = f" Passed over {'; '.join(source.passed_over)}." if source.passed_over else ""
    return Paragraph(f"{'; '.join(parts)}.{passed}")


def model_found(model: FittedCurve, solution: Solution | None, most: int) -> list[Block]:
    """The equation, a table of up to `most` coefficients, and the quality of the fit."""
    printed = equation(model)
    blocks: list[Block] = [Code(printed.pieces)]
    if printed.where:
        blocks.append(Code([printed.where]))
    powers = range(model.intercept == "none", model.order + 1)
    if len(powers) > most:
        blocks.append(Paragraph("The coefficients and their errors are in coefficients.csv."))
    else:
        # These are there to be copied too, so they get at least the digits that the equation needs.
        rewritten = printed.centre or printed.half
        digits = 15 if rewritten else max(10, printed.digits)
        values, errors = model.coefficients.tolist(), model.std_errors.tolist()
        rows = [[str(k), number(values[k], digits), number(errors[k], 4)] for k in powers]
        caption = "Powers of x cannot hold this curve: compute with the equation above"
        header = ["power", "coefficient", "std_error"]
        blocks.append(Listing(header, rows, caption=caption if rewritten else ""))
    return [*blocks, Paragraph(f"{_quality(model, solution)}{_direction(model)}")]


def _quality(model: FittedCurve, solution: Solution | None) -> str:
    r2, parts = model.r2, []
    if not math.isnan(r2):
        digits = min(12, 3 - math.floor(math.log10(1 - r2))) if 0.9 < r2 < 1 else 4
        kind = " (uncentred)" if model.intercept == "none" else ""
        parts.append(f"R^2 {r2:.{digits}g}{kind}")
    if not math.isnan(model.residual_sd):
        kind = (
            ""
            if model.noise.known or model.noise.weighted or model.noise.pattern.kind != "constant"
            else " (the estimate of sigma)"
        )
        parts.append(f"residual SD {model.residual_sd:.4g}{kind}")
    if solution:
        residuals = solution.residuals
        at, kept = residuals.largest_used, "kept " if model.dropped else ""
        parts.append(f"largest {kept}residual {residuals.value(at):.4g} ({residuals.place(at)})")
        if (chi2 := solution.diagnostics.chi2) is not None:
            parts.append(f"chi2 {chi2:.6g} for {model.rows - model.dof:.6g} degrees of freedom")
    if model.noise.weighted and not model.noise.known:
        parts.append(f"y_err rescaled by {model.noise.sigma:.3g}")
    text = "; ".join(parts)
    return f"{text[0].upper()}{text[1:]}. " if text else ""


def _direction(model: FittedCurve) -> str:
    if turns := model.shape.turning_points:
        at = first_few([f"{x:.6g}" for x in turns], 4)
        return f"The curve is not monotonic: it turns at x = {at.removesuffix('.')}."
    if not model.shape.inside:
        return "The curve is flat."
    return f"The curve is monotonic: it {model.shape.direction}."
