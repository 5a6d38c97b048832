"""Outside data sets against their published answers."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from conftest import latest

import polyfit_cli as pf


@pytest.mark.parametrize("name", ["Norris", "Pontius", "Filip", "Wampler1", "Wampler4", "NoInt1"])
def test_nist(cli, reference, name):
    file = reference / "nist" / f"{name}.dat"
    text = file.read_text()
    powers, values, errors = np.array(
        re.findall(r"^ +B(\d+) +(\S+) +(\S+)", text, re.MULTILINE), float
    ).T
    flags = ["--through-origin"] * (name == "NoInt1")
    cli("fit", file, "--x", 2, "--y", 1, "--order", int(powers[-1]), "--no-plots", *flags)
    table, metrics = pd.read_csv(latest("coefficients.csv")), pd.read_csv(latest("metrics.csv"))
    assert list(table.power) == list(powers)
    assert list(table.coefficient) == pytest.approx(values, rel=1e-13, abs=0)
    assert list(table.std_error) == pytest.approx(errors, rel=1e-12, abs=1e-20)
    certified = [
        float(re.search(rf"{label} +([-\d.E+]+)", text)[1])
        for label in ("Standard Deviation", "R-Squared")
    ]
    assert [metrics.residual_sd[0], metrics.r2[0]] == pytest.approx(certified, rel=1e-12, abs=1e-20)


@pytest.mark.parametrize(
    ("name", "x", "y", "rows", "rmse"),
    [
        ("loadcell.dat", "X", "Y", 33, 3.58886e-5),
        ("gistemp.csv", "Year", "J-D", 143, 0.117392),
        ("spectrometer.txt", 1, 2, 2048, 117.108),
        ("thermobalance.txt", 1, 3, 270, 9.5332),
        ("chromatogram.csv", 1, 2, 1944, 102.336),
        ("vacuum.xlsx", "val", "psi", 23, 0.583394),
        ("co2-monthly.csv", 2, 3, 820, 2.23958),
    ],
)
def test_files_as_saved(reference, name, x, y, rows, rmse):
    results = pf.run(data=reference / "as-saved" / name, x=x, y=y, order=2)
    assert (results.model.rows, results.metrics.train_rmse[0]) == (
        rows,
        pytest.approx(rmse, rel=5e-6),
    )


def test_files_that_must_be_refused(cli, reference):
    error = cli("fit", reference / "as-saved/calorimeter.csv", "--x", 1, "--y", 2, status=2).stderr
    assert all(part in error for part in ("line 2", "column 2", "50.026.184", "decimal mark"))
    error = cli(
        "fit", reference / "as-saved/co2-monthly.csv", "--x", 2, "--y", "Average", status=2
    ).stderr
    assert "6 names and the rows have 7 fields" in error


def test_bishop_gets_order_3(reference):
    assert pf.run(data=reference / "textbook/bishop.csv").model.order == 3


def test_weighted_quadratic(reference):
    results = pf.run(data=reference / "textbook/weighted-quadratic.csv", y_err="sigma", order=2)
    assert results.model.coefficients == pytest.approx([1.02318, 0.956201, 0.876796], rel=5e-6)
    assert results.model.std_errors**2 == pytest.approx([0.0125612, 0.142339, 0.0560243], rel=5e-6)
    assert results.metrics.chi2[0] == pytest.approx(23.0987, rel=5e-6)


def test_din_32645(cli, reference):
    cli("fit", reference / "textbook/calibration-line.csv", "--order", 1, "--no-plots")
    row = pd.read_csv(
        io.StringIO(cli("predict", latest(), 3500, "--inverse", "--level", 0.99).stdout)
    ).iloc[0]
    # 3.355387 is t(0.995, 8).
    assert [row.x, 3.355387 * row.std_error] == pytest.approx([0.10548, 0.07434], abs=5e-6)


def test_thermocouple(reference):
    results = pf.run(data=reference / "textbook/thermocouple-t.csv", order=14)
    assert results.metrics.train_rmse[0] == pytest.approx(0.000278, abs=5e-7)
    x = np.linspace(-270, 0, 500)
    assert list(results.model.inverse(results.model(x)).x) == pytest.approx(x, abs=1e-9)


def test_arsenic(reference):
    row = pf.fit(order=1, data=reference / "calibration/arsenic.csv").inverse(3, 0.9).iloc[0]
    assert list(row[["x", "low", "high", "std_error"]]) == pytest.approx(
        [2.9314, 2.6035, 3.2587, 0.1929], abs=5e-5
    )


def test_pontius(reference):
    keys = {"data": reference / "nist/Pontius.dat", "x": 2, "y": 1}
    results = pf.run(**keys)
    assert (results.model.order, results.model.noise, results.warnings) == (2, "constant", [])
    assert list(results.metrics.lack_of_fit_f[1:3]) == pytest.approx([214.75, 0.81072], rel=3e-5)
    assert "`order=2`" in pf.run(**keys, order=1).warnings[0]


def test_auto_has_no_structure_at_order_2(reference):
    warnings = pf.run(
        data=reference / "textbook/auto.csv", x="horsepower", y="mpg", order=2
    ).warnings
    assert "structure" not in " ".join(warnings)
