"""The summary and the report of a fit to many groups."""

from collections import Counter

import numpy as np

from polyfit_cli.report.blocks import (
    Block,
    Bullets,
    Listing,
    Paragraph,
    Picture,
    Section,
    number,
)
from polyfit_cli.report.document import settings
from polyfit_cli.study.groups import MEASURES, Batch
from polyfit_cli.wording import counted, first_few

SCREEN_ROWS, REPORT_ROWS = 8, 300
LONGEST_LABEL = 20


def worst_first(batch: Batch) -> list[int]:
    """Those that failed, and then by the largest residual."""
    largest = np.nan_to_num(batch.largest, nan=np.inf)
    return list(np.lexsort((-largest, batch.table["passed"])).tolist())


def name_of(batch: Batch, place: int) -> str:
    return ",".join(batch.groups[place].labels)


def typed(batch: Batch) -> list[str]:
    """The user's text in the report, where it holds more than letters and digits."""
    shown = [name_of(batch, k) for k in worst_first(batch)[:REPORT_ROWS]]
    names = [batch.spec.name, *batch.groups.names, *batch.groups.wholes[0].labels[:2], *shown]
    return [name for name in names if not name.isalnum()]


def failures(batch: Batch) -> list[str]:
    total = counted(len(batch.largest), "group")
    failed = (check for check in batch.checks if not check.passed)
    return [
        f"`{check.condition}` does not hold for {check.value:,} of {total}." for check in failed
    ]


def warnings(batch: Batch) -> list[str]:
    table, found = batch.table, list(batch.warnings)
    for status, count in Counter(table["status"].tolist()).items():
        if status != "optimal":
            first = int(np.argmax(table["status"] == status))
            state = "could not be fitted" if status == "failed" else f"ended `{status}`"
            note = table["note"][first]
            found.append(f"{counted(count, 'group')} {state}. {name_of(batch, first)}: {note}")
    return found


def summary(batch: Batch, most: int = SCREEN_ROWS) -> list[Block]:
    table, groups, order = batch.table, batch.groups, worst_first(batch)
    labels, source = groups.wholes[0].labels, groups.wholes[0].source
    assert source
    orders = sorted(
        Counter(table["order"][table["status"] != "failed"].astype(int).tolist()).items()
    )
    text = f"{counted(len(order), 'group')} by {', '.join(groups.names)}"
    text += f", with {counted(int(groups.counts.sum()), 'row')}"
    text += f"; x is {batch.spec.x if labels.x_transform else labels.x}"
    if "y" not in batch.spec.several:
        text += f"; y is {batch.spec.y if labels.y_transform else labels.y}"
    text += f". Order {first_few([f'{m} ({count:,})' for m, count in orders])}."
    if labels.y_transform:
        text += " max_residual is in y's own units, and residual_sd in those that were fitted."
    if "date_origin" in table:
        text += " The coefficients count days from each group's `date_origin` in fits.csv."
    if len(groups.wholes) == 1 and source.passed_over:
        text += f" Passed over {'; '.join(source.passed_over)}."
    dropping = sum(note.startswith("Dropped") for note in table["note"].tolist())
    if dropping:
        text += f" Outliers were dropped in {counted(dropping, 'group')}."
    shown = ["rows", "order", "pieces" if batch.spec.pieces_key else MEASURES[0]]
    rows = [
        [
            _short(name_of(batch, k)) if most == SCREEN_ROWS else name_of(batch, k),
            table["status"][k],
            "yes" if table["passed"][k] else "NO",
            *(number(table[name][k].item(), 4) for name in shown),
            _largest(batch, k),
        ]
        for k in order[:most]
    ]
    caption = "The worst first, by the largest residual of any point. All are in fits.csv"
    if any(row[-1].endswith("*") for row in rows):
        caption += ". A * marks that of a dropped outlier, which fits.csv leaves out"
    header = ["name", "status", "passed", *shown, "max_residual"]
    return [Paragraph(text), Listing(header, rows, caption=caption), _verdict(batch, order)]


def document(batch: Batch, pictures: list[Picture]) -> list[Section]:
    notes = [(k, batch.table["note"][k]) for k in worst_first(batch)[:REPORT_ROWS]]
    items = [*warnings(batch), *(f"{name_of(batch, k)}: {note}" for k, note in notes if note)]
    sections = [
        Section("Result", summary(batch, REPORT_ROWS)),
        Section("Notes", [Bullets(items)] if items else []),
        Section("Figures", [*pictures]),
        settings(batch.spec),
    ]
    return [section for section in sections if section.blocks]


def _largest(batch: Batch, place: int) -> str:
    is_dropped = batch.largest[place] > batch.table["max_residual"][place]
    return number(batch.largest[place].item(), 4) + ("*" if is_dropped else "")


def _verdict(batch: Batch, order: list[int]) -> Paragraph:
    worst = int(np.nanargmax(batch.largest))
    where = ", at a dropped outlier" if _largest(batch, worst).endswith("*") else ""
    text = f"The largest residual is {batch.largest[worst]:.4g}, in {name_of(batch, worst)}{where}."
    if batch.checks:
        failing = [_short(name_of(batch, k)) for k in order[:9] if not batch.table["passed"][k]]
        text += f" {int(batch.table['passed'].sum()):,} of {counted(len(order), 'group')} passed"
        text += f"; not {first_few(failing, 5)}.".replace("....", "...") if failing else "."
    return Paragraph(text, strong=True)


def _short(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else f"...{label[3 - LONGEST_LABEL :]}"
