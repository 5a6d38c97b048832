"""Groups that are fitted together get just what each would get alone."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import polyfit_cli as pf
from polyfit_cli.core.stacked import stack
from polyfit_cli.fitting.automatic import decisions

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CURVES = (
    lambda u: 5 + 0 * u,
    lambda u: 1 + 2 * u,
    lambda u: 2 - 3 * u + u**2 + 4 * u**3,
    lambda u: 2 + np.sin(6 * u),
)


def batch(count, low=0.0, high=1.0):
    """Clean groups among those with outliers, growing noise, repeated x, a gap or no noise."""
    random, parts = np.random.default_rng(4), []
    for k in range(count):
        u = random.uniform(0, 1, random.choice([24, 30, 45]))
        u = [u, u, u, u.round(1), np.where(u < 0.9, u / 5, u)][k // 4 % 5]
        curve = CURVES[k % 4](u)
        y = curve + random.normal(size=len(u)) * [0.02, 0.02, 0.02, 0.01 * curve**2, 0][k % 7 % 5]
        y[:2] += 3 * (k % 11 == 0)
        parts.append(pd.DataFrame({"unit": k, "x": low + (high - low) * u, "y": y}))
    frame = pd.concat(parts).sample(frac=1, random_state=0)
    frame["time"] = pd.Timestamp("2024-02-27") + pd.to_timedelta((frame.x * 1e9).round(), "ms")
    frame["day"] = frame.time.dt.floor("D")
    frame["zoned"] = frame.time.dt.tz_localize("Etc/GMT-2")
    return frame


@pytest.mark.parametrize(
    ("x", "y", "keys", "span"),
    [
        ("x", "y", {}, (0, 1)),
        ("x", "y", {"order": "1..6"}, (1990, 2020)),
        ("x", "y", {"order": 3}, (1990, 2020)),
        ("x", "y", {"y_err": "0.02 + 0.01*x"}, (0, 1)),
        ("x", "y", {"weights": "1/x"}, (1, 5)),
        ("x", "y", {"sigma": 0.03, "order": "1..6"}, (0, 1)),
        ("x", "y", {"outliers": "keep"}, (0, 1)),
        ("x", "y", {"outliers": "drop", "noise": "constant"}, (0, 1)),
        ("x", "y", {"order": 0}, (0, 1)),
        ("x", "y", {"order": 3, "weights": "1/x^2"}, (1, 50)),
        ("x", "y", {"order": 4, "y_err": "0.01*y"}, (1, 50)),
        ("x", "y", {"order": 4, "sigma": 0.03}, (1, 50)),
        ("ln(x)", "1/(y + 273.15)", {"order": 2}, (700, 200_000)),
        ("sqrt(x)", "ln(y)", {}, (1, 4)),
        ("x", "y", {"order": 1, "intercept": "none"}, (0, 1000)),
        ("x", "y", {"order": 3, "intercept": "none"}, (-70, 5)),
        ("x", "y", {"order": 2, "intercept": "none", "weights": "1/x^2"}, (1e-3, 50)),
        ("time", "y", {}, (0, 1)),
        ("day", "y", {"order": 2}, (0, 50)),
        ("zoned", "y", {"order": 3, "y_err": "0.1*y"}, (0, 1)),
    ],
)
def test_every_key_of_each_model(tmp_path, x, y, keys, span):
    frame = batch(60, *span)
    models = pf.fit(x, y, data=frame, by="unit", **keys)
    assert len(models._batch.alone) < 50
    models.save(tmp_path / "all.json")
    stored, table = json.loads((tmp_path / "all.json").read_text()), models.table.set_index("unit")
    for own in stored.pop("groups"):
        [label] = own.pop("labels")
        one = pf.fit(x, y, data=frame[frame.unit == int(label)], **keys)
        alone, together = json.loads(one.save(tmp_path / "one.json").read_text()), stored | own
        assert together.keys() == alone.keys()
        for key in alone.keys() - {"by", "noise"}:
            found, expected = together[key], alone[key]
            if key in ("covariance_factor", "rivals"):  # each row is known only up to its sign
                found, expected = (np.abs(np.array(v, float)) for v in (found, expected))
            if isinstance(expected, str | bool | None):
                assert found == expected, key
            else:
                found, expected = np.array(found, float), np.array(expected, float)
                reach = 1e-9 * np.abs(expected).max(initial=0) + 1e-13
                if one.residual_sd > 1e-12 or key not in ("coefficients", "std_errors"):
                    np.testing.assert_allclose(found, expected, 1e-7, reach, err_msg=key)
        assert together["noise"] == alone["noise"]
        row = table.loc[label]
        assert (row["order"], row["rows"]) == (one.order, one.rows)
        assert row[f"c{one.order}"] == together["coefficients"][-1]
        assert row.get("date_origin") == one.date_origin
        assert row["max_residual"] == together["max_residual"]


def test_the_recurrence_agrees_with_a_weighted_qr():
    random = np.random.default_rng(0)
    t, y, weight = random.uniform(-1, 1, (3, 5, 40))
    fits = stack(t, y, 7, 2 + weight)
    for k in range(5):
        design = np.polynomial.chebyshev.chebvander(t[k], 6) * (2 + weight[k, :, None])
        series, [rss], *_ = np.linalg.lstsq(design, y[k] * (2 + weight[k]))
        assert (fits.z * fits.r_inverse).sum(axis=0)[k] == pytest.approx(series, abs=1e-13)
        assert fits.tail[k, -1] == pytest.approx(rss, rel=1e-13)


def only_noted(monkeypatch):
    """Have every search made, and list what the screen would have spared each fit."""
    verdicts, cleared = [], decisions._cleared
    monkeypatch.setattr(decisions, "_cleared", lambda plain: verdicts.append(cleared(plain)) or ())
    return verdicts


@pytest.mark.parametrize("rows", [24, 30, 80])
def test_the_screen_passes_clean_points_and_next_to_no_gross_outlier(rows, monkeypatch):
    random, verdicts = np.random.default_rng(rows), only_noted(monkeypatch)
    passed, missed = [], []
    for k in range(240):
        u = np.sort(random.uniform(0, 1, rows))
        y = CURVES[k % 3](u) + 0.02 * random.normal(size=rows)
        bad = random.choice(rows, random.integers(1, rows // 5 + 1) * (k % 2), replace=False)
        y[bad] += 0.02 * 10 ** random.uniform(1.1, 2.5) * random.choice([-1, 1], len(bad))
        if pf.fit(u, y).dropped:
            missed.append(verdicts[-1] == {"proportional", "serial"})
        elif not len(bad):
            passed.append(verdicts[-1] == {"proportional", "serial"})
    assert np.mean(passed) >= 0.93
    assert len(missed) > 90 and sum(missed) <= 1


def test_each_group_of_dates_states_its_origin():
    days = pd.to_datetime(["2023-01-01", "2023-01-03", "2023-01-05", "2023-07-01", "2023-07-02"])
    frame = pd.DataFrame({"unit": list("aaabb"), "day": days, "y": [0, 2, 4, 1, 4]})
    table = pf.fit("day", "y", 1, data=frame, by="unit").table
    assert [origin[:10] for origin in table.date_origin] == ["2023-01-01", "2023-07-01"]
    assert table[["c0", "c1"]].to_numpy() == pytest.approx(np.array([[0, 1], [1, 3]]))


def test_groups_through_the_origin_by_the_textbook_formula():
    """The slope is sum(xy) / sum(x^2), and its variance s^2 / sum(x^2)."""
    frame = pd.DataFrame(
        {"unit": list("aaabbb"), "x": [1, 2, 3, -2, 0, 4], "y": [1, 3, 2, 5, 1, 0]}
    )
    models = pf.fit("x", "y", 1, data=frame, by="unit", intercept="none")
    assert not models._batch.alone
    rss = np.array([14 - 13**2 / 14, 26 - 10**2 / 20])
    expected = [
        [0, 0],
        [13 / 14, -10 / 20],
        [0, 0],
        np.sqrt(rss / 2 / [14, 20]),
        1 - rss / [14, 26],
    ]
    found = models.table[["c0", "c1", "se0", "se1", "r2"]].to_numpy().T
    assert found == pytest.approx(np.array(expected), rel=1e-13)


def test_a_blank_at_the_origin_misses_by_its_own_reading():
    """The curve is 0 there, so a blank's error is its y. The other points are nearly exact."""
    random, x = np.random.default_rng(0), np.tile(np.arange(4.0), 200)
    y = np.where(x == 0, random.uniform(0.01, 0.05, 800), x**2 + random.normal(0, 1e-4, 800))
    frame = pd.DataFrame({"unit": np.arange(800) // 4, "x": x, "y": y})
    models = pf.fit("x", "sqrt(y)", 1, data=frame, by="unit", intercept="none", y_err=0.3)
    assert not models._batch.alone
    np.testing.assert_allclose(models.table.max_residual, y[::4], rtol=1e-12)


def test_a_curve_that_leaves_the_values_of_y_has_no_largest_residual():
    """The line through sqrt(y) = 0, 0, 0, 3 is -0.6 at x = 0."""
    frame = pd.DataFrame({"unit": "a", "x": [0, 1, 2, 3], "y": [0, 0, 0, 9]})
    assert pf.fit("x", "sqrt(y)", 1, data=frame, by="unit").table.max_residual.isna().all()


def test_a_stuck_sensor_keeps_its_transform(tmp_path):
    frame = pd.DataFrame(
        {"u": list("aaaabbbb"), "x": [1, 2, 3, 4] * 2, "y": [5] * 4 + [1, 2, 4, 8]}
    )
    pf.fit("x", "ln(y)", 1, data=frame, by="u").save(tmp_path / "all.json")
    assert pf.load(tmp_path / "all.json")["a"](2.5) == pytest.approx(5)
    assert pf.fit("x", "ln(y)", 1, data=frame[:4])(2.5) == pytest.approx(5)


@pytest.mark.parametrize("keys", [{"order": 1}, {"order": 1, "weights": "1 + 0*x"}, {"knots": [3]}])
def test_max_residual_is_in_the_columns_own_units(keys):
    x = np.arange(8.0)
    frame = pd.DataFrame({"u": "a", "x": x, "T": 1 / (0.004 - 1e-4 * x) - 273.15 + x % 2})
    keys |= {"x": "x", "y": "1/(T + 273.15)", "data": frame, "max_residual": 0.05}
    results, table = pf.run(**keys), pf.fit(**keys, by="u").table
    largest = np.abs(frame["T"] - results.model(x)).max()
    assert largest > 0.4 and not table.passed[0]
    assert any("`max_residual <= 0.05` does not hold" in text for text in pf.fit(**keys).warnings)
    assert [table.max_residual[0], *results.metrics.max_residual] == pytest.approx([largest] * 2)


def test_the_screen_notices_a_slow_drift_under_white_noise(monkeypatch):
    random, verdicts = np.random.default_rng(0), only_noted(monkeypatch)
    x, missed = np.linspace(0, 1, 1000), []
    for _ in range(30):
        drift = lfilter([0.15], [1, -0.98], random.normal(size=2000))[1000:]
        if pf.fit(x, 1 + 2 * x + 0.02 * (drift + random.normal(size=1000))).noise == "serial":
            missed.append("serial" in verdicts[-1])
    assert len(missed) > 20 and not any(missed)


@pytest.mark.parametrize("rows", [20, 24, 30, 44, 100])
def test_the_screen_hides_no_run_of_outliers(rows, monkeypatch):
    x, random, sets = np.linspace(0, 1, rows), np.random.default_rng(1), []
    for start in [1, 2, rows // 2] * 12:
        y = x + 0.01 * random.normal(size=rows)
        y[start : start + 3] += random.choice([0.12, 0.15, 0.3])
        sets.append(y)
    screened = [pf.fit(x, y).dropped for y in sets]
    only_noted(monkeypatch)
    assert screened == [pf.fit(x, y).dropped for y in sets]
    assert sum(map(bool, screened)) >= 12


def test_a_group_keeps_the_digits_of_exact_data_and_beside_an_offset():
    x, wiggle = np.arange(21.0), np.resize([1, -2, 1], 21) / 8  # it has no mean and no slope
    exact = pd.DataFrame({"unit": "a", "x": x, "y": np.polyval(np.ones(6), x), "e": 1.0})
    row = pf.fit("x", "y", 5, y_err="e", data=exact, by="unit").table.iloc[0]
    assert [row[f"c{j}"] for j in range(6)] == [1] * 6
    models = pf.fit("x", "y", 1, y_err="e", data=exact.assign(y=1e9 + 3 * x + wiggle), by="unit")
    assert not models._batch.alone
    assert models.table.c1[0] == pytest.approx(3, rel=1e-14)


def test_groups_on_the_edge_of_a_noise_pattern_are_decided_as_they_would_be_alone():
    random, parts = np.random.default_rng(5), []
    for k in range(240):
        u, noise = np.sort(random.uniform(0, 1, 40)), random.normal(size=40)
        curve = [CURVES[2], CURVES[3], lambda u: 2 + np.sin(11 * u)][k % 3](u)
        noise = [noise, noise * curve / 2, lfilter([1], [1, -0.7], noise), noise][k % 4]
        parts.append(pd.DataFrame({"unit": k, "x": u, "y": curve + 0.02 * noise}))
    models = pf.fit("x", "y", data=pd.concat(parts), by="unit")
    together = [(m.order, m.noise) for m in (models[str(k)] for k in range(240))]
    alone = [pf.fit(part.x, part.y) for part in parts]
    assert together == [(m.order, m.noise) for m in alone]
    assert sum(m.noise != "constant" for m in alone) >= 20
    assert sum(m.order >= 5 for m in alone) >= 120 and len(models._batch.alone) < 80


def with_repeats(count, seed):
    """Replicates or a coarse x, under each kind of noise, or with a few gross outliers."""
    random = np.random.default_rng(seed)
    for k in range(count):
        even = np.repeat(np.linspace(0, 1, [10, 15, 30][k % 3]), [3, 2, 2][k % 3])
        u = even if k % 2 else np.sort(random.uniform(0, 1, 36)).round(2)
        curve, noise = CURVES[1 + k // 6 % 3](u), random.normal(size=len(u))
        shared = 2 * random.normal(size=len(u))[np.unique(u, return_inverse=True)[1]]
        gross = 30 * np.isin(np.arange(len(u)), random.integers(len(u), size=3))
        others = noise * curve**3 / 9, noise + shared, lfilter([1], [1, -0.8], noise), noise + gross
        yield u, curve + 0.02 * [noise, noise, noise, *others][k % 7]


@pytest.mark.parametrize("keys", [{}, {"y_err": "e"}, {"outliers": "keep"}])
def test_groups_with_repeated_x_are_decided_as_they_would_be_alone(keys):
    errors = np.random.default_rng(0).uniform(0.02, 0.03, 60)
    parts = [
        pd.DataFrame({"unit": k, "x": x, "y": y, "e": errors[: len(x)]})
        for k, (x, y) in enumerate(with_repeats(140, 7))
    ]
    frame = pd.concat(parts).sample(frac=1, random_state=0)
    models = pf.fit("x", "y", data=frame, by="unit", **keys)
    assert len(models._batch.alone) < 85
    for k, part in enumerate(parts):
        together, alone = models[str(k)], pf.fit("x", "y", data=part, **keys)
        assert (together.noise, together.rows) == (alone.noise, alone.rows)
        assert together.coefficients == pytest.approx(alone.coefficients, rel=1e-8)
        pd.testing.assert_frame_equal(together.predict([0.5]), alone.predict([0.5]), rtol=1e-8)


def test_groups_whose_rows_are_all_pasted_twice_count_each_once():
    random, x = np.random.default_rng(0), np.linspace(0, 1, 14)
    parts = [pd.DataFrame({"unit": k, "x": x, "y": random.normal(x, 0.1)}) for k in range(5)]
    table = pf.fit("x", "y", data=pd.concat(parts * 2), by="unit").table
    alone = [pf.fit("x", "y", data=pd.concat([part] * 2)) for part in parts]
    assert {model.noise for model in alone} == {"shared"}
    assert list(table.se1) == pytest.approx([model.std_errors[1] for model in alone], rel=1e-9)


def test_the_screen_changes_no_decision_on_repeated_x(monkeypatch):
    def decided():
        return [(m.order, m.noise, m.rows) for m in (pf.fit(*xy) for xy in with_repeats(140, 8))]

    screened, verdicts = decided(), only_noted(monkeypatch)
    assert screened == decided()
    assert {noise for _, noise, _ in screened} == {"constant", "proportional", "shared", "serial"}
    assert sum("proportional" in cleared for cleared in verdicts) > 50


def test_the_screen_hides_no_outlier_at_the_quiet_end_of_proportional_noise(monkeypatch):
    random, sets = np.random.default_rng(6), []
    for _ in range(120):
        x, noise = np.sort(random.uniform(0, 1, 24)), random.normal(size=24)
        noise[random.integers(1, 6)] += random.uniform(12, 24)
        curve = 1 + 2 * x + 9 * x**3
        sets.append((x, curve * (1 + 0.007 * noise)))
    screened = [pf.fit(x, y).dropped for x, y in sets]
    only_noted(monkeypatch)
    assert screened == [pf.fit(x, y).dropped for x, y in sets]
    assert sum(map(bool, screened)) >= 40
