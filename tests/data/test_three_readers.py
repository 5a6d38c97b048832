"""Generated tables give the rows or the error that they were built to give, through each reader."""

import random
import re

import openpyxl
import pytest

import polyfit_cli as pf
from polyfit_cli.data.files import from_file
from polyfit_cli.data.recipe import Wanted
from polyfit_cli.data.table import text
from polyfit_cli.data.table.options import ReadOptions

REMARKS = ["ZERO DONE", "sensor was reset by hand", "# 3 4"]
TYPOS = ["1.2.3", "12a", "l.5", "abc", "inf", "--4"]
SEEDS = range(150)


def generated(seed):
    """The lines as cells, and the (line, x, y) of each row or else the line of the first fault."""
    pick = random.Random(seed)
    labelled, wide = pick.random() < 0.4, pick.random() < 0.4

    def row(label, x, y):
        return [*([label] if labelled else []), x, y, *([7.5] if wide else [])]

    header = [*(["id"] if labelled else []), "x", "y", *(["z"] if wide else [])]
    lines, rows, faults = [header], [], []
    count = pick.randint(40, 200)
    fault_at = pick.randrange(count - 1) if pick.random() < 0.25 else None
    for k in range(count):
        x, y = k + 0.25, round(pick.uniform(-1e3, 1e3), 6)
        if k == fault_at:
            typo = pick.choice(TYPOS)
            kinds = [row("Sx", typo, y), row("Sx", x, typo)]
            total = row("Mean", x, y) if labelled else row("", "Mean", y)
            lines.append(pick.choice([*kinds, total] if k else kinds))
            faults.append(len(lines))
        elif k and pick.random() < 0.12:
            gap = pick.choice(["NA", "#DIV/0!", 9.9e37])
            remark = [pick.choice(REMARKS[1:] if labelled else REMARKS)]
            lines.append(pick.choice([remark, [], header, row("Sx", x, gap)]))
        lines.append(row(f"S{k}", x, y))
        rows.append((len(lines), x, y))
    lines += pick.choice(
        [[], [[], ["End of the log"]], [row("Total", 1.5, 2.5)] if labelled else []]
    )
    return lines, faults[0] if faults else rows


def outcome(path):
    try:
        dataset = from_file(ReadOptions(str(path)), Wanted("x", "y"))
    except pf.PolyfitError as error:
        return int(re.search(r"line (\d+):", str(error))[1])
    return list(zip(dataset.source.numbers, dataset.sample.x[0], dataset.sample.y[0], strict=True))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_readers_agree_with_the_truth(write, tmp_path, monkeypatch, seed):
    lines, truth = generated(seed)
    delimiter = ",;\t "[seed % 4]
    path = write("".join(delimiter.join(map(str, cells)) + "\n" for cells in lines))
    assert outcome(path) == truth
    monkeypatch.setattr(text, "HEAD", 300)
    monkeypatch.setattr(text, "PIECE", 500)
    assert outcome(path) == truth
    book = openpyxl.Workbook()
    for cells in lines:
        book.active.append(cells)
    book.save(tmp_path / "book.xlsx")
    assert outcome(tmp_path / "book.xlsx") == truth


def test_most_of_the_tables_are_readable():
    assert 0.6 < sum(isinstance(generated(seed)[1], list) for seed in SEEDS) / len(SEEDS) < 0.9
