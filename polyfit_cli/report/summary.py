"""What a study found, in words and a short table."""

import math

from polyfit_cli.core.arrays import Table
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.data.resampling import held_count
from polyfit_cli.fitting.checks import Check
from polyfit_cli.report.blocks import Block, Paragraph, number
from polyfit_cli.report.candidates import candidates
from polyfit_cli.report.units import columns
from polyfit_cli.report.verdict import verdict
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.results import Study
from polyfit_cli.wording import counted
lazy from polyfit_cli.report.decisions import decisions
lazy from polyfit_cli.report.model_summary import data_used, model_found

ROWS, REPORT_ROWS = 12, 60  # of tables, in the terminal and in a report


def summary(study: Study, most: int = ROWS) -> list[Block]:
    """With about `most` rows of tables."""
    blocks = (
        _of_drawn(study, most)
        if study.dataset is None
        else _of_measured(study, study.dataset, most)
    )
    return blocks + check_verdicts(study.checks)


def check_verdicts(checks: list[Check]) -> list[Block]:
    return [
        Paragraph(f"Check {'passed' if one.passed else 'FAILED'}: {one.verdict}", not one.passed)
        for one in checks
    ]


def omitted_residuals(residuals: Table, rows: int) -> list[Block]:
    """Says so if residuals.csv does not hold all the rows."""
    if (kept := len(residuals["x"])) >= rows:
        return []
    text = f"residuals.csv has only the largest {kept:,} residuals"
    return [Paragraph(f"{text}; `all_residuals=True` keeps every row.")]


def _of_drawn(study: Study, most: int) -> list[Block]:
    spec = study.spec
    low, high = spec.domain
    draws = f"{counted(spec.repeats, 'draw')} of {spec.function} on [{low:g}, {high:g}]"
    opening = Paragraph(f"{spec.name}: {draws}; {_axes(spec, *spec.axes)}.")
    blocks: list[Block] = [opening, candidates(study, most), *_verdict(study)]
    if beyond := study.extrapolation:
        where = f"At {study.describe(beyond.cell, *study.varying)}, " if study.varying else ""
        draw = "the first draw's" if spec.repeats > 1 else "the"
        blocks.append(
            Paragraph(
                f"{where}{math.floor(100 * beyond.share)}% of {draw} squared distance from the "
                f"true curve is extrapolation: it lies beyond the training points, which "
                f"span {beyond.x_range[0]:.3g} to {beyond.x_range[1]:.3g}."
            )
        )
    return blocks


def _of_measured(study: Study, dataset: Dataset, most: int) -> list[Block]:
    best, decided = study.best, decisions(study.best)
    blocks = [*decided, data_used(dataset, study.spec.x_err), *split(study, dataset)]
    blocks += contest(study, max(3, most - 3 - len(decided) - (best.model.order if best else 0)))
    if best:
        blocks += model_found(best.model, best, most - 1)
        blocks += omitted_residuals(study.tables["residuals"], best.residuals.points.rows)
    return blocks


def contest(study: Study, most: int) -> list[Block]:
    """What was tried on a user's points, with up to `most` of the candidates."""
    spec, best = study.spec, study.best
    automatic = best and spec.options.automatic
    blocks: list[Block] = []
    if not automatic or study.varying != ["order"]:
        tried = _axes(
            spec, *(name for name in spec.axes if name != "sample_size" or spec.resamples)
        )
        verb = "Tried" if study.varying else "Fitted with"
        blocks.append(Paragraph(f"{verb} {tried}; intercept {spec.intercept}."))
    if study.varying or not best or not spec.solver[0].direct:
        table = candidates(study, most)
        if study.dataset and (y := columns(study.dataset.labels)[1]).transform:
            caption = "; ".join(filter(None, [table.caption, f"errors are{y.in_fitted}"]))
            table = table._replace(caption=caption[0].upper() + caption[1:])
        blocks.append(table)
    if not automatic or spec.solver[-1].function:
        blocks += _verdict(study)
    return blocks


def _verdict(study: Study) -> list[Block]:
    return [Paragraph(text, strong=True)] if (text := verdict(study)) else []


def split(study: Study, dataset: Dataset) -> list[Block]:
    """Which points score the fits, and which the saved model was fitted to."""
    spec = study.spec
    parts = [f"{held.rows:,} {name} points" for name, held in dataset.holdouts.items()]
    if spec.holdout:
        parts.insert(
            0, f"{held_count(dataset.sample.rows, spec.holdout):,} rows held out for validation"
        )
    sentences = [f"Scored on {' and '.join(parts)}."] if parts else []
    if spec.resamples and study.best:
        draw = f" of the first of {spec.repeats:,} draws" if spec.repeats > 1 else ""
        sentences.append(
            f"The saved model is fitted to the {counted(study.best.model.rows, 'row')}{draw}."
        )
    return [Paragraph(" ".join(sentences))] if sentences else []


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
