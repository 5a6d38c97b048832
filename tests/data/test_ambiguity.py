"""Files and requests that could be read in two ways."""

import io

import numpy as np
import pandas as pd
import pytest
from conftest import latest

import polyfit_cli as pf
from polyfit_cli.data.table import text as table


def test_a_point_that_may_mark_thousands(write):
    path = write("load;U\n0;1\n500;4\n1.000;7\n1.500;10\n")
    with pytest.raises(pf.PolyfitError, match=r"line 4.*decimal"):
        pf.run(data=path)
    assert pf.run(data=path, decimal=",").model.coefficients == pytest.approx([1, 0.006])
    rows = "x;y\n1.000;3\n2.000;5\n3.000;7\n"
    with pytest.raises(pf.PolyfitError, match="decimal=comma"):
        pf.run(data=write(rows))
    for plain in (rows.replace(";", ","), rows + "0.500;2\n", "x,y\n0,100\n1,101.125\n2,102.250\n"):
        assert pf.run(data=write(plain), order=1).warnings == []


@pytest.mark.parametrize("head", [table.HEAD, 100])
@pytest.mark.parametrize("numbered", [{0}, {70}, set(range(200))])
def test_a_label_that_starts_with_a_hash(write, monkeypatch, numbered, head):
    monkeypatch.setattr(table, "HEAD", head)
    rows = [f"{'#' if k in numbered else 'S'}{k};{k};{2 * k}" for k in range(200)]
    results = pf.run(data=write("\n".join(["id;x;y", *rows, "#B7;5;99"])), order=1)
    assert list(results.residuals.x) == list(range(200))
    assert "line 202" in results.warnings[0]


def test_a_row_of_numbers_can_be_commented_out(write):
    results = pf.run(data=write("x,y,z\n1,2,0\n#2,99,0\n3,6,0\n4,8,0\n"), order=1)
    assert (list(results.residuals.x), results.warnings) == ([1, 3, 4], [])


def test_a_comment_of_numbers_is_no_label(write):
    results = pf.run(data=write('# 1,2,3\nid,x,y\na,1,2\n"#2",2,4\n# 3,3,9\nb,4,8\n'), order=1)
    assert list(results.residuals.x) == [1, 2, 4]


def test_utf8_after_a_long_ascii_start(write):
    text = "x,y\n" + "1.25,1\n" * 50_000 + "2.25,\u22123\n"
    assert pf.run(data=write(text), order=1).model(2.25) == pytest.approx(-3)


def test_fit_takes_no_key_that_it_would_ignore():
    with pytest.raises(pf.PolyfitError, match="missing"):
        pf.fit([0, 1, 2], [0, -999, 2], missing=-999)
    assert pf.fit([0, 1, 2], [0, 1, 4], 2).coefficients == pytest.approx([0, 0, 1], abs=1e-14)


def test_times_with_a_zone(cli, write):
    rows = "".join(f"2024-03-0{day} 01:00+01:00,{day}\n" for day in range(1, 6))
    assert "2024-03-01T00:00:00Z" in cli("fit", write("t,y\n" + rows), "--no-plots").stdout
    zoned = cli("predict", latest(), "2024-03-02T14:00+02:00")
    assert (pd.read_csv(io.StringIO(zoned.stdout)).y[0], zoned.stderr) == (pytest.approx(2.5), "")
    assert "taken as UTC" in cli("predict", latest(), "2024-03-02 12:00").stderr


def test_a_formula_of_dates_takes_a_date(cli, write):
    cli("fit", write("t,y\n2024-03-01,1\n2024-03-03,3\n2024-03-09,9\n"), "--no-plots")
    formula = cli("export", latest(), "--to", "excel").stdout[1:]
    assert "DATE(2024,3,1)" in formula
    for first in (45352, 43890):  # 1 March 2024, in the date systems of 1900 and of 1904
        names = {"A1": first + 4, "DATE": lambda *_, day=first: day}
        assert eval(formula, names) == pytest.approx(5)


def test_one_column_of_values(cli, write):
    cli("fit", write("load,signal\n0,0\n10,20\n30,60\n"), "--no-plots")
    output = cli("predict", latest(), "--from", write("load\n10,5\n20,25\n")).stdout
    assert np.array(pd.read_csv(io.StringIO(output)).y) == pytest.approx([21, 40.5])
    assert "--inverse" in cli("predict", latest(), "--from", write("signal\n4\n")).stderr
