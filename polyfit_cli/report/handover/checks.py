"""The verdict of every check: the user's own, and those that each fit gets."""

import math
from typing import NamedTuple

import numpy as np

from polyfit_cli.fitting.checks import Check
from polyfit_cli.fitting.diagnostics import PATTERN
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.fitting.structure import RISK
from polyfit_cli.report.blocks import Block, Bullets, Listing, Paragraph
from polyfit_cli.report.handover.repeats import Repeats
from polyfit_cli.report.units import columns
from polyfit_cli.study.results import Study
from polyfit_cli.wording import counted

PASSED, FAILED, WARNING, UNTESTED = "passed", "FAILED", "WARNING", "not tested"
NOTHING_LEFT = "The residuals are too few or too small to judge."
LEVELLED = "Minimax errors swing between two limits by design, so they are not tested as noise."


class Row(NamedTuple):
    check: str
    verdict: str
    finding: str


def checks(study: Study, solution: Solution, repeats: Repeats | None) -> list[Block]:
    rows = [_required(check, solution) for check in study.checks] + _built_in(solution, repeats)
    blocks: list[Block] = [
        Paragraph(_tally([row.verdict for row in rows]), strong=True),
        Listing(list(Row._fields), [list(row) for row in rows]),
    ]
    if others := [*filter(None, [study.mine_fault]), *study.advice]:
        blocks += [Paragraph("Other warnings:"), Bullets(others)]
    return blocks


def _tally(verdicts: list[str]) -> str:
    words = {FAILED: FAILED, WARNING: "gave a warning", PASSED: PASSED, UNTESTED: "did not apply"}
    parts = [f"{verdicts.count(kind)} {word}" for kind, word in words.items() if kind in verdicts]
    return f"Of {len(verdicts)} checks, {', '.join(parts)}."


def _required(check: Check, solution: Solution) -> Row:
    y, finding = columns(solution.model.labels)[1], check.verdict
    if y.transform and any(word in check.condition for word in ("residual", "rmse")):
        finding += f" That is{y.in_fitted}."
    return Row("requirement", PASSED if check.passed else FAILED, finding)


def _built_in(solution: Solution, repeats: Repeats | None) -> list[Row]:
    warned: dict[str, list[str]] = {}
    for check, warning in solution.diagnostics.findings:
        name = "lack of fit" if warning.startswith("Lack of fit:") else check
        warned.setdefault(name, []).append(warning)
    model = solution.model
    spare = f"{round(model.rows - model.dof, 1):,.12g}"
    unwarned = {
        "optimum": _optimum(solution),
        "spare points": (
            (PASSED, f"The degrees of freedom that the fit leaves: {spare}.")
            if model.rows - model.dof >= 1e-9
            else (UNTESTED, "None is left, so the uncertainty rests on the stated errors alone.")
        ),
        "outliers": _outliers(solution),
        PATTERN: _pattern(solution),
        "lack of fit": _lack_of_fit(solution, repeats),
        "between the points": _between(solution),
        "stated errors": _stated_errors(solution),
    }
    if solution.residuals.are_levelled:
        unwarned |= dict.fromkeys(("outliers", PATTERN, "stated errors"), (UNTESTED, LEVELLED))
    if "lack of fit" in warned:
        unwarned[PATTERN] = UNTESTED, "The lack of fit already shows a pattern."
        if len(solution.residuals.outliers):
            warned["lack of fit"].append("This test may leave out the outliers that were kept.")
    return [
        Row(name, WARNING, " ".join(warned[name])) if name in warned else Row(name, *outcome)
        for name, outcome in unwarned.items()
    ]


def _optimum(solution: Solution) -> tuple[str, str]:
    model = solution.model
    if model.status == "optimal":
        return PASSED, f"The solver reached the {model.objective} optimum."
    return WARNING, f"The fit's status is `{model.status}`, not `optimal`."


def _outliers(solution: Solution) -> tuple[str, str]:
    fitted = solution.residuals.fitted
    if fitted.exact:
        return UNTESTED, NOTHING_LEFT
    return PASSED, f"No studentized residual is beyond {fitted.threshold:.3g} in size."


def _pattern(solution: Solution) -> tuple[str, str]:
    if solution.residuals.fitted.exact:
        return UNTESTED, NOTHING_LEFT
    if solution.model.noise.pattern.share:
        return UNTESTED, "The residuals are correlated, which the fit treats as part of the noise."
    return PASSED, f"No structure along x is found, at the {RISK:.1%} level."


def _lack_of_fit(solution: Solution, repeats: Repeats | None) -> tuple[str, str]:
    if repeats is None:
        return UNTESTED, "No x is repeated."
    if math.isnan(repeats.f):
        return UNTESTED, "The F test does not apply to this fit."
    if repeats.p >= RISK:
        return PASSED, repeats.finding
    shared = solution.model.noise.pattern.share
    return WARNING, repeats.finding + (
        " The fit treats this as correlated noise." if shared else ""
    )


def _between(solution: Solution) -> tuple[str, str]:
    model, decisions = solution.model, solution.decisions
    size = len(model.polynomial.chebyshev)
    if model.order <= 1:
        return PASSED, "A curve of so low an order cannot swing between the points."
    if solution.options.automatic:
        tested = bool(decisions and np.isfinite(decisions.account.admitted).any())
    else:
        tested = not model.lambda_ and 2 < size <= solution.reduced.rank
    if tested:
        return PASSED, "The points hold the curve in place between them."
    return UNTESTED, "The test does not apply to this fit."


def _stated_errors(solution: Solution) -> tuple[str, str]:
    model, chi2 = solution.model, solution.diagnostics.chi2
    if chi2 is None or not model.noise.known:
        return UNTESTED, "The size of the errors is estimated, not stated."
    if (freedom := round(model.rows - model.dof)) < 1:
        return UNTESTED, NOTHING_LEFT
    return PASSED, f"chi2 is {chi2:.4g} for {counted(freedom, 'degree')} of freedom."
