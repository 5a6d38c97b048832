"""What a study found, in words and a short table."""

from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.report.blocks import Block, Code, Paragraph, number
from polyfit_cli.report.candidates import candidates
from polyfit_cli.report.model_summary import data_used, model_found
from polyfit_cli.report.verdict import verdict
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.results import Study
from polyfit_cli.wording import counted

ROWS = 12


def summary(study: Study, most: int = ROWS) -> list[Block]:
    """With about `most` rows of tables."""
    spec, best, conclusion = study.spec, study.best, Paragraph(verdict(study), strong=True)
    if study.dataset is None:
        low, high = spec.domain
        draws = f"{counted(spec.repeats, 'draw')} of {spec.function} on [{low:g}, {high:g}]"
        opening = Paragraph(f"{spec.name}: {draws}; {_axes(spec, *spec.axes)}.")
        return [opening, candidates(study, most), conclusion]
    tried = _axes(spec, *(name for name in spec.axes if name != "sample_size"))
    blocks: list[Block] = [
        data_used(study.dataset),
        Paragraph(f"Tried {tried}; intercept {spec.intercept}."),
    ]
    if study.varying or not best or not spec.solver[0].direct:
        blocks.append(candidates(study, max(4, most - 3 - (best.model.order if best else 0))))
    blocks.append(conclusion)
    return blocks + (model_found(best.model, best.diagnostics, most - 1) if best else [])


def objective(spec: Spec) -> list[Block]:
    """What was minimised, with this run's weights and penalty."""
    lowest, mapped = int(spec.intercept == "free"), "t, which is x with its range mapped to [-1, 1]"
    bases = {
        "monomial": "x^j",
        "scaled": f"the j-th power of {mapped}",
        "legendre": f"the j-th Legendre polynomial of {mapped}",
        "chebyshev": f"the j-th Chebyshev polynomial of {mapped}",
    }
    residual = "(f(x_i) - y_i)" if spec.y_err is None else "((f(x_i) - y_i) / y_err_i)"
    curve = "x sum_j w_j phi_j(x)" if spec.intercept == "none" else "sum_j w_j phi_j(x)"
    blocks: list[Block] = [Paragraph("Each fit minimises a sum over the points, not a mean:")]
    for name in spec.objective:
        terms = [OBJECTIVES[name].misfit.format(r=residual)]
        if any(spec.lambda_):
            terms.append("+ " + OBJECTIVES[name].penalty.format(j=f"j >= {lowest}"))
        label = [f"({name})"] if len(spec.objective) > 1 else []
        blocks.append(Code(["E(w) =", *terms, *label]))
    meaning = "; or ".join(bases[name] for name in spec.basis)
    text = f"Here f(x) = {curve}, and phi_j(x) is {meaning}. The intercept is {spec.intercept}."
    return [*blocks, Paragraph(text)]


def _axes(spec: Spec, *names: str) -> str:
    """The values that were used on each axis. The usual objective goes without saying."""
    usual = spec.objective == ("least-squares",)
    told = [name for name in names if spec[name] and not (usual and name == "objective")]
    return "; ".join(f"{name} {_values(spec, name)}" for name in told)


def _values(spec: Spec, name: str) -> str:
    values = spec.axes[name].tolist()
    if name == "solver":
        methods = list(dict.fromkeys(solver.name for solver in spec.solver))
        return ", ".join(methods) if len(methods) < 4 else "as below"
    if name == "order" and len(values) > 2 and values == list(range(values[0], values[-1] + 1)):
        return f"{values[0]}..{values[-1]}"
    if len(values) > 5:
        return f"{number(min(values))} to {number(max(values))} ({len(values):,} values)"
    return ", ".join(number(value, 6) for value in values)
