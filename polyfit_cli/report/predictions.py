"""Predictions as a table for a person, or as CSV for a program."""

import math
import sys

import numpy as np

from polyfit_cli.core.arrays import Table
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.report.blocks import Listing, number
from polyfit_cli.report.csv_text import csv_pieces
lazy from polyfit_cli.report.terminal import show

TABLE_ROWS = 1_000  # more than this is for a program, even on a terminal


def print_predictions(
    model: FittedCurve, table: Table, level: float, *, as_csv: bool, replicates: int
) -> None:
    if as_csv or len(table["x"]) > TABLE_ROWS:
        sys.stdout.buffer.writelines(csv_pieces(table))
        return
    given, answer, *_ = table
    rows = []
    for k, error in enumerate(table["std_error"].tolist()):
        # Enough digits to show the error's first three.
        ratio = abs(float(table[answer][k])) / error if 0 < error < math.inf else 1e7
        digits = {given: 12, "std_error": 3}
        usual = int(np.clip(math.log10(max(ratio, 1)) + 4, 4, 15))
        rows.append(
            [number(column.item(k), digits.get(name, usual)) for name, column in table.items()]
        )
    reading = f"the mean of {replicates:,} new readings" if replicates > 1 else "one new reading"
    if given == "y":
        caption = f"{level * 100:g}% interval for the x of {reading}"
    elif "pi_low" in table:
        caption = f"{level * 100:g}% intervals: ci for the curve, pi for {reading}"
    else:
        caption = f"y is the slope, with its {level * 100:g}% interval"
    if not model.noise.known:
        caption += "; sigma is estimated"
    show([Listing(list(table), rows, caption=caption)])
