"""The decisions of an automatic fit, case by case, and the textbook fit beside it."""

import numpy as np
import pandas as pd
import pytest
from conftest import AWKWARD, flat, latest, record
from scipy.signal import lfilter

import polyfit_cli as pf
from polyfit_cli.core.correlation import Correlation
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce import householder
from polyfit_cli.core.reduce.triangle import reduce
from polyfit_cli.core.sample import Sample

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def noise_of(kind, rows, seed=0):
    """x in order, and y = 1 + 2x with that kind of noise."""
    random, x = np.random.default_rng(seed), np.linspace(1, 100, rows)
    e = random.normal(size=rows)
    if kind == "shared":
        x, e = np.repeat(x[::4], 4), e + 4 * np.repeat(random.normal(size=rows // 4), 4)
    elif kind == "proportional":
        e *= 0.02 * x
    elif kind == "serial":
        e = lfilter([1], [1, -0.8], e)
    return x, 1 + 2 * x + 0.1 * e


@pytest.mark.parametrize("length", [0, 0.3, 50])
def test_whitening_in_blocks_is_generalised_least_squares(monkeypatch, length):
    monkeypatch.setattr(householder, "BLOCK", 14)
    random = np.random.default_rng(0)
    x, y = np.sort(random.integers(0, 30, 40) / 10), random.normal(size=40)
    apart = np.abs(x[:, None] - x)
    c = 0.3 * np.eye(40) + 0.7 * (np.exp(-apart / length) if length else apart == 0)
    correlation, space = Correlation(0.7, length), Space(0, 3)
    reduced = reduce(Sample(x[None], y[None], None, correlation), space, 3)
    both = np.vstack([space.matrix(x, 3), y])
    expected = both @ np.linalg.solve(c, both.T)
    assert reduced.r[0].T @ reduced.r[0] == pytest.approx(expected[:3, :3])
    assert reduced.z[0] @ reduced.r[0] == pytest.approx(expected[3, :3])
    assert reduced.tail[0, 0] == pytest.approx(expected[3, 3])
    assert correlation.log_determinant(x) == pytest.approx(np.linalg.slogdet(c)[1])


@pytest.mark.parametrize("rows", [200, 60_000])
@pytest.mark.parametrize("kind", ["constant", "proportional", "shared", "serial"])
def test_each_kind_is_found_among_outliers_in_any_order_of_rows(tmp_path, kind, rows):
    x, y = noise_of(kind, rows)
    bad = [rows // 7, rows // 2 + 1]
    y[bad] += 40
    model = pf.fit(x, y)
    assert (model.noise, model.order, model.dropped) == (kind, 1, bad)
    assert model.coefficients == pytest.approx([1, 2], abs=4 * model.std_errors.max())
    shuffle = np.random.default_rng(1).permutation(rows)
    other = pf.fit(1e6 + 50 * x[shuffle], 1e-9 * y[shuffle])
    assert (other.noise, other.order, sorted(shuffle[other.dropped])) == (kind, 1, bad)
    assert 1e9 * other.predict(1e6 + 500).std_error[0] == pytest.approx(
        model.predict(10).std_error[0], rel=1e-3
    )
    assert pf.load(model.save(tmp_path)).predict([3, 70]).equals(model.predict([3, 70]))


@pytest.mark.parametrize("kind", ["proportional", "shared", "serial"])
def test_a_textbook_fit_is_unchanged_and_names_the_remedy(kind):
    x, y = noise_of(kind, 200)
    model = pf.fit(x, y, order=1)
    assert model.coefficients == pytest.approx(np.polyfit(x, y, 1)[::-1], rel=1e-10)
    assert f"`noise={kind}`" in " ".join(model.warnings)
    mended = pf.fit(x, y, order=1, noise=kind)
    assert (mended.noise, mended.warnings) == (kind, [])


def test_no_polynomial_follows_a_thermistor(cli):
    file = AWKWARD / "thermistor.csv"
    assert "No polynomial follows" in flat(cli("fit", file, "--no-plots").stdout)
    table = pd.read_csv(file).sort_values("R")
    between = np.linspace(table.R.min(), table.R.max(), 2000)
    assert np.abs(pf.load(latest())(between) - np.interp(between, table.R, table["T"])).max() < 40
    assert "blow up" in cli("fit", file, "--order", 12, "--no-plots").stderr


def test_outliers_that_mask_each_other(cli):
    file = AWKWARD / "masked-outliers.csv"
    result = cli("fit", file, "--no-plots")
    assert "lines 6, 12, 17" in " ".join(result.stdout.splitlines()[:5])
    assert (record()["dropped"], record()["selected"]["order"]) == ([6, 12, 17], 2)
    assert list(pd.read_csv(latest("residuals.csv")).query("not used").line) == [6, 12, 17]
    for keys in (["--order", 2], ["outliers=keep"]):
        warned = cli("fit", file, *keys, "--no-plots").stderr
        assert all(f"line {line} " in warned for line in (6, 12, 17))
        assert (record()["dropped"], pf.load(latest()).rows) == ([], 21)
    cli("fit", file, "--order", 2, "outliers=drop", "--no-plots")
    assert record()["dropped"] == [6, 12, 17]


def test_moderate_outliers_cannot_mask_each_other():
    x, y = noise_of("constant", 30)
    y[[4, 12, 20, 27]] += 0.9
    assert list(pf.fit(x, y, order=1).residuals.query("outlier").position) == [4, 12, 20, 27]


def test_a_mistyped_x_leaves_the_range():
    model = pf.fit(data=AWKWARD / "mistyped-x.csv")
    assert (model.order, model.dropped, model.x_range) == (1, [5], (0, 10))


def test_dropping_never_passes_a_bad_unit(cli):
    result = cli("fit", AWKWARD / "masked-outliers.csv", "--max-residual", 0.01, status=1)
    assert "Failed" in result.stderr
    assert record()["checks"][0]["value"] == pytest.approx(0.2, abs=0.002)


@pytest.mark.parametrize("select", ["auto", "mdl", "bic"])
@pytest.mark.parametrize(("name", "intercept"), [("nine-decades", 0), ("pinned-point", 1)])
def test_errors_of_very_different_sizes(name, intercept, select):
    model = pf.fit(data=AWKWARD / f"{name}.csv", y_err="e", select=select)
    assert (model.order, model.status) == (1, "optimal")
    assert model.coefficients == pytest.approx([intercept, 2], abs=0.05)


def test_one_step_of_a_coarse_instrument_is_no_outlier():
    for step in (0.1, 0.00488):
        y = np.full(40, 5.0)
        y[[3, 17, 30]] += step
        assert pf.fit(range(40), y).dropped == []


def test_a_typo_in_an_exact_table():
    x = np.arange(12.0)
    model = pf.fit(x, np.where(x == 4, 61, x**2))
    assert (model.dropped, list(model.coefficients)) == ([4], pytest.approx([0, 0, 1], abs=1e-12))


def test_too_few_rows_give_the_plain_fit():
    model = pf.fit([0, 1, 2, 3, 4], [1, 3.1, 40, 7, 9.1])
    assert (model.dropped, model.noise) == ([], "constant")
    assert "too few to judge" in flat(model.summary())


def test_replicates_sorted_by_y_show_no_structure():
    random, x = np.random.default_rng(3), np.repeat(np.arange(6.0), 30)
    y = x + random.normal(size=180)
    ordered = np.lexsort((y, x))
    assert pf.fit(x[ordered], y[ordered], order=1).warnings == []
    assert pf.fit(x[ordered], y[ordered]).noise == "constant"


def test_a_million_rows_with_a_short_drift():
    x = np.linspace(0, 1, 1_000_000)
    y = x + lfilter([1], [1, -0.5], np.random.default_rng(4).normal(size=len(x)))
    assert "`noise=serial`" in pf.fit(x, y, order=1).warnings[-1]
    assert pf.fit(x, y).noise == "serial"
    # The mean of n such values has the variance 1 / (n (1 - 0.5)^2), and so has the curve's middle.
    middle = pf.fit(x, y, order=1, noise="serial").predict(0.5)
    assert middle.std_error[0] == pytest.approx(0.002, rel=0.1)


@pytest.mark.parametrize("sd", [0.01, 0.2])
def test_the_grid_is_widened_only_where_that_helps(sd):
    random, x = np.random.default_rng(5), np.linspace(0, 1, 400)
    y = np.sin(16 * np.pi * x) + sd * random.normal(size=400)
    (warning,) = pf.fit(x, y).warnings
    wider = pf.fit(x, y, order=warning.partition("Widen the grid, as in `order=")[2][:-2])
    assert wider.residual_sd == pytest.approx(sd, rel=0.15)
    wandering = x + lfilter([1], [1, -0.95], sd * random.normal(size=400))
    spiked = np.where(x == 1, 500, x + sd * random.normal(size=400))
    for y in (wandering, spiked):
        assert "Widen" not in " ".join(pf.fit(x, y, select="mdl").warnings)


@pytest.mark.parametrize(
    ("keys", "word"),
    [
        ({"noise": "shared"}, "no x repeats"),
        ({"noise": "serial", "sigma": 1}, "Remove one"),
        ({"noise": 0.1}, "`sigma`"),
        ({"outliers": "yes"}, "`outliers`"),
    ],
)
def test_what_cannot_be_decided_is_refused(keys, word):
    with pytest.raises(pf.PolyfitError, match=word):
        pf.fit(*noise_of("constant", 20), **keys)


def test_rows_that_repeat_exactly_count_once():
    x, y = noise_of("constant", 15)
    once, twice = pf.fit(x, y), pf.fit(np.tile(x, 2), np.tile(y, 2))
    assert (twice.order, twice.noise) == (1, "shared")
    pd.testing.assert_frame_equal(twice.predict(x), once.predict(x), rtol=1e-5)


@pytest.mark.parametrize(
    ("rows", "bad"), [(200, range(60, 66)), (5000, range(9, 14)), (40, range(2))]
)
def test_a_stuck_logger(rows, bad):
    x, y = noise_of("constant", rows)
    y[bad] = -9999
    assert pf.fit(x, y).dropped == list(bad)


@pytest.mark.parametrize("rows", [40, 200])
def test_a_step_is_not_a_drift(rows):
    x, y = noise_of("constant", rows)
    model = pf.fit(x, y - 2 * x + 10 * (x > 50))
    assert (model.noise, model.dropped) == ("constant", [])
    assert "No polynomial follows" in " ".join(model.warnings)


def test_one_spike_on_a_flat_line_is_only_an_outlier():
    (warning,) = pf.fit(range(40), 3.0 + (np.arange(40) == 7)).warnings
    assert "position 7" in warning


def test_a_textbook_fit_to_standards_names_proportional_noise():
    x = np.repeat([1, 2, 5, 10, 20, 50, 100, 200, 500, 1000.0], 3)
    y = x * (1 + 0.02 * np.random.default_rng(0).normal(size=30))
    assert "`noise=proportional`" in " ".join(pf.fit(x, y, order=1).warnings)
