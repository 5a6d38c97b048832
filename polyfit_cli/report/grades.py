"""A class's grades, as a table and as a summary."""

from collections.abc import Sequence

import numpy as np

from polyfit_cli.core.arrays import Table
from polyfit_cli.report.blocks import Block, Paragraph
from polyfit_cli.study.mine.grading import Grade
from polyfit_cli.wording import counted

SHOWN = 8  # faults in the summary


def table(grades: Sequence[Grade]) -> Table:
    return {
        "file": np.array([grade.file for grade in grades], dtype=object),
        "passed": np.array([grade.fault is None for grade in grades]),
        "fault": np.array([grade.fault or "" for grade in grades], dtype=object),
        "seconds": np.array([round(grade.seconds, 2) for grade in grades]),
    }


def summary(grades: Sequence[Grade]) -> list[Block]:
    faults = [
        fault if fault.startswith(file) else f"{file}: {fault}"
        for file, fault, _ in grades
        if fault
    ]
    headline = f"{len(grades) - len(faults):,} of {counted(len(grades), 'file')} passed."
    blocks: list[Block] = [Paragraph(headline, strong=True)]
    blocks += [Paragraph(f"- {fault}") for fault in faults[:SHOWN]]
    if len(faults) > SHOWN:
        blocks.append(Paragraph(f"grades.csv has {counted(len(faults) - SHOWN, 'more fault')}."))
    return blocks
