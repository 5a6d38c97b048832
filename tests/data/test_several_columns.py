"""Several columns of y cost one pass over a file, and each gets what it would get alone."""

import openpyxl
import pytest

import polyfit_cli as pf
from polyfit_cli.data.files import column_names, from_file, read_ahead
from polyfit_cli.data.recipe import Wanted
from polyfit_cli.data.table import read, text
from polyfit_cli.data.table.options import ReadOptions

NAMES = ["ch1", "ch2", "ch3", "ch4"]


def table(count=300):
    rows = [["ab"[k % 2], k, k + 0.5, 2 * k + 0.5, 3 * k + 0.5, k * k + 0.5] for k in range(count)]
    return [["id", "x", *NAMES], *rows]


def as_text(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture(params=["by rows", "in bulk", "workbook"])
def save(request, write, tmp_path, monkeypatch):
    if request.param == "in bulk":
        monkeypatch.setattr(text, "HEAD", 1000)
        monkeypatch.setattr(text, "PIECE", 1500)

    def saved(rows):
        if request.param != "workbook":
            return ReadOptions(str(write(as_text(rows))))
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / "book.xlsx")
        return ReadOptions(str(tmp_path / "book.xlsx"))

    return saved


def facts(dataset):
    source, sample = dataset.source, dataset.sample
    points = sample.x.tolist(), sample.y.tolist(), source.numbers.tolist()
    return points, source.warnings, source.gap_labels, source.tables, source.sheet, source.sha256


@pytest.mark.parametrize("keys", [{}, {"by": ("id",)}, {"exclude": (9,)}, {"where": "ch4 > 9"}])
def test_each_column_keeps_its_own_gaps_and_faults(save, keys):
    rows = table()
    rows[100][2], rows[150][3], rows[200][4], rows[250][5] = "NA", "12a", 9.9e37, ""
    options, choices = save(rows), [Wanted("x", name, **keys) for name in NAMES]
    tables = read_ahead(options, choices)
    assert list(tables) == [0, 2, 3]
    for k, found in tables.items():
        assert facts(from_file(options, choices[k], found)) == facts(from_file(options, choices[k]))
    with pytest.raises(pf.PolyfitError, match=r"line 151.*12a"):
        from_file(options, choices[1])


def test_a_column_that_is_text_for_one_and_numbers_for_another(save):
    options = save(table())
    choices = [Wanted("x", name, where='ch2 != "4.5"') for name in NAMES]
    assert list(read_ahead(options, choices)) == [0, 2, 3]


def test_columns_that_may_mean_another_table_are_left(save):
    options = save([*table(), [], ["t", "u"], [1, 2], [3, 4], [5, 7]])
    assert read_ahead(options, [Wanted("x", name) for name in NAMES]) == {}


def test_a_pattern_costs_one_pass(write, monkeypatch):
    path, opened, open_source = write(as_text(table())), [], read.open_source
    monkeypatch.setattr(read, "open_source", lambda path: opened.append(path) or open_source(path))
    pf.run(data=path, x="x", y="ch*", order=2)
    assert len(opened) == 1


def test_names_come_from_the_head(write, monkeypatch):
    monkeypatch.setattr(text, "HEAD", 1000)
    path = write(as_text([*table(), list(range(9)), *table()[1:]]))
    assert column_names(ReadOptions(str(path))) == ["x", *NAMES]


def test_names_of_a_later_table(write, monkeypatch):
    monkeypatch.setattr(text, "HEAD", 1000)
    path = write(as_text([*table(), [], ["t", "u"], [1, 2], [3, 4], [5, 7]]))
    assert column_names(ReadOptions(str(path), table=2)) == ["t", "u"]
