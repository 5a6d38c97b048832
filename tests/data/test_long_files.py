"""The bulk and workbook readers against the row reader."""

import hashlib
import io
from pathlib import Path

import openpyxl
import pytest

import polyfit_cli as pf
from polyfit_cli import digests
from polyfit_cli.data.files import from_file
from polyfit_cli.data.recipe import Wanted
from polyfit_cli.data.table import bulk, source
from polyfit_cli.data.table import text as table
from polyfit_cli.data.table.options import ReadOptions
from polyfit_cli.data.table.records import RecordsOnDemand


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


@pytest.fixture
def as_whole(monkeypatch):
    """Makes a short file long. Gives whether each try at reading one whole succeeded."""
    tries, read_whole = [], bulk.BulkReader.read_whole

    def noted(*args):
        tries.append(read_whole(*args))
        return tries[-1]

    def begin():
        for module, name, size in ((table, "HEAD", 2000), (table, "PIECE", 3000)):
            monkeypatch.setattr(module, name, size)
        monkeypatch.setattr(table, "WHOLE", 0)
        for name, size in (("COUNTED", 0), ("TOP", 1000)):
            monkeypatch.setattr(source, name, size)
        monkeypatch.setattr(digests, "AT_ONCE", 5000)
        monkeypatch.setattr(bulk.BulkReader, "read_whole", noted)
        return tries

    return begin


@pytest.mark.parametrize("at", [0, 1200, 1500])
@pytest.mark.parametrize(
    "odd",
    [
        *("", " ", ",,", "7,,9", "7,-,9", "7,8", "7,8,9,10", "7,8,9,", "7,8.5.1,9", "7,1e999,9"),
        *("7,-999,9", "7,9.9e37,9", "7, 8 ,9", "7,8,9\r7,8,9", "-----", "7,***,9", "7,e,9"),
        *("# 7,8,9", '"7",8,9', "7,NaN,9", "7,8,9\0", "\x1a", "End", "0,1,2", "7;8;9", "\n\n"),
    ],
)
def test_a_line_gets_the_same_in_a_file_that_is_read_whole(write, as_whole, odd, at):
    lines = [f"{k},{k / 7!r},{k}e-3" for k in range(1500)]
    lines.insert(at, odd)
    path = write(("0,1,2\n" + "\n".join(lines)).encode())
    wanted = [Wanted("column:1", "column:2"), Wanted("column:2", "column:3")]
    by_rows = [outcome(path, columns, missing=("-999",)) for columns in wanted]
    as_whole()
    assert [outcome(path, columns, missing=("-999",)) for columns in wanted] == by_rows


@pytest.mark.parametrize(
    ("head", "row", "tries"),
    [
        ("", "{k},{k}.25\n", [True]),
        ("\ufeffx,y\r\n", "{k}, -{k}.25E-3\r\n", [True]),
        ("Run 7\n\nx;y\n", "{k},5;{k},25\n", [True]),
        ("x y\n", "  {k}   {k}.25\n", [True]),
        ("x\ty\n", "{k}\t{k}.25\n", [True]),
        ("x|y\n", "{k}|{k}.25\n", [True]),
        ('"x\nin mm",y\n', "{k},{k}.25\n", [False]),
        ("x,y\r", "{k},{k}.25\r", []),
        ("x,y\n", "2024-01-01 00:00:00.{k:04},{k}.25\n", []),
        ("x,y,label\n", "{k},{k}.25,a\n", []),
    ],
)
def test_which_files_are_read_whole(write, as_whole, head, row, tries):
    path = write((head + "".join(row.format(k=k) for k in range(1500))).encode())
    by_rows, tried = outcome(path, Wanted()), as_whole()
    assert outcome(path, Wanted()) == by_rows
    assert (len(by_rows[0][2]), tried) == (1500, tries)


