"""A file is read right, or refused with its line and the cause."""

import datetime
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import flat, latest

import polyfit_cli as pf
from polyfit_cli.data.table import text as table

X, Y = [0.5, 1.25, 2.0, 3.5, 4.75], [-1234.5, -2.25, 30.125, 1234.5, 20000.75]


def rows(delimiter=",", number=str, x=X, y=Y):
    return "".join(f"{number(a)}{delimiter}{number(b)}\n" for a, b in zip(x, y, strict=True))


def comma(value):
    return str(value).replace(".", ",")


def read(file, **keys):
    results = pf.run(data=file, order=0, **keys)
    sample = results._study.dataset.sample
    return list(sample.x[0]), list(sample.y[0])


@pytest.fixture(params=["row by row", "in bulk"])
def either_path(request, monkeypatch):
    """Send all but the first lines of a file through pandas, as happens to a long one."""
    if request.param == "in bulk":
        monkeypatch.setattr(table, "HEAD", 2000)
        monkeypatch.setattr(table, "PIECE", 3000)


FORMS = {
    "semicolon": ("x;y\n", rows(";"), ""),
    "tab": ("x\ty\n", rows("\t"), ""),
    "pipe": ("x|y\n", rows("|"), ""),
    "spaces": ("  time [s]   rate [/s]\n", rows("   ", lambda v: f"{v:12}"), ""),
    "space after comma": ("x , y \n", rows(", "), ""),
    "decimal comma": ("x;y\n", rows(";", comma), ""),
    "decimal comma, spaces": ("x y\n", rows(" ", comma), ""),
    "decimal comma, quoted": ("x,y\n", rows(",", lambda v: f'"{comma(v)}"'), ""),
    "quoted": ('"x","y"\n', rows(",", lambda v: f'"{v}"'), ""),
    "thousands comma": ("x,y\n", rows(",", lambda v: f'"{v:,}"'), ""),
    "thousands space": ("x;y\n", rows(";", lambda v: comma(f"{v:,}".replace(",", " "))), ""),
    "thousands no-break": (
        "x\ty\n",
        rows("\t", lambda v: comma(f"{v:,}".replace(",", "\u202f"))),
        "",
    ),
    "thousands point": ("x;y\n", rows(";", lambda v: comma(f"{v:_}").replace("_", ".")), ""),
    "unicode minus": ("x,y\n", rows().replace("-", "−"), ""),
    "fortran": ("x y\n", rows(" ", lambda v: f"{v:.8E}".replace("E", "D")), ""),
    "crlf": ("x,y\r\n", rows().replace("\n", "\r\n"), ""),
    "cr": ("x,y\r", rows().replace("\n", "\r"), ""),
    "title": ('Run 7 of 12, 5" probe\nOperator,none\nPoints,5\n\nx,y\n', rows(), ""),
    "padded title": ("Calibration,\n,\nx,y\n", rows(), ",\n,\n"),
    "comments": ("# one, two\nx,y\n# 1,2\n", rows() + "# 9,9\n", ""),
    "trailing comment": ("# x y\n", rows(" ").replace("\n", " # ok\n", 1), ""),
    "units": ("x,y\n[mm],1/s\n", rows(), ""),
    "ruled": ("x   y\n--- ---\n", rows(" "), "=======\n"),
    "empty rows": ("\nx,y\n\n", rows().replace("\n", "\n\n  \n"), ""),
    "footer": ("x,y\n", rows(), "\nEnd of data\nExported,2024-01-01\n5 rows in all\n"),
    "totals": ("x,y\n", rows(), "Total,123\n"),
    "labelled totals": (
        "id,x,y\n",
        "".join(f"a,{row}\n" for row in rows().split()),
        "Mean,2.4,4005\n",
    ),
    "trailing delimiter": ("x,y\n", rows().replace("\n", ",\n"), ""),
    "no header": ("", rows(), ""),
    "swapped": ("Y,X\n", rows(x=Y, y=X), ""),
    "notes": ("x,y,note\n", rows().replace("\n", ",\n").replace(",\n", ',"a,\nb"\n', 1), ""),
    "ditto marks": ("x,y,note\n", rows().replace("\n", ',"\n'), ""),
    "header with a break": ('"time\n(s)",level\n', rows(), ""),
    "excel hint": ("sep=;\nx;y\n", rows(";"), ""),
    "index": (",x,y\n", "".join(f"{k},{row}\n" for k, row in enumerate(rows().split())), ""),
}


