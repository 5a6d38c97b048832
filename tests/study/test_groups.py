import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import flat, latest, record

import polyfit_cli as pf
from polyfit_cli import limits

LABELS = ["007", "A,1", '5" probe', "=1+1", "NA", "7"]


@pytest.fixture
def units(write):
    """Groups of uneven size, shuffled, with x in years."""
    rng, parts = np.random.default_rng(3), []
    for k, label in enumerate(LABELS):
        x = rng.uniform(1990, 2020, [12, 30, 12, 17, 30, 12][k])
        y = k + (x - 2000) * 0.3 + (x - 2000) ** 2 * 0.01 + rng.normal(0, 0.05, len(x))
        day = (np.datetime64("2024-01-01") + ((x - 1990) * 9).astype("timedelta64[D]")).astype(str)
        parts.append(pd.DataFrame({"unit": label, "t": x, "v": y, "day": day}))
    frame = pd.concat(parts).sample(frac=1, random_state=1).reset_index(drop=True)
    write(frame.to_csv(index=False))
    return frame


def fits():
    return pd.read_csv(
        latest("fits.csv"), dtype={"unit": str}, keep_default_na=False, na_values=[""]
    )


@pytest.mark.parametrize(
    "words",
    [
        ["--x", "t", "--order", 3],
        ["--x", "t"],
        ["--x", "t", "--order", 2, "--weights", "1/x"],
        ["--x", "ln(t - 1980)", "--order", 2, "--where", "t > 1991"],
        ["--x", "day", "--order", 1],
    ],
)
def test_each_group_gets_what_it_would_get_alone(cli, units, words):
    cli("fit", "data.csv", "--y", "v", "--by", "unit", *words, "--no-plots")
    table, folder = fits(), latest().resolve()
    assert [label.lstrip("'") for label in table.unit] == list(units.unit.unique())
    assert "'=1+1" in list(table.unit)
    stored = pf.load(folder)
    words, where = (words[:-2], f" and {words[-1]}") if "--where" in words else (words, "")
    for label, (_, row) in zip(units.unit.unique(), table.iterrows(), strict=True):
        alone = "--where", f"unit == '{label}'{where}"
        cli("fit", "data.csv", "--y", "v", *words, *alone, "--no-plots")
        model = json.loads(latest("model.json").read_bytes())
        for prefix, key in (("c", "coefficients"), ("se", "std_errors")):
            found = [row[f"{prefix}{j}"] for j in range(model["order"] + 1)]
            assert found == pytest.approx(model[key], rel=1e-9)
        for key in ("rows", "order", "residual_sd", "max_residual", "r2"):
            assert row[key] == pytest.approx(model[key], rel=1e-9)
        at = "2024-05-01" if "day" in words else 2005
        own, shared = (m.predict([at]) for m in (pf.load(latest()), stored[label]))
        pd.testing.assert_frame_equal(own, shared, rtol=1e-9)


def test_checks_and_a_group_that_cannot_be_fitted(cli, write):
    rows = [
        f"{unit},{x},{2 * x + bend * (x == 2)}"
        for unit, bend in (("a", 0), ("b", 1))
        for x in range(5)
    ]
    write("\n".join(["unit,x,y", *rows, "c,1,1"]))
    fit = "fit", "data.csv", "--by", "unit", "--order", 1
    assert "could not be fitted" in cli(*fit, "--no-plots").stderr
    summary = flat(cli(*fit, "--max-residual", 0.5, status=1).stdout)
    assert "largest residual is 0.8, in b. 1 of 3 groups passed; not c, b" in summary
    table = fits()
    assert list(table.status) == ["optimal", "optimal", "failed"]
    assert list(table.passed) == [True, False, False]
    assert {file.name for file in latest().glob("*.png")} == {"curves.png", "spread.png"}
    assert record()["checks"] == [{"condition": "max_residual <= 0.5", "value": 2, "passed": False}]
    cli("run", latest("spec.yaml"), "--no-plots", "max_residual=1", "where=unit != 'c'")
    cli(*fit, "--where", "unit != 'c'", "--expect", "c0 < 0.1", "--no-plots", status=1)
    assert list(fits().passed) == [True, False]
    cli("report", latest())


