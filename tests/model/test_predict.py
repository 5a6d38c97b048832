"""Predictions, their inverses and intervals, and the stored model."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import AWKWARD, CONFIGS, ROOT, latest

import polyfit_cli as pf
from polyfit_cli.model import prediction

STORED = ROOT / "tests/stored"
LINE = STORED / "model-format-1.json"  # the line through (-1, 1), (0, 2) and (1, 6)


def frame(result):
    return pd.read_csv(io.StringIO(result.stdout))


def test_a_stored_model_opens_whole(cli):
    model = pf.load(LINE)
    assert (model.order, model.rows, model.x_range) == (1, 3, (-1, 1))
    assert model.coefficients == pytest.approx([3, 2.5])
    assert model.std_errors == pytest.approx(np.sqrt([1.5 / 3, 1.5 / 2]))
    table = frame(cli("predict", LINE, -0.5))
    assert list(table) == ["x", "y", "std_error", "ci_low", "ci_high", "pi_low", "pi_high"]
    t, error = np.tan(np.pi * 0.475), np.sqrt(1.5 * (1 / 3 + 0.25 / 2))  # one degree of freedom
    reading = t * np.sqrt(error**2 + 1.5)
    assert list(table.iloc[0]) == pytest.approx(
        [-0.5, 1.75, error, 1.75 - t * error, 1.75 + t * error, 1.75 - reading, 1.75 + reading]
    )


def test_a_stored_spec_opens_whole(cli):
    resolved = yaml.safe_load(cli("run", STORED / "spec-0.1.yaml", "--dry-run").stdout)
    stored = yaml.safe_load((STORED / "spec-0.1.yaml").read_text())
    assert {key: resolved[key] for key in stored} == stored


def test_intervals_cover_95_percent():
    rng, x, draws = np.random.default_rng(0), np.linspace(0, 4, 9), 6000
    covered = np.zeros(3)
    for _ in range(draws):
        at = rng.uniform(0.5, 3.5, 1)
        truth = 1 + 2 * at + 0.3 * at**2
        reading = truth + 0.05 * rng.normal()
        model = pf.fit(x, 1 + 2 * x + 0.3 * x**2 + 0.05 * rng.normal(size=9), order=2)
        ahead, back = (
            prediction.forward(model._fitted, at, 0.95, False).table,
            prediction.backward(model._fitted, reading, 0.95, False).table,
        )
        covered += [
            ahead["ci_low"][0] < truth[0] < ahead["ci_high"][0],
            ahead["pi_low"][0] < reading[0] < ahead["pi_high"][0],
            back["low"][0] < at[0] < back["high"][0],
        ]
    assert covered / draws == pytest.approx([0.95] * 3, abs=0.01)


def test_known_errors_give_normal_intervals(cli, points):
    cli("fit", points([-1, 1], [0, 4], s=[1, 1]), "--y-err", "s", "--order", 1, "--no-plots")
    row = frame(cli("predict", latest(), 0)).iloc[0]
    assert row.ci_high == pytest.approx(2 + 1.959963985 * np.sqrt(1 / 2))
    assert row.pi_high == pytest.approx(2 + 1.959963985 * np.sqrt(3 / 2))
    inverse = frame(cli("predict", latest(), 2, "--inverse"))
    assert inverse.std_error[0] == pytest.approx(np.sqrt(3 / 2) / 2)


def test_a_weighted_model_of_format_1_has_no_reading_noise(cli, write):
    weighted = write(json.dumps({**json.loads(LINE.read_text()), "weighted": True}), "m.json")
    assert np.isnan(frame(cli("predict", weighted, 0)).pi_low[0])
    assert "curve alone" in cli("predict", weighted, 3, "--inverse").stderr


def test_format_1_is_saved_again_as_format_2(tmp_path):
    old = pf.load(LINE)
    new = pf.load(old.save(tmp_path))
    fields = json.loads((tmp_path / "model.json").read_text())
    assert fields | {"format": 1} == fields | json.loads(LINE.read_text())
    assert (fields["format"], new.noise) == (2, "constant")
    assert new.predict([0.5]).equals(old.predict([0.5]))


def test_format_2_opens_whole():
    row = pf.load(STORED / "model-format-2.json").predict(1).iloc[0]
    # 3 + 2x, with the variances 0.01 and 0.04 and a rival 0.2 T_2; noise is 10% of hypot(12, y).
    error = np.sqrt(0.01 + 0.04 + 0.2**2)
    t = np.sqrt(2 / (1 - 0.95**2) - 2)  # two degrees of freedom
    assert [row.y, row.std_error, row.pi_high] == pytest.approx(
        [5, error, 5 + t * np.hypot(error, 1.3)]
    )


@pytest.mark.parametrize("reading", [-126, -60, -3, 1.4, 3, 120])
def test_an_inverse_interval_is_where_the_band_holds_the_reading(reading):
    model = pf.fit(data=AWKWARD / "flat-stretch.csv")
    band = model.predict(np.linspace(-1, 11, 120_001), extrapolate=True)
    holding = band.x[(band.pi_low <= reading) & (reading <= band.pi_high)]
    row = model.inverse(reading).iloc[0]
    assert [row.low, row.high] == pytest.approx([holding.min(), holding.max()], abs=1e-4)


def test_the_inverse_of_a_line_is_fiellers():
    x, y, reading = np.arange(5.0), np.array([1.2, 2.7, 5.3, 6.6, 9.4]), 8.0
    slope, intercept = np.polyfit(x, y, 1)
    k = 3.182446305284263**2 * np.sum((y - intercept - slope * x) ** 2) / 3  # t(0.975, 3)^2 s^2
    away = reading - y.mean()
    roots = np.roots([slope**2 - k / 10, -2 * slope * away, away**2 - 1.2 * k]) + 2
    row = pf.fit(x, y, order=1).inverse(reading).iloc[0]
    assert [row.low, row.high] == pytest.approx(sorted(roots), rel=1e-7)
    unsure = pf.fit(x, [1, 3, 0, 4, 2.5], order=1).inverse(2).iloc[0]
    assert [unsure.low, unsure.high] == [-np.inf, np.inf]


def test_a_calibrations_own_readings_can_be_inverted(cli, write):
    file = CONFIGS / "calibration.csv"
    cli("fit", file, "--no-plots")
    assert frame(cli("predict", latest(), "--inverse", "--from", file)).x.notna().all()
    result = cli("predict", latest(), "--inverse", "--from", write("1\n50\n0.5\n"), status=2)
    assert list(frame(result).x.isna()) == [False, True, False]
    assert "1 of 3 rows is empty" in result.stderr


def test_outside_the_range(cli):
    assert "--extrapolate" in cli("predict", LINE, 0, 1.5, status=2).stderr
    assert "--extrapolate" in cli("predict", LINE, 80, "--inverse", status=2).stderr
    assert frame(cli("predict", LINE, "-1e1", "--extrapolate")).y[0] == pytest.approx(-22)
    assert list(
        frame(cli("predict", LINE, 8, -2497, "--inverse", "--extrapolate")).x
    ) == pytest.approx([2, -1000])


def test_inverse_needs_exactly_one_x():
    x = np.linspace(-1, 2, 10)
    parabola = pf.fit(x, x**2, order=2)
    assert list(parabola.inverse([2.25, 4]).x) == pytest.approx([1.5, 2])
    with pytest.raises(pf.PolyfitError, match=r"More than one x.*-0\.5, 0\.5"):
        parabola.inverse(0.25)
    with pytest.raises(pf.PolyfitError, match="No x"):
        parabola.inverse(-1, extrapolate=True)
    with pytest.raises(pf.PolyfitError, match="flat"):
        pf.fit(x, 0 * x + 1, order=2).inverse(1)
    cubic = pf.fit(x, -(x**3), order=3, intercept="none")
    assert list(cubic.inverse([-8, -0.001, 1]).x) == pytest.approx([2, 0.1, -1])


@pytest.mark.parametrize(
    "text", ["a,x\n9,0\n9,1\n", "0\n1\n", "other\n0\n1\n", "X;b\n0,0;5\n1,0;5\n"]
)
def test_values_from_a_file(cli, write, text):
    assert list(frame(cli("predict", LINE, "--from", write(text))).y) == pytest.approx([3, 5.5])


@pytest.mark.parametrize(
    "words",
    [[], ["abc"], ["0,5"], ["nan"], [0, "--level", 95], [0, "--invers"], ["--from", "absent.csv"]],
)
def test_bad_requests(cli, words):
    assert cli("predict", LINE, *words, status=2).stdout == ""


@pytest.mark.parametrize(
    ("file", "field"),
    [
        (file, field)
        for file in sorted(STORED.glob("*.json"))
        for field in json.loads(file.read_text())
        if field not in ("x_transform", "y_transform", "by", "knots", "rivals")
    ],
)
@pytest.mark.parametrize("value", ["absent", [[1]], {"a": 1}])
def test_a_damaged_model(cli, write, file, field, value):
    fields = {**json.loads(file.read_text()), field: value}
    if value == "absent":
        del fields[field]
    assert "damaged" in cli("predict", write(json.dumps(fields), "m.json"), 0, status=2).stderr


def test_a_cut_or_newer_model(cli, write):
    assert (
        "damaged"
        in cli("export", write(LINE.read_text()[:80], "m.json"), "--to", "c", status=2).stderr
    )
    assert "newer" in cli("predict", write('{"format": 3}', "m.json"), 0, status=2).stderr


def test_a_model_that_holds_only_failed_groups_is_refused(cli, write):
    data = write("x,y,unit\n0,0,a\n1,1,a\n2,3,a\n")
    cli("fit", data, "--x", "x", "--y", "y", "--by", "unit", "--no-plots")
    fields = json.loads(latest("model.json").read_text())
    fields["groups"] = [{"labels": ["a"], "note": "too few points."}]
    model = write(json.dumps(fields), "failed.json")
    assert "could not be fitted" in cli("predict", model, "--from", data, status=2).stderr