@pytest.mark.parametrize("times", [1, 120])
@pytest.mark.parametrize("form", FORMS)
def test_forms(write, either_path, form, times):
    head, body, foot = FORMS[form]
    assert read(write(head + body * times + foot)) == (X * times, Y * times)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "温度"),
        ("utf-8", "−µ"),
        ("utf-8-sig", "温度"),
        ("utf-16", "温度"),
        ("gbk", "温度"),
        ("cp1252", "T (°C)"),
        ("cp1252", "Größe"),
    ],
)
def test_encodings(write, encoding, name):
    assert read(write(f"{name},b\n" + rows(), encoding=encoding), x=name) == (X, Y)


def test_long_files_keep_every_digit_and_line(write):
    x, y = np.random.default_rng(0).normal(size=(2, 40_000)).tolist()
    lines = rows(x=x, y=y).splitlines()
    lines[30_000:30_000] = ["", "1,NA", "# remark", "2,"]
    results = pf.run(data=write("温度,y\n" + "\n".join(lines), encoding="utf-16"), order=0)
    assert (list(results._study.dataset.sample.x[0]), list(results._study.dataset.sample.y[0])) == (
        x,
        y,
    )
    assert "2 rows with a missing value: lines 30003, 30005" in results.warnings[0]
    assert results._study.dataset.source.numbers[-1] == 40_005


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Only notes here"])
    for name, scale in (("Run A", 1), ("Run B", 2)):
        sheet = book.create_sheet(name)
        for row in (
            ["Title"],
            [],
            ["x", "y"],
            *([a, scale * b] for a, b in zip(X, Y, strict=True)),
            [9, "#N/A"],
        ):
            sheet.append(row)
    book.save(file := tmp_path / "book.xlsx")
    assert read(file) == (X, Y)
    assert read(file, sheet="run b") == read(file, sheet=3) == (X, [2 * b for b in Y])
    assert "line 9" in pf.run(data=file).warnings[0]
    with pytest.raises(pf.PolyfitError, match="Run A"):
        read(file, sheet="C")


def test_stdin_is_saved_and_can_be_rerun(cli):
    cli("fit", "-", "--no-plots", stdin="x,y\n" + rows())
    first = latest().resolve()
    cli("run", first / "spec.yaml", "--no-plots")
    assert latest("metrics.csv").read_bytes() == (first / "metrics.csv").read_bytes()


@pytest.mark.parametrize("where", [0, 2, 400, 600])
@pytest.mark.parametrize(
    "row",
    [
        "1,",
        ",1",
        "1,NA",
        "NaN,1",
        "#N/A,1",
        "#DIV/0!,1",
        "1,#VALUE!",
        "1,?",
        "***,***",
        "1,-999.0",
        "gone,1",
    ],
)
def test_missing_values_are_counted(write, either_path, row, where):
    lines = (rows() * 120).splitlines()
    lines.insert(where, row)
    results = pf.run(data=write("x,y\n" + "\n".join(lines)), order=0, missing=[-999, "gone"])
    assert results.model.rows == 600
    assert results.warnings[0] == f"Skipped 1 row with a missing value: line {where + 2}."


