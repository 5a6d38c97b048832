"""A file's report, as it is handed to whoever will use the curve."""

import hashlib
import re
from datetime import date

import numpy as np
import pytest
from conftest import flat, latest
from matplotlib.collections import LineCollection

import polyfit_cli as pf

# Pairs 0.1 either side of the line y = 0.1 + 2x, so that the first reading is 0.
PAIRS = "load,signal\n" + "".join(
    f"{x},{2 * x + side:.1f}\n" for x in range(5) for side in (0, 0.2)
)
T_8 = 2.306004  # Student's t, two-sided at 95%, for 8 degrees of freedom


def section(title):
    report = latest("report.md").read_text(encoding="utf-8")
    return report.partition(f"## {title}\n")[2].partition("\n## ")[0]


def table(title):
    lines = [line for line in section(title).splitlines() if line.startswith("|")]
    header, _, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in lines)
    return [dict(zip(header, row, strict=True)) for row in rows]


def verdicts():
    return {row["check"]: row["verdict"] for row in table("Checks")}


def test_the_sections_and_the_source(cli, write):
    before = date.today()
    cli("fit", write(PAIRS), "--order", 1)
    titles = re.findall("<h2>(.*)</h2>", latest("report.html").read_text(encoding="utf-8"))
    assert titles == [
        *("Data", "Equation", "Checks", "Uncertainty", "Repeatability and lack of fit"),
        *("Figures", "Error at each point", "How the fit was chosen", "Objective", "Settings"),
    ]
    assert hashlib.sha256(PAIRS.encode()).hexdigest() in section("Data")
    assert any(str(day) in section("Data") for day in (before, date.today()))
    assert "Valid for load from 0 to 4." in section("Equation")


def test_the_numbers_of_a_line_through_pairs(cli, write):
    cli("fit", write(PAIRS), "--order", 1, "--no-plots")
    variance = 10 * 0.1**2 / 8
    for row in table("Uncertainty"):
        leverage = 1 / 10 + (float(row["load"]) - 2) ** 2 / 20
        for name, share in (("curve, 95%", leverage), ("new reading, 95%", 1 + leverage)):
            assert float(row[name][1:]) == pytest.approx(T_8 * (variance * share) ** 0.5, abs=6e-4)
    assert f"repeatability is {0.02**0.5:.4g}" in section("Repeatability and lack of fit")
    first, second = table("Error at each point")[:2]
    assert (float(first["error"]), first["error %"], float(first["x read back"])) == (
        -0.1,
        "",
        -0.05,
    )
    assert (float(second["error %"]), float(second["x error"])) == (50, 0.05)


def test_lack_of_fit_of_a_line_to_a_parabola(cli, points):
    x = np.repeat([-2.0, -1, 0, 1, 2], 2)
    cli("fit", points(x, x**2 + np.tile([-0.1, 0.1], 5)), "--order", 1, "--no-plots")
    missed, repeats = table("Repeatability and lack of fit")
    assert (float(missed["sum of squares"]), float(repeats["sum of squares"])) == (28, 0.1)
    assert f"F = {28 / 3 / 0.02:.4g}" in section("Repeatability and lack of fit")
    assert verdicts()["lack of fit"] == "WARNING"


def test_passed_and_failed_requirements_are_both_listed(cli, write):
    words = "--order", 1, "--max-residual", 0.05, "--expect", "order <= 1", "--no-plots"
    cli("fit", write(PAIRS), *words, status=1)
    required = [row["verdict"] for row in table("Checks") if row["check"] == "requirement"]
    assert sorted(required) == ["FAILED", "passed"]
    assert "Of 9 checks, 1 FAILED, 7 passed, 1 did not apply." in section("Checks")


X = np.arange(40.0)
NOISE = np.random.default_rng(0).normal(size=40)


@pytest.mark.parametrize(
    ("check", "x", "y", "words"),
    [
        ("outliers", X, X + NOISE + 50 * (X == 9), []),
        ("outliers", X, X + NOISE + 50 * (X == 9), ["order=1"]),
        ("residual pattern", X, X**2 / 20 + NOISE, ["order=1"]),
        ("stated errors", X, X + NOISE, ["order=1", "sigma=0.1"]),
        ("spare points", X[:2], X[:2], ["order=1"]),
        ("between the points", X, X + NOISE, ["order=32"]),
    ],
)
def test_each_warning_stands_beside_its_own_check(cli, points, check, x, y, words):
    cli("fit", points(x, y), *words, "--no-plots")
    assert [name for name, verdict in verdicts().items() if verdict == "WARNING"] == [check]


