"""What the residuals say about a fit."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import flat, latest
from oracle import Exact

import polyfit_cli as pf


def test_studentized_residuals_agree_with_refitting(points):
    rng = np.random.default_rng(1)
    x, y = rng.uniform(size=15), rng.normal(size=15)
    table = pf.run(data=points(x, y), order=2).residuals
    design = np.vander(x, 3)
    assert list(table.leverage) == pytest.approx(np.diag(design @ np.linalg.pinv(design)))
    for i in range(15):
        others = Exact(np.delete(x, i), np.delete(y, i), 2)
        spread = np.sqrt(float(others.rss) / 11 / (1 - table.leverage[i]))
        assert table.studentized[i] == pytest.approx((y[i] - others(x[i : i + 1])[0]) / spread)


def test_many_clean_rows_with_shared_noise_have_no_outlier():
    rng, x = np.random.default_rng(0), np.repeat(np.arange(500.0), 10)
    model = pf.fit(x, x + np.repeat(rng.normal(size=500), 10) + rng.normal(0, 0.3, 5000))
    assert (model.order, model.noise, model.warnings) == (1, "shared", [])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(5))
def test_the_rounding_of_a_wild_curve_makes_no_outliers(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 2, 70)
    model = pf.fit(x, np.sin(x) + rng.normal(0, 0.1, 70), 60)
    assert "outlier" not in " ".join(model.warnings)


def test_an_outlier_is_named_and_kept(cli, points):
    x = np.arange(30.0)
    y = x + 0.1 * np.random.default_rng(2).normal(size=30)
    y[11] += 2
    result = cli("fit", points(x, y), "--order", 1, "--no-plots", "--max-residual", 1, status=1)
    assert "1 outlier" in result.stderr
    assert result.stderr.count("line 13") == 2
    assert list(pd.read_csv(latest("residuals.csv")).query("outlier").line) == [13]
    record = json.loads(latest("run.json").read_text())
    assert (record["rows"], record["status"]) == (30, "complete")
    cli("fit", points(x, y), "--no-plots", "--max-residual", 3)


def test_clean_files_seldom_raise_an_alarm(points):
    rng, x = np.random.default_rng(3), np.linspace(0, 1, 40)
    alarms = [
        bool(pf.run(data=points(x, x + rng.normal(size=40)), order=1).warnings) for _ in range(150)
    ]
    assert np.mean(alarms) < 0.04


@pytest.mark.parametrize("size", [8, 300])
def test_structure_and_turns_are_noted(cli, points, size):
    x = np.linspace(-1, 2, size)
    file = points(x, x**2 + 0.01 * np.random.default_rng(4).normal(size=size))
    assert "structure" in cli("fit", file, "--order", 1, "--no-plots").stderr
    result = cli("fit", file, "--order", 2, "--no-plots")
    assert "structure" not in result.stderr
    assert "not monotonic" in flat(result.stdout)


@pytest.mark.parametrize(
    ("stated", "warning"), [(0.02, "too small"), (0.1, None), (1, "too large")]
)
def test_chi2_against_the_stated_errors(points, stated, warning):
    x = np.arange(40.0)
    file = points(x, x + 0.1 * np.random.default_rng(5).normal(size=40), s=[stated] * 40)
    warnings = pf.run(data=file, y_err="s", order=1).warnings
    assert warning in warnings[0] if warning else not warnings
    assert not pf.run(data=file, y_err="s", order=1, scale_errors=True).warnings


def test_a_long_file_keeps_its_largest_residuals(points):
    x, y = np.random.default_rng(6).normal(size=(2, 30_000))
    table = pf.run(data=points(x, y), order=1).residuals
    sizes = np.abs(y - np.polyval(np.polyfit(x, y, 1), x))
    assert list(table.line) == sorted(np.argsort(sizes)[-10_000:] + 2)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("order", [1, None])
def test_an_offset_is_named_in_a_fit_through_the_origin(order):
    rng, x = np.random.default_rng(7), np.repeat(np.arange(11.0), 3)
    y = 2 * x + rng.normal(0, 0.01, (100, 33))
    line, covariance = np.polyfit(x, y[0] + 0.1, 1, cov=True)
    told = " ".join(pf.fit(x, y[0] + 0.1, order, intercept="none").warnings)
    assert "do not pass through the origin" in told
    assert "`intercept=free`" in told
    assert "noise=" not in told
    if order:
        assert (
            f"{line[1]:.4g} at x = 0, with a standard error of {covariance[1, 1] ** 0.5:.2g}"
            in told
        )
    assert sum("origin" in str(pf.fit(x, v, order, intercept="none").warnings) for v in y) <= 1


def test_the_summary_names_an_offset_that_was_taken_for_noise(cli, points):
    x = np.repeat(np.arange(11.0), 3)
    file = points(x, 2 * x + 0.1 + np.random.default_rng(7).normal(0, 0.01, 33))
    told = flat(cli("fit", file, "--through-origin", "--no-plots", "noise=shared").stdout)
    assert told.index("Noise is shared") < told.index("do not pass through the origin")
    assert "That offset can pass for shared noise" in told


def test_nist_noint1_has_an_offset_and_a_parabola_has_none():
    x = np.arange(60.0, 71)  # NoInt1 is exactly y = x + 70
    assert "is 70 at x = 0" in str(pf.fit(x, x + 70, 1, intercept="none").warnings)
    assert "origin" not in str(pf.fit(x, x + x**2, 1, intercept="none").warnings)
