"""The report's statement of what was minimised."""

from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.report.blocks import Block, Code, Paragraph
from polyfit_cli.report.units import columns, weights_name
from polyfit_cli.study.results import Study


def objective(study: Study) -> list[Block]:
    """With this run's weights and penalty."""
    spec, kind = study.spec, study.best.model.noise.pattern.kind if study.best else "constant"
    first_penalised = 1 if spec.intercept == "free" else 0
    mapped = "t, which is x with its range mapped to [-1, 1]"
    bases = {
        "monomial": "x^j",
        "scaled": f"the j-th power of {mapped}",
        "legendre": f"the j-th Legendre polynomial of {mapped}",
        "chebyshev": f"the j-th Chebyshev polynomial of {mapped}",
    }
    residual = "(f(x_i) - y_i)" if spec.y_err is None else "((f(x_i) - y_i) / y_err_i)"
    if study.dataset and weights_name(study.dataset):
        residual = "(sqrt(weight_i) (f(x_i) - y_i))"
    if kind != "constant" or spec.x_err:
        residual = "r_i"
    curve = "x sum_j w_j phi_j(x)" if spec.intercept == "none" else "sum_j w_j phi_j(x)"
    blocks: list[Block] = [Paragraph("Each fit minimises a sum over the points, not a mean:")]
    for name in spec.objective:
        terms = [OBJECTIVES[name].misfit.format(r=residual)]
        if any(spec.lambda_):
            terms.append("+ " + OBJECTIVES[name].penalty.format(j=f"j >= {first_penalised}"))
        label = [f"({name})"] if len(spec.objective) > 1 else []
        blocks.append(Code(["E(w) =", *terms, *label]))
    meaning = "; or ".join(bases[name] for name in spec.basis)
    text = f"Here f(x) = {curve}, and phi_j(x) is {meaning}. The intercept is {spec.intercept}."
    if kind != "constant":
        text += f" The r_i are the residuals f(x_i) - y_i, whitened for {kind} noise."
    if spec.x_err:
        text += " Each r_i is a point's distance from the curve, in units of its two errors."
    if spec.monotone:
        text += " The slope of f keeps one sign over the whole range."
    if study.dataset:
        for letter, column in zip("xy", columns(study.dataset.labels), strict=True):
            if column.transform:
                text += f" Here {letter} stands for {column.fitted_name}."
    return [*blocks, Paragraph(text)]
