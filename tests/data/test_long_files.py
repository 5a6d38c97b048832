"""The bulk and workbook readers against the row reader."""

import hashlib
import io
from pathlib import Path

import openpyxl
import pytest

import polyfit_cli as pf
from polyfit_cli.data.files import from_file
from polyfit_cli.data.recipe import Wanted
from polyfit_cli.data.table import read, source
from polyfit_cli.data.table import text as table
from polyfit_cli.data.table.options import ReadOptions


@pytest.mark.parametrize(
    "row", ['{x},"{y:,.2f}",a', "{x},{y:.2f},run#{x}", "{x},{y:.2f},run #1", "{x},\u2212{y:.2f},a"]
)
def test_a_long_file_reads_as_a_short_one(write, monkeypatch, row):
    lines = ["x,y,label", *(row.format(x=k, y=1234.56 * k + k % 7) for k in range(1, 3000))]
    lines[1500:1500] = ["# 7,8,a", "9,NA,a", ""]
    path = write("\n".join(lines) + "\n")
    by_rows = pf.run(data=path, order=1)
    monkeypatch.setattr(table, "HEAD", 2000)
    in_bulk = pf.run(data=path, order=1)
    assert in_bulk.residuals.equals(by_rows.residuals)
    assert (len(in_bulk.residuals), in_bulk.warnings) == (2999, by_rows.warnings)


@pytest.mark.parametrize(
    ("odd", "fault"),
    [(["7", " 3.5"], None), ([7, "12a"], "12a"), ([7, True], "True"), (["Total", 5], "total")],
)
def test_odd_rows_inside_a_long_workbook(tmp_path, odd, fault):
    book, rows = openpyxl.Workbook(), [[k, k / 2] for k in range(400)]
    for row in [["x", "y"], *rows[:200], [1, None], ["# note", 3], odd, *rows[200:], ["Mean", 3]]:
        book.active.append(row)
    book.save(path := tmp_path / "long.xlsx")
    if fault:
        with pytest.raises(pf.PolyfitError, match=f"line 204.*{fault}"):
            pf.run(data=path)
    else:
        results = pf.run(data=path, order=1)
        assert list(results.residuals.line) == [*range(2, 202), *range(204, 405)]
        assert results.model.coefficients == pytest.approx([0, 0.5], abs=1e-12)


def outcome(path, wanted, **options):
    try:
        dataset = from_file(ReadOptions(str(path), **options), wanted)
    except pf.PolyfitError as error:
        return str(error)
    found, sample = dataset.source, dataset.sample
    groups = {name: labels.tolist() for name, labels in found.groups.items()}
    points = sample.x.tolist(), sample.y.tolist(), found.numbers.tolist()
    return points, groups, found.gap_labels, found.warnings, found.passed_over


@pytest.mark.parametrize(
    ("header", "row", "odd", "wanted", "missing"),
    [
        (",0,1", "{k},{k}.5,2.5", ",0,1", Wanted("column:2", "column:3"), ()),
        ("id,400,500", "a,{k}.5,2.5", "id,400,500", Wanted("name:400", "name:500"), ()),
        ("x,y", "13/01/{year} ,{k}", "", Wanted(), ()),
        ("x,y", "{year}-01-01T00:00,{k}", "1900-01-01T00:00,7", Wanted(), ("1900-01-01T00:00",)),
        ("x,y,unit", "{k},2.5,V", "7,2500,mV", Wanted(by=("unit",)), ()),
        ("id,x,y", "u{year},{k},2.5", "gone,7,NaN", Wanted(by=("id",)), ()),
        ("x,y,id", "{k},2.5, NA ", "7,8", Wanted(by=("id",)), ()),
        ("x,y,a,b,c", "{k},2.5,1,\xe9,3", "7,8,1,2,3,4", Wanted("x", "y"), ()),
        ("x,y,a,b,c", "{k},2.5,1,\xe9,3", "7,8,1,2", Wanted("x", "y"), ()),
    ],
)
def test_a_line_gets_the_same_in_bulk(write, monkeypatch, header, row, odd, wanted, missing):
    lines = [header, *(row.format(k=k, year=2000 + k % 50) for k in range(1500))]
    lines.insert(1200, odd)
    path = write("\n".join(lines) + "\n")
    by_rows = outcome(path, wanted, missing=missing)
    monkeypatch.setattr(table, "HEAD", 2000)
    monkeypatch.setattr(table, "PIECE", 3000)
    assert outcome(path, wanted, missing=missing) == by_rows


def test_a_long_file_is_hashed_while_pandas_loads(write, monkeypatch):
    monkeypatch.setattr(read, "COUNTED", 100)
    monkeypatch.setattr(source, "HASHED", 64)
    path = write("x,y\n" + "".join(f"{k},{k * k}\n" for k in range(500)))
    dataset = from_file(ReadOptions(str(path)), Wanted())
    assert dataset.source.sha256 == hashlib.sha256(Path(path).read_bytes()).hexdigest()
    assert dataset.sample.rows == 500


def test_an_interrupt_stops_the_hashing():
    class Endless(io.BytesIO):
        def read(self, size):
            return b"1,2\n"

    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        source.sha256(Endless(), meanwhile=interrupt)


def test_more_rows_than_were_counted(write, monkeypatch):
    monkeypatch.setattr(source, "COUNTED", 100)
    monkeypatch.setattr(table, "HEAD", 300)
    monkeypatch.setattr(table, "PIECE", 500)
    path = write(("x,y\n" + "".join(f"{k},{k * k}\r" for k in range(500))).encode())
    dataset = from_file(ReadOptions(str(path)), Wanted())
    assert dataset.sample.y[0].tolist() == [k * k for k in range(500)]
