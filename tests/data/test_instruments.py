"""What instruments, loggers and other programs write. Unless a case says otherwise, y = 1 + 2x."""

import datetime

import openpyxl
import pytest
from conftest import flat

import polyfit_cli as pf


def rows(form, xs=range(1, 9)):
    return "".join(form.format(x=x, y=1 + 2 * x) + "\n" for x in xs)


EARLY, LATE = range(1, 5), range(5, 9)
OTHER = "REST\nt,E\n" + "".join(f"{k},0.{k}\n" for k in range(1, 13))
FILES = {
    "status": ("a,b\n" + rows("{x},{y}", EARLY) + "ZERO OK\n" + rows("{x},{y}", LATE), {}),
    "status between spaces": (
        "a b\n" + rows("{x} {y}", EARLY) + "ZERO OK\nBattery 3.7 V\n" + rows("{x} {y}", LATE),
        {},
    ),
    "header again": ("a,b\n" + rows("{x},{y}", LATE) + "a,b\n" + rows("{x},{y}", EARLY), {}),
    "pages": ("a b\n" + rows("{x} {y}", EARLY) + "\fPage 2\na b\n" + rows("{x} {y}", LATE), {}),
    "a stamp with two names": (
        "date time b\n" + rows("2024-05-1{x} 9:00 {y}", range(8)),
        {"x": "date"},
    ),
    "notes below": ("a,b\n" + rows("{x},{y}") + "\n3rd attempt,2x\n", {}),
    "second table": (OTHER + "\na,b,c\n" + rows("{x},{y},0"), {"x": "a", "y": "b"}),
    "first table": ("a,b\n" + rows("{x},{y}") + "\n" + OTHER, {"x": "a", "y": "b"}),
    "by number": (OTHER + "a,b\n" + rows("{x},{y}"), {"table": 2}),
    "one table in two": (
        "a,b\n" + rows("{x},{y}", EARLY) + "\n" + OTHER + "a,b\n" + rows("{x},{y}", LATE),
        {"y": "b"},
    ),
    "units": ("a,b\n" + rows("{x} mm,{y}.0\xb0C"), {"y": "b"}),
    "labels": (rows("a={x}.0;b={y}.0"), {}),
    "spaced labels": (rows("a: {x}.0 b: {y}.0"), {"x": "a", "y": "b"}),
    "nul": ("Probe\0\0\0\na;b\n" + rows("{x};{y}"), {}),
    "marks": ("\ufeffa,b\n" + rows("\ufeff{x},{y}"), {}),
    "stars": ("a b c d\n1 3 ********\n" + rows("{x} {y} 1 2", range(2, 9)), {"x": "a", "y": "b"}),
    "no comment": ("n\ta\tb\tComment\n" + rows("7\t{x}\t{y}"), {"x": "a", "y": "b"}),
    "settings in the header": ("a,b,From,\nV,V,0.5,\n" + rows("{x},{y},"), {"x": "a", "y": "b"}),
    "row names": ('"a","b"\n' + rows('"{y}",{x},{y}'), {}),
    "qualifiers": (
        "Log,Site,7A\nn,a,b\nRN,mV,Volts\n,,Avg\n" + rows("0,{x},{y}"),
        {"x": 2, "y": 3},
    ),
    "overload": ("a,b\n" + rows("{x},{y}") + "9,-9.9E+37\n10,9.91e37\n11,#NUM!\n", {}),
    "numbered columns": ("0,1\n" + rows("{x}.0,{y}.0"), {}),
    "numbered, with an index": (",0,1\n" + rows("0,{x}.0,{y}.0"), {"x": 2, "y": 3}),
    "a name that is a number": ("a,1,2\n" + rows("{x},0,{y}"), {"x": "a", "y": "name:2"}),
    "zero": ("a;b\n0.000;1,0\n" + rows("{x},0;{y},0", range(1, 8)), {}),
    "unpadded": ("a,b\n" + rows("2021-3-1{x} 7:3:7.5,{y}", range(8)), {}),
    "hours past a day": (
        "a,b\n" + "".join(f"{24 * k}:00:00,{1 + 2 * k}\n" for k in range(1, 9)),
        {},
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_files(write, name):
    text, keys = FILES[name]
    model = pf.run(data=write(text), order=1, **keys).model
    assert (model.rows, list(model.coefficients)) == (8, pytest.approx([1, 2]))
    assert name.startswith(("numbered", "a name")) or model._fitted.labels.y.split()[0] == "b"


def test_a_first_point_at_0_1_is_no_header(write):
    assert pf.run(data=write(rows("{x},{y}", range(8))), order=1).model.rows == 8


@pytest.mark.parametrize(
    ("text", "keys", "words"),
    [
        (OTHER + "a,b\n" + rows("{x},{y}"), {}, "2 tables.*`E`.*`b`.*table=1"),
        (OTHER + "f,b c\n" + rows("{x},{y}"), {}, "2 tables"),
        (OTHER, {"table": 2}, "only 1 table"),
        ("a,1,2\n" + rows("{x},0,{y}"), {"x": "a", "y": 2}, "name:2.*column:2"),
        ("a,b\n" + rows("{x},{y}", EARLY) + "5,1\0\0001\n" + rows("{x},{y}", LATE), {}, "line 6"),
        ("a,b\n" + rows("{x},{y}") + "\n1O,21\n", {}, "line 11"),
        (
            ("a,\u0422\u043e\u043a\n" + rows("{x},{y}")).encode("cp1251"),
            {"y": "\u0422\u043e\u043a"},
            "`encoding`",
        ),
    ],
)
def test_refusals(write, text, keys, words):
    with pytest.raises(pf.PolyfitError, match=words):
        pf.run(data=write(text), **keys)


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("form", "keys"),
    [
        ("%H:%M:%S", {}),
        ("%I:%M %p", {}),
        ("%H.%M", {"date_format": "%H.%M"}),
        ("%Y-%m-%d,%H:%M", {}),
        ("%H:%M,%Y-%m-%d", {}),
        ("%d.%m.%Y,%H:%M:%S", {"x": 2, "y": 3}),
    ],
)
def test_time_goes_on_past_midnight(write, form, keys, way):
    start = datetime.datetime(2024, 5, 21, 21)
    lines = [f"{start + datetime.timedelta(hours=k):{form}},{10 + k}\n" for k in range(60)]
    model = pf.run(data=write("".join(lines[::way])), order=1, **keys).model
    assert model.coefficients == pytest.approx([10, 24])
    if form == "%H:%M:%S":
        assert model("01:00:00") == pytest.approx(14)


def test_two_digit_years_are_one_run(write):
    text = "".join(f"15/03/{year % 100:02},{year}\n" for year in range(1959, 2011))
    model = pf.run(data=write(text), order=1).model
    assert model(["15/03/60", "15/03/05"]) == pytest.approx([1960, 2005], abs=0.01)
    assert model("1980-03-15") == pytest.approx(1980, abs=0.01)


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for k, cells in enumerate(sheets):
        sheet = book.create_sheet(f"S{k}")
        sheet.sheet_state = "visible" if k == len(sheets) - 1 else "hidden"
        for row in cells:
            sheet.append(row)
    book.save(path := path / "book.xlsx")
    return path


def test_workbooks(tmp_path):
    def line(*sheets, **keys):
        return pf.run(data=workbook(tmp_path, *sheets), order=1, **keys).model.coefficients

    mixed = [[f"{k},5", 1.126 + k] for k in range(5)]
    assert line(mixed, decimal=",") == pytest.approx([0.626, 1])
    hidden = [[k, 9 * k] for k in range(5)]
    assert line(hidden, mixed) == pytest.approx([0.626, 1])
    assert line(hidden, mixed, sheet="S0") == pytest.approx([0, 9], abs=1e-12)
    assert line([[datetime.timedelta(hours=8 * k), 10 + k] for k in range(1, 7)]) == pytest.approx(
        [10, 3]
    )
    with pytest.raises(pf.PolyfitError, match="no stored values"):
        line([["x", "y"], *([k, f"=2*A{k + 1}"] for k in range(1, 6))])


def test_the_summary_and_a_dry_run_say_what_was_read(cli, write):
    file = write(OTHER + "\na,b\n# warm\n" + rows("{x},{y}", EARLY) + "ZERO OK\n5,NA\n6,13\n")
    summary = flat(cli("fit", file, "--y", "b", "--no-plots").stdout)
    assert "1 other table; 1 row with a missing value (line 23); 1 line of text" in summary
    plan = cli("fit", file, "--y", "b", "--dry-run").stdout
    for part in ("Table 1: not used", "`E`", "Table 2: 5 rows", "line 18: x = 1, y = 3"):
        assert part in plan