def test_a_long_file_lists_its_worst_points(cli, points):
    x = np.arange(1000.0)
    misses = (-1) ** x * (1 + x / 1000)
    cli("fit", points(x, x + misses), "--order", 1, "--no-plots")
    assert "worst 300 of 1,000" in section("Error at each point")
    assert min(float(row["x"]) for row in table("Error at each point")) > 690


@pytest.mark.parametrize(("sign", "kind"), [(-1, "peak"), (1, "trough")])
def test_the_summary_gives_the_turn(cli, points, sign, kind):
    shown = cli("fit", points(X, 7 + sign * (X - 12.5) ** 2), "--order", 2, "--no-plots").stdout
    assert f"a {kind} of y = 7 at x = 12.5." in flat(shown)
    assert max(map(len, shown.splitlines())) <= 80


def test_a_turn_is_in_the_columns_own_units(cli, points):
    x = np.geomspace(0.1, 1000, 30)
    file = points(x, 1 / (0.25 + np.log(x / 5) ** 2))
    shown = flat(cli("fit", file, "--x", "1 - ln(x)", "--y", "1/y", "order=2", "--no-plots").stdout)
    assert "x is x, 0.1 to 1000" in shown
    assert "a peak of y = 4 at x = 5." in shown
    assert "In 1/y: R^2" in shown


def test_the_tables_are_in_the_columns_own_units(cli, write):
    celsius = np.arange(0.0, 101, 10)
    ohms = np.exp(3000 / (celsius + 273.15))
    file = write("R,T\n" + "".join(f"{r},{t}\n" for r, t in zip(ohms, celsius, strict=True)))
    shown = cli("fit", file, "--x", "ln(R)", "--y", "1/(T + 273.15)", "order=1").stdout
    assert "it falls" in flat(shown)
    rows = table("Error at each point")
    assert [float(row["fitted"]) for row in rows] == pytest.approx(celsius, abs=1e-6)
    assert [float(row["x read back"]) for row in rows] == pytest.approx(ohms, rel=1e-6)
    assert (rows[0]["T"], rows[0]["error %"]) == ("0", "")
    for row in table("Uncertainty"):
        expected = 3000 / np.log(float(row["R"])) - 273.15
        assert float(row["fitted T"]) == pytest.approx(expected, abs=1e-6)


def test_the_figure_has_a_log_axis_and_only_stated_bars(points):
    x = np.geomspace(1, 1000, 40)
    file = points(x, np.log(x) + NOISE / 10)
    for keys, bars in (
        ({"weights": "x + 1"}, 0),
        ({"y_err": 0.1}, 1),
        ({"y_err": 0.1, "x_err": 0.5}, 2),
    ):
        axes = pf.fit("ln(x)", "y", data=file, order=1, **keys).plot().axes[0]
        assert axes.get_xscale() == "log"
        assert axes.lines[0].get_xdata() == pytest.approx(x)
        assert sum(isinstance(drawn, LineCollection) for drawn in axes.collections) == bars


def test_weights_are_not_called_errors(cli, points):
    shown = flat(cli("fit", points(X + 1, X + NOISE), "weights=1/x", "--no-plots").stdout)
    assert "weights are 1/x, 0.025 to 1" in shown
    assert "y_err" not in shown


def test_figures_say_how_the_points_were_weighed():
    x = np.arange(40.0)
    y = x + np.random.default_rng(0).normal(0, 0.1, 40)
    both = pf.fit(x, y, 1, x_err=0.1, y_err=0.1).plot("residuals")
    assert both.axes[0].get_ylabel() == "residual / combined error of x and y"
    y[17] -= 8
    figure = pf.fit(x, y, 1, objective="robust").plot("residuals")
    assert "outlier (no weight)" in [text.get_text() for text in figure.legends[0].get_texts()]
    figure.draw_without_rendering()
    [name] = figure.axes[0].texts
    assert name.get_window_extent().y0 > figure.axes[0].get_window_extent().y0
