"""What a run on a file found: the data, the model, its equation and how well it fits."""

import math
from pathlib import Path

from polyfit_cli.data.measurements import Measurements
from polyfit_cli.report.blocks import Block, Code, Listing, Paragraph, number
from polyfit_cli.report.equation import equation
from polyfit_cli.results.checks import Checks
from polyfit_cli.results.model import Model
from polyfit_cli.results.results import Results
from polyfit_cli.wording import counted


def data_used(results: Results, source: Measurements) -> Paragraph:
    sample, (low, high) = source.sample, source.x_range
    name = "stdin" if source.piped is not None else Path(str(results.spec.data)).name
    since = f" days since {source.date_origin}" if source.date_origin else ""
    text = (
        f"{name}{f', sheet {source.sheet}' if source.sheet else ''}: "
        f"{counted(sample.rows, 'row')}; "
    )
    text += f"x is {source.names[0]}, {low:.12g} to {high:.12g}{since}; "
    text += f"y is {source.names[1]}, {sample.y.min():.12g} to {sample.y.max():.12g}"
    if sample.y_err is not None:
        text += (
            f"; y_err is {source.names[2]}, {sample.y_err.min():.4g} to {sample.y_err.max():.4g}"
        )
    return Paragraph(text + ".")


def model_found(results: Results, model: Model, checks: Checks, most: int) -> list[Block]:
    printed = equation(model)
    blocks: list[Block] = [
        Code(printed.pieces),
        *([Code([printed.where])] if printed.where else []),
    ]
    powers = range(model.intercept == "none", model.order + 1)
    if len(powers) > most:
        blocks.append(Paragraph("The coefficients and their errors are in coefficients.csv."))
    else:
        # These are there to be copied too, so they get at least the digits that the equation needs.
        rewritten = printed.centre or printed.half
        digits = 15 if rewritten else max(10, printed.digits)
        rows = [
            [
                str(k),
                number(float(model.coefficients[k]), digits),
                number(float(model.std_errors[k]), 4),
            ]
            for k in powers
        ]
        caption = "Powers of x cannot hold this curve: compute with the equation above"
        blocks.append(
            Listing(
                ["power", "coefficient", "std_error"], rows, caption=caption if rewritten else ""
            )
        )
    return [*blocks, Paragraph(f"{_quality(results, model, checks)} {_direction(checks)}")]


def _quality(results: Results, model: Model, checks: Checks) -> str:
    r2, parts = float(results.grid("r2")[results.focus]), []
    if not math.isnan(r2):
        digits = min(12, 3 - math.floor(math.log10(1 - r2))) if 0.9 < r2 < 1 else 4
        parts.append(f"R^2 {r2:.{digits}g}" + " (uncentred)" * (model.intercept == "none"))
    if not math.isnan(model.residual_sd):
        estimated = " (the estimate of sigma)" * (not model.sigma_known and not model.weighted)
        parts.append(f"residual SD {model.residual_sd:.4g}{estimated}")
    parts.append(f"largest residual {checks.largest:.4g} (line {checks.largest_line})")
    if checks.chi2 is not None:
        parts.append(f"chi2 {checks.chi2:.6g} for {model.rows - model.dof:.6g} degrees of freedom")
    if model.weighted and not model.sigma_known:
        parts.append(f"y_err rescaled by {model.sigma:.3g}")
    text = "; ".join(parts)
    return f"{text[0].upper()}{text[1:]}."


def _direction(checks: Checks) -> str:
    if turns := checks.turning_points:
        listed = ", ".join(f"{x:.6g}" for x in turns[:4]) + ", ..." * (len(turns) > 4)
        return f"The curve is not monotonic: it turns at x = {listed}" + "." * (len(turns) <= 4)
    return (
        "The curve is flat."
        if checks.direction == "is flat"
        else f"The curve is monotonic: it {checks.direction}."
    )
