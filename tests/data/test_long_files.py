"""The bulk and workbook readers against the row reader."""

import openpyxl
import pytest

import polyfit_cli as pf
from polyfit_cli.data.table import text as table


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
