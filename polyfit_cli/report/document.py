"""A run's report."""

import numpy as np

from polyfit_cli.report.blocks import (
    Bullets,
    Listing,
    Picture,
    Section,
    Verbatim,
    number,
)
from polyfit_cli.report.objective import objective
from polyfit_cli.report.summary import REPORT_ROWS, summary
from polyfit_cli.spec.spec import Spec
from polyfit_cli.spec.writer import to_yaml
from polyfit_cli.study.cell import spread
from polyfit_cli.study.results import Study
lazy from polyfit_cli.report.handover.sections import origin, sections_of

WEIGHT_COLUMNS, WEIGHT_ROWS = 6, 21


def document(study: Study, pictures: list[Picture]) -> list[Section]:
    if study.dataset is None:
        sections = _of_study(study, pictures)
    else:
        if study.best:
            sections = sections_of(study, study.dataset, study.best, pictures)
        else:
            sections = [Section("Data", origin(study.dataset)), *_of_study(study, pictures)]
    sections += [
        Section("Weights", [_weights(study, axis) for axis in study.tuned]),
        Section("Objective", objective(study)),
        settings(study.spec),
    ]
    return [section for section in sections if section.blocks]


def _of_study(study: Study, pictures: list[Picture]) -> list[Section]:
    warnings = [*filter(None, [study.mine_fault]), *study.warnings]
    return [
        Section("Result", summary(study, REPORT_ROWS)),
        Section("Warnings", [Bullets(warnings)] if warnings else []),
        Section("Figures", [*pictures]),
    ]


def settings(spec: Spec) -> Section:
    return Section("Settings", [Verbatim(to_yaml(spec).rstrip(), "yaml")])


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
