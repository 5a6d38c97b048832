"""The noise of a new reading: replicates, a stated error, and the weights' formula."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, latest

import polyfit_cli as pf
from polyfit_cli.model import own_units
from polyfit_cli.model.reading import Reading

LINE = ROOT / "tests/stored/model-format-1.json"  # the line through (-1, 1), (0, 2) and (1, 6)
T4 = 2.7764451051977934  # t(0.975, 4)


def first_row(result):
    return pd.read_csv(io.StringIO(result.stdout)).iloc[0]


def weighted(x, y):
    return pf.fit(x, y, order=1, weights="1/x^2")


@pytest.mark.parametrize(("replicates", "reach"), [(1, 4.908053), (5, 3.168489)])
def test_massarts_replicates(cli, reference, replicates, reach):
    cli("fit", reference / "calibration/massart-ex1.csv", "--order", 1, "--no-plots")
    row = first_row(cli("predict", latest(), 90, "--inverse", "--replicates", replicates))
    assert (round(row.x, 5), round(T4 * row.std_error, 6)) == (43.93983, reach)


def test_massarts_weighted_reading(cli, reference):
    file = reference / "calibration/massart-ex3-means.csv"
    cli("fit", file, "--order", 1, "--weights", "weight", "--no-plots")
    err = pf.load(latest()).sigma / np.sqrt(1.67)  # of a reading whose weight is 1.67
    row = first_row(cli("predict", latest(), 15, "--inverse", "--reading-err", err))
    assert (round(row.x, 6), round(T4 * row.std_error, 6)) == (5.865367, 2.478285)


def test_the_slope_of_a_line(cli):
    row, t = first_row(cli("predict", LINE, 0.3, "--derivative")), np.tan(np.pi * 0.475)
    error = np.sqrt(1.5 / 2)
    assert list(row) == pytest.approx([0.3, 2.5, error, 2.5 - t * error, 2.5 + t * error])


def test_a_shared_error_is_not_averaged_away(write):
    fields = json.loads((LINE.parent / "model-format-2.json").read_text())
    fields["noise"].update(kind="shared", share=0.5)
    row = pf.load(write(json.dumps(fields), "m.json")).predict(1, replicates=4).iloc[0]
    t = np.sqrt(2 / (1 - 0.95**2) - 2)  # two degrees of freedom
    assert row.pi_high == pytest.approx(5 + t * np.sqrt(0.09 + 0.01 * (0.5 + 0.5 / 4)))


def test_the_formula_is_saved_and_holds_beyond_the_points(tmp_path):
    x = np.arange(1.0, 7)
    model = pf.load(weighted(x, np.array([1.1, 1.9, 3.3, 3.7, 5.4, 5.8])).save(tmp_path))
    row = model.predict(60, extrapolate=True).iloc[0]
    assert row.pi_high - row.y == pytest.approx(T4 * np.hypot(row.std_error, 60 * model.sigma))


def test_weighted_intervals_cover_95_percent():
    rng, x, draws, covered = np.random.default_rng(0), np.geomspace(1, 1000, 8), 1500, np.zeros(3)
    for _ in range(draws):
        model = weighted(x, 1 + 2 * x + 0.1 * x * rng.normal(size=8))._fitted
        at, reading = 10 ** rng.uniform(0, 3, 1), Reading(int(rng.integers(1, 6)))
        truth = 1 + 2 * at
        mean = truth + 0.1 * at * rng.normal(size=reading.replicates).mean()
        ahead = own_units.predict(model, at, 0.95, False, reading).table
        back = own_units.invert(model, mean, 0.95, True, reading).table
        covered += np.ravel(
            [
                (ahead["ci_low"] < truth) & (truth < ahead["ci_high"]),
                (ahead["pi_low"] < mean) & (mean < ahead["pi_high"]),
                (back["low"] < at) & (at < back["high"]),
            ]
        )
    assert covered / draws == pytest.approx([0.95] * 3, abs=0.02)


@pytest.mark.parametrize(
    "keys", [{"replicates": 0}, {"replicates": 1.5}, {"reading_err": -1}, {"reading_err": "a"}]
)
def test_bad_readings(keys):
    with pytest.raises(pf.PolyfitError, match=next(iter(keys))):
        pf.load(LINE).inverse(3, **keys)
