"""A run's report. That of a user's points leads with what a user of the curve needs."""

from datetime import date

import numpy as np

from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.report.blocks import (
    Block,
    Bullets,
    Listing,
    Paragraph,
    Picture,
    Section,
    Verbatim,
    number,
)
from polyfit_cli.report.decisions import decisions
from polyfit_cli.report.handover.checks import checks
from polyfit_cli.report.handover.points import point_errors
from polyfit_cli.report.handover.repeats import repeatability, repeats_of
from polyfit_cli.report.handover.uncertainty import uncertainty
from polyfit_cli.report.model_summary import coefficients, data_used, equation_of, quality
from polyfit_cli.report.objective import objective
from polyfit_cli.report.summary import contest, split, summary
from polyfit_cli.report.units import columns
from polyfit_cli.spec.spec import Spec
from polyfit_cli.spec.writer import to_yaml
from polyfit_cli.study.cell import spread
from polyfit_cli.study.results import Study

ROWS = 60
WEIGHT_COLUMNS, WEIGHT_ROWS = 6, 21
OF_THE_MODEL = ("fit", "residuals")  # the other figures are of the candidates


def document(study: Study, pictures: list[Picture]) -> list[Section]:
    if study.dataset and study.best:
        sections = _of_model(study, study.dataset, study.best, pictures)
    else:
        warnings = [*filter(None, [study.mine_fault]), *study.warnings]
        sections = [
            Section("Data", origin(study.dataset) if study.dataset else []),
            Section("Result", summary(study, ROWS)),
            Section("Warnings", [Bullets(warnings)] if warnings else []),
            Section("Figures", [*pictures]),
        ]
    sections += [
        Section("Weights", [_weights(study, axis) for axis in study.tuned]),
        Section("Objective", objective(study)),
        settings(study.spec),
    ]
    return [section for section in sections if section.blocks]


def _of_model(
    study: Study, dataset: Dataset, best: Solution, pictures: list[Picture]
) -> list[Section]:
    repeats, used = repeats_of(best), data_used(dataset, study.spec.x_err)
    model = best.model
    equation = [*equation_and_range(model), coefficients(model, ROWS), quality(model, best)]
    leading = [picture for picture in pictures if picture.title in OF_THE_MODEL]
    others = [picture for picture in pictures if picture.title not in OF_THE_MODEL]
    return [
        Section("Data", [*origin(dataset), used, *split(study, dataset)]),
        Section("Equation", equation),
        Section("Checks", checks(study, best, repeats)),
        Section("Uncertainty", uncertainty(best)),
        Section("Repeatability and lack of fit", repeatability(best, repeats)),
        Section("Figures", [*leading]),
        Section("Error at each point", point_errors(best.residuals)),
        Section("How the fit was chosen", [*decisions(best), *contest(study, ROWS), *others]),
    ]


def settings(spec: Spec) -> Section:
    return Section("Settings", [Verbatim(to_yaml(spec).rstrip(), "yaml")])


def origin(dataset: Dataset) -> list[Block]:
    source = dataset.source
    assert source
    digest = f", with SHA-256 `{source.sha256}`" if source.sha256 else ""
    return [Paragraph(f"Date: {date.today()}."), Paragraph(f"Source: {source.name}{digest}.")]


def equation_and_range(model: FittedCurve) -> list[Block]:
    x, y = columns(model.labels)
    valid = (
        f"Valid for {x.name} from {x.span_text(*model.x_range)}{model.labels.since}. "
        "Outside that range the curve can be far off."
    )
    return [
        *equation_of(model),
        Paragraph(f"Here x is {x.name} and y is {y.name}."),
        Paragraph(valid, strong=True),
    ]


def _weights(study: Study, axis: str) -> Listing:
    """The first draw's weights along one axis, through the selected cell."""
    spec, focus = study.spec, study.focus
    along = spread(np.argsort(spec[axis]).tolist(), WEIGHT_COLUMNS, focus.on(axis))
    cells = [focus.moved(axis, k) for k in along]
    columns = [
        study.first[cell.points].weights[cell.candidate][: spec.options.sizes[cell.order]].tolist()
        for cell in cells
    ]
    count, lowest = max(map(len, columns)), int(spec.options.through_origin)
    rows = [
        [f"w{j + lowest}", *(number(column[j], 4) if j < len(column) else "" for column in columns)]
        for j in range(min(count, WEIGHT_ROWS))
    ]
    others = [name for name in study.varying if name != axis]
    caption = f"Weights by {axis}, in the {spec.basis[focus.basis]} basis"
    caption += f", at {study.describe(focus, *others)}" if others else ""
    caption += ", on the first draw" if spec.repeats > 1 else ""
    caption += f"; the first {WEIGHT_ROWS} of {count}" if count > WEIGHT_ROWS else ""
    return Listing(
        ["weight", *(study.describe(cell, axis) for cell in cells)], rows, caption=caption
    )
