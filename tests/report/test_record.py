"""A results folder tells the truth about its run, and can be run again."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import CONFIGS, flat, latest, record

import polyfit_cli as pf

LINE = "x,y\n0,1\n1,3.1\n2,4.9\n3,7\n"


def test_a_failed_check_is_on_record(cli, write):
    cli("fit", write(LINE), "--order", 1, "--max-residual", 0.05, "--no-plots", status=1)
    (check,) = record()["checks"]
    assert check == {
        "condition": "max_residual <= 0.05",
        "value": pytest.approx(0.09),
        "passed": False,
    }
    assert record()["metrics"]["max_residual"] == pytest.approx(0.09)
    assert "| requirement | FAILED |" in latest("report.md").read_text()
    cli("run", latest("spec.yaml"), "--no-plots", status=1)


def test_a_rerun_of_piped_data_keeps_its_own_copy(cli):
    cli("fit", "-", "--no-plots", stdin=LINE)
    first = latest().resolve()
    cli("run", latest("spec.yaml"), "--no-plots")
    second = latest().resolve()
    shutil.rmtree(first)
    cli("fit", "-", "--no-plots", stdin="x,y\n0,5\n1,5\n2,5\n")
    assert cli("run", second / "spec.yaml", "--no-plots").stderr == ""
    assert latest("metrics.csv").read_bytes() == (second / "metrics.csv").read_bytes()


def test_a_rerun_notices_changed_data_and_survives_a_move(cli, write):
    Path("job").mkdir()
    cli("fit", write(LINE, "job/data.csv"), "--no-plots", "--out", "job/results")
    Path("job").rename("moved")
    assert cli("run", "moved/results/latest/spec.yaml", "--no-plots").stderr == ""
    write(LINE + "4,9\n", "moved/data.csv")
    assert "has changed" in cli("run", "moved/results/latest/spec.yaml", "--no-plots").stderr
    Path("deep/down").mkdir(parents=True)
    alone = latest().resolve().rename("deep/down/alone")
    assert cli("run", alone / "spec.yaml", "--no-plots").stderr == ""


@pytest.mark.parametrize("name", ["run \u201cA\u201d.csv", "\u201cA\u201d", "5\xa0V, \xa0b.csv"])
def test_typeset_characters_in_a_name(cli, write, name):
    cli("fit", write(LINE.replace("x,", "T\xa0in K,"), name), "--x", "T\xa0in K", "--no-plots")
    cli("run", latest("spec.yaml"), "--no-plots")


def test_typeset_characters_in_an_older_spec(cli, write):
    write(LINE, "run \u201cA\u201d\xa01.csv")
    spec = write("data: run \u201cA\u201d\xa01.csv\nname:\xa0\u201cfirst\u201d\n", "a.yaml")
    assert pf.run(spec).spec.name == "first"


def test_a_long_file_says_that_its_residuals_were_cut(cli, points):
    file = points(*np.random.default_rng(0).normal(size=(2, 10_001)))
    assert "--all-residuals" in flat(cli("fit", file, "--no-plots").stdout)
    assert "--all-residuals" not in cli("fit", file, "--no-plots", "--all-residuals").stdout
    assert list(pd.read_csv(latest("residuals.csv")).line) == list(range(2, 10_003))


def test_exported_code_states_its_error_against_the_points():
    source = pf.fit([0, 1, 2, 3], [1, 3.1, 4.9, 7], order=1).export("c")
    assert 0.09 <= float(re.search(r"against the points: (\S+)", source)[1]) <= 0.091


def test_latex_divides_with_a_fraction():
    x = np.linspace(0, 5e-7, 400)
    source = pf.fit(x, np.sin(1e8 * x), order=60).export("latex")
    assert r"\frac{x - 2.5 \times 10^{-7}}{2.5 \times 10^{-7}}" in source


def test_error_bars_are_scaled_and_ticks_are_plain():
    x, y = np.arange(4.0), 10 + 1e-5 * np.array([1, 3.1, 4.9, 7])
    model = pf.fit(x, y, order=1, y_err=1, scale_errors=True)
    figure = model.plot()
    figure.draw_without_rendering()
    (axes,) = figure.axes
    assert np.ptp(axes.collections[0].get_segments()[0][:, 1]) == pytest.approx(
        2 * model.residual_sd
    )
    assert axes.yaxis.get_offset_text().get_text() == ""
    assert axes.get_yticklabels()[2].get_text().startswith("10.0000")


def test_the_summary_says_when_the_error_is_extrapolation():
    assert "extrapolation" not in pf.run(CONFIGS / "overfit.yaml").summary()
    usual = pf.run(CONFIGS / "overfit.yaml", spacing="half-open", sigma=0.05)
    assert re.search(r"At order 9, 9\d% .* extrapolation", flat(usual.summary()))