@pytest.mark.parametrize("where", [0, 2, 400, 600])
@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("1,1.2.3", ["column 2", "`1.2.3`"]),
        ("12a,1", ["column 1", "`12a`"]),
        ("12a,13b", ["`12a`"]),
        ("abc,1", ["`abc`"]),
        ("1,True", ["`True`"]),
        ("1,inf", ["`inf`"]),
        ("1,1e999", ["`1e999`"]),
        ("1,1_0", ["`1_0`"]),
        ("l.5,O.2", ["`l.5`"]),
        ("1,2,3", ["3 fields", "`3`"]),
        ("1;2", ["`1;2`"]),
    ],
)
def test_bad_rows_are_refused(write, either_path, row, words, where):
    lines = (rows() * 120).splitlines()
    lines.insert(where, row)
    with pytest.raises(pf.PolyfitError) as error:
        read(write("x,y\n" + "\n".join(lines)))
    assert all(word in str(error.value) for word in [f"line {where + 2}:", *words]), error.value


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        ("a,b,c\n1,2,3\n4,5,6\n", [], ["`a`", "`b`", "`c`", "--x"]),
        ("a,b\n1,2,3\n4,5,6\n", ["--x", "a", "--y", 2], ["2 names", "3 fields"]),
        ("a,b,c\n1,2\n4,5\n", ["--x", "a"], ["3 names", "2 fields"]),
        ("a,a,b\n1,2,3\n4,5,6\n", ["--x", "a", "--y", "b"], ["twice"]),
        ("a,b\n1,2\n4,5\n", ["--x", "c"], ["`c`", "`a`"]),
        ("x;y\n1;1,234\n2;2,345\n", [], ["`decimal", "1,234"]),
        ('x,y\n1,"1,234"\n2,"2,345"\n', [], ["`decimal"]),
        ("x;y\n1;1,5\n2;1.234\n3;2,5\n", [], ["line 3", "`decimal"]),
        ("x y z\n1 2 3\n4 6\n7 8 9\n", [], ["line 3", "2 fields"]),
        ("x,y\n1,2 V\n2,3 V\n3,4000 mV\n", [], ["line 4", "`4000 mV`"]),
        ("x y\n1 2 V\n2 3 V\n3 4000 mV\n", [], ["line 4", "mV"]),
        ("id,x,y\na,1,2\nb,ERR,ERR\nc,3,4\nd,5,6\n", [], ["line 3", "`ERR`"]),
        ("id,x,y\na,1,2\nb;2;3\nc,3,4\nd,5,6\n", [], ["line 3"]),
        ("x,y\n4,2\n9,3\none,two\n1,4\n5,6\n", [], ["line 4", "`one`"]),
        ("x,y\n1,2\n2,3\none,two\n4,4\n5,6\n", [], ["line 4", "`one`"]),
        ("t,v\n1,3,5\n2,5,1\n3,7,2\n", ["--x", "t", "--y", "v"], ["2 names"]),
        ("x,y,s\n1,2,1\n2,3,0\n", ["--y-err", "s"], ["line 3", "above 0"]),
        ("t,y\n01/02/2024,1\n01/03/2024,2\n", [], ["date_format", "line 2"]),
        ("t,y\n2024-02-01,1\n2024-02-30,2\n", [], ["line 3", "2024-02-30"]),
        ("x,y\n", [], ["no rows"]),
        ("", [], ["no rows"]),
        ("PK\x03\x04 broken", [], ["workbook"]),
    ],
)
def test_refusals(cli, write, text, flags, words):
    file = write(text)
    error = cli("fit", file, *flags, status=2).stderr
    assert all(word in error for word in words), error
    assert not Path("results").exists()
    assert file.read_text() == text


def test_a_smaller_table_above_is_reported(write):
    results = pf.run(data=write("a,b,c\n1,2,3\n4,5,6\n\nx,y\n" + rows()), order=0)
    assert "Passed over 1 other table" in flat(str(results.summary()))


def test_dates_are_x_in_either_column(write):
    assert read(write("level,day\n5,2024-02-28\n7,2024-03-01\n")) == ([0, 2], [5, 7])


def test_options_settle_what_is_ambiguous(write):
    file = write("x;y\n1;1,234\n2;2,345\n")
    assert read(file, decimal=",")[1] == [1.234, 2.345]
    assert read(file, decimal=".")[1] == [1234, 2345]
    assert read(write("a,b\n1,2,3\n4,5,6\n"), x=1, y=3) == ([1, 4], [3, 6])
    assert read(write(" Load ,B,c\n1,2,3\n4,5,6\n"), x="load", y="b") == ([1, 4], [2, 5])
    assert read(write("t,y\n01/02/2024,1\n01/03/2024,2\n"), date_format="%d/%m/%Y")[0] == [0, 29]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M",
        "%Y-%m-%dT%H:%M:%S+02:00",
        "%d.%m.%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d %b %Y %H:%M",
    ],
)
@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_dates_are_days_since_the_first(cli, write, either_path, form, delimiter):
    days = np.arange(400) / 4
    times = [(datetime.datetime(2024, 1, 1) + datetime.timedelta(d)).strftime(form) for d in days]
    output = cli(
        "fit", write(f"when{delimiter}y\n" + rows(delimiter, x=times, y=1 + 2 * days)), "--no-plots"
    ).stdout
    assert "days since 202" in flat(output)
    assert json.loads(latest("model.json").read_text())["coefficients"] == pytest.approx([1, 2])
    assert float(
        cli("predict", latest(), times[6]).stdout.splitlines()[1].split(",")[1]
    ) == pytest.approx(4)


@pytest.mark.parametrize("name", ["time [s]", "rate [/s]", "cost_$_per_$", "=1+1", "a*/b", "温度"])
def test_names_stay_text(cli, write, name):
    result = cli("fit", write(f"x,{name}\n" + rows()), "--order", 1, "figure_format=svg")
    assert f"y is {name}," in flat(result.stdout)
    assert f"<!-- {name} -->" in latest("fit.svg").read_text(encoding="utf-8")
    assert not any(name in file.read_text() for file in latest().glob("*.csv"))
    assert len(pd.read_csv(latest("residuals.csv"))) == 5


def test_control_characters_are_spelled_out(cli, write):
    assert "\\x1b[2J" in cli("fit", write("x,a\x1b[2Jb\n" + rows()), "--no-plots").stdout