@pytest.mark.parametrize("labels", [["A9", "007", "008"], ["typ", "max", "min"], ["#1", "#2", "b"]])
def test_no_group_is_lost(write, labels):
    rows = [f"{label},{x},{x}" for label in labels for x in range(5)] + ["dead,1,NA"]
    file = write("\n".join(["unit,t,v", *rows]))
    for data in (file, pd.read_csv(file, dtype={"unit": str})):
        with pytest.warns(UserWarning, match="missing value"):
            table = pf.fit("t", "v", 1, data=data, by="unit").table
        assert (list(table.unit), list(table.rows)) == ([*labels, "dead"], [5, 5, 5, 0])
        assert list(table.passed) == [True, True, True, False]


def test_several_files_and_several_columns(cli, write):
    for name, slope in (("a.csv", 1), ("b.csv", 3)):
        write("t,ch1,ch2\n" + "".join(f"{t},{slope * t},{2 * slope * t}\n" for t in range(4)), name)
    write("nothing here", "c.csv")
    cli("fit", "a.csv", "b.csv", "c.csv", "--x", "t", "--y", "ch*", "--order", 1, "--no-plots")
    table = fits()
    assert list(table.file + table.y)[:3] == ["a.csvch1", "a.csvch2", "b.csvch1"]
    assert list(table.c1[:4]) == pytest.approx([1, 2, 3, 6])
    assert list(table.status[4:]) == ["failed"] * 2
    before = latest("fits.csv").read_bytes()
    cli("run", latest("spec.yaml"), "--no-plots")
    assert latest("fits.csv").read_bytes() == before
    assert pf.load(latest())["b.csv", "ch2"](1) == pytest.approx(6)


def test_predict_and_export_take_a_group(cli, write):
    write(
        "unit,x,y\n"
        + "".join(f"{u},{x},{k * x}\n" for u, k in (("007", 1), ("B", 5)) for x in range(4))
    )
    assert "--by 1" not in cli("fit", "data.csv", "--by", "unit", "--order", 1, "--no-plots").stdout
    assert "--group" in cli("predict", latest(), 2, status=2).stderr
    line = cli("predict", latest(), 2, "--group", "B").stdout.splitlines()[1]
    assert float(line.split(",")[1]) == pytest.approx(10)
    Path("out.csv").write_text(
        cli("predict", latest(), "--from", write("x,unit\n1,B\n2,007\n3,B\n", "q.csv")).stdout
    )
    found = pd.read_csv("out.csv", dtype={"unit": str})
    assert (list(found.unit), list(found.y)) == (["B", "007", "B"], pytest.approx([5, 2, 15]))
    code = {}
    exec(cli("export", latest(), "--to", "python", "--group", "007").stdout, code)
    assert code["polyfit_eval"](2.0) == pytest.approx(2)
    assert "--by 1" in flat(cli("fit", "data.csv", "--no-plots").stdout)


def test_from_python(units):
    models = pf.fit("t", "v", 2, data=units, by="unit")
    assert sorted(models) == sorted(models.table.unit) == sorted(LABELS)
    own = units[units.unit == "007"]
    assert models["007"](2005) == pytest.approx(np.polyval(np.polyfit(own.t - 2005, own.v, 2), 0))
    assert len(models["007"].residuals) == len(own)
    pd.testing.assert_frame_equal(pf.fit(units.t, units.v, 2, by=units.unit).table, models.table)
    x = np.arange(5.0)
    curves = pf.fit(x, np.outer(x, [1, 2, 3]), 1)
    assert list(curves.table.c1) == pytest.approx([1, 2, 3])
    assert curves[2](1) == pytest.approx(3)


def test_the_limit_and_what_cannot_go_with_groups(cli, units, monkeypatch):
    fit = "fit", "data.csv", "--x", "t", "--y", "v", "--by"
    assert "no column `serial`" in flat(cli(*fit, "serial", status=2).stderr)
    assert "cannot go with groups" in flat(cli(*fit, "unit", "holdout=0.2", status=2).stderr)
    monkeypatch.setattr(limits, "GROUPS", 5)
    assert "above the limit of 5" in flat(cli(*fit, "unit", status=2).stderr)