def test_an_unused_column_need_not_be_numbers_to_be_read_whole(write, as_whole):
    rows = [f"{'12:30' if k == 1200 else k},{k},{k}.25\n" for k in range(1500)]
    tried = as_whole()
    (x, y, _), *_ = outcome(write("".join(["at,x,y\n", *rows])), Wanted("x", "y"))
    assert (x, y, tried) == ([list(range(1500))], [[k + 0.25 for k in range(1500)]], [True])


@pytest.mark.parametrize("below", ["\n", "End of run\n"])
@pytest.mark.parametrize("counted", [0, source.COUNTED])
def test_a_last_piece_may_hold_no_row(write, monkeypatch, below, counted):
    monkeypatch.setattr(source, "COUNTED", counted)
    path = write("x,y\n" + "".join(f"{k:07},{2 * k:07}\n" for k in range(2**14)) + below)
    assert outcome(path, Wanted())[0][1] == [list(range(0, 2**15, 2))]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        (b"1,2\n3,4\n", range(1, 3)),
        (b"x,y\n1,2\n3e4,4", range(2, 4)),
        (b'x,y\n"1",2\n\n1|2\n', range(3, 5)),
        (b"1,2\n" * 9 + b"3,V\n", range(0)),
        (b"1,2\n" * 9 + b"#\n3,4\n", range(0)),
    ],
)
def test_the_last_lines_that_hold_only_numbers(monkeypatch, text, numbers):
    monkeypatch.setattr(source, "COUNTED", 0)
    monkeypatch.setattr(source, "TOP", 12)
    assert source.examined(io.BytesIO(text), None)[0].numbers == numbers


def test_records_on_demand_are_read_in_any_order_and_across_pieces():
    pieces = [(3, 2, "a\nb\n"), (5, 1, "c\n"), (6, 2, "d\ne\n")]
    records = RecordsOnDemand(lambda: iter(pieces), ",")
    assert [record[:2] for record in records(range(7, 8))] == [(7, ["e"])]
    assert [record.cells[0] for record in records(range(4, 7))] == ["b", "c", "d"]


def test_a_long_file_is_hashed_while_pandas_loads(write, monkeypatch):
    for module, name in ((source, "COUNTED"), (source, "TOP"), (digests, "AT_ONCE")):
        monkeypatch.setattr(module, name, 64)
    path = write("x,y\n" + "".join(f"{k},{k * k}\n" for k in range(500)))
    dataset = from_file(ReadOptions(str(path)), Wanted())
    assert dataset.source.sha256 == hashlib.sha256(Path(path).read_bytes()).hexdigest()
    assert dataset.sample.rows == 500


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_hash_that_was_begun_early_is_of_the_file_that_is_read(write, monkeypatch, is_changed):
    for module, name in ((source, "COUNTED"), (digests, "LONG"), (digests, "AT_ONCE")):
        monkeypatch.setattr(module, name, 64)
    monkeypatch.setattr(digests, "_begun", {})
    text = "x,y\n" + "".join(f"{k},{k * k}\n" for k in range(500))
    digests.begin(path := write(text))
    [early] = digests._begun.values()
    assert early.result(timeout=30) == hashlib.sha256(text.encode()).hexdigest()
    if is_changed:
        write(text + "500,1\n")
    dataset = from_file(ReadOptions(str(path)), Wanted())
    assert dataset.source.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert len(digests._begun) == is_changed


def test_an_interrupt_stops_the_hashing(monkeypatch):
    monkeypatch.setattr(source, "COUNTED", -1)

    class Endless(io.BytesIO):
        def read(self, size):
            return b"1,2\n"

    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        source.examined(Endless(), meanwhile=interrupt)


def test_more_rows_than_were_counted(write, monkeypatch):
    monkeypatch.setattr(source, "COUNTED", 100)
    monkeypatch.setattr(table, "HEAD", 300)
    monkeypatch.setattr(table, "PIECE", 500)
    path = write(("x,y\n" + "".join(f"{k},{k * k}\r" for k in range(500))).encode())
    dataset = from_file(ReadOptions(str(path)), Wanted())
    assert dataset.sample.y[0].tolist() == [k * k for k in range(500)]
