"""`tolerance`, `pieces` and `knots`, from the command to the compiled code."""

import ctypes
import shlex
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from conftest import flat, latest, record

import polyfit_cli as pf

X = np.linspace(-1, 1, 401)


def runge(x):
    return 1 / (1 + 100 * x**2)


def test_the_tolerance_gives_chebyshevs_error(cli, points):
    # The best quartic misses x^5 by 2^-4, at the extremes of T5. It is a cubic.
    x = np.cos(np.linspace(0, np.pi, 201))
    shown = cli("fit", points(x, x**5), "--tolerance", 0.07, "--expect", "order == 3").stdout
    found = record()
    assert (found["selected"]["order"], found["selected"]["pieces"]) == (3, 1)
    assert found["metrics"]["max_residual"] == pytest.approx(1 / 16, rel=1e-9)
    assert [check["passed"] for check in found["checks"]] == [True, True]
    assert pd.read_csv(latest("metrics.csv")).coefficients.tolist() == [1, 2, 3, 4]
    assert {path.name for path in latest().iterdir()} == {
        *("spec.yaml", "run.json", "model.json", "report.md", "report.html"),
        *("metrics.csv", "coefficients.csv", "residuals.csv"),
        *("fit.png", "residuals.png", "error-by-coefficients.png"),
    }
    assert max(map(len, shown.splitlines())) <= 80
    assert len(shown.splitlines()) <= 24


@pytest.mark.parametrize(
    "keys", ["tolerance=0.5%", "pieces=auto", "knots=-0.2,0,0.2", "pieces=4 objective=minimax"]
)
def test_the_saved_spec_gives_the_same_model(cli, points, keys):
    cli("fit", points(X, runge(X)), *keys.split(), "--no-plots")
    first = latest("model.json").read_bytes()
    cli("run", latest("spec.yaml"), "--no-plots")
    assert latest("model.json").read_bytes() == first
    assert pf.load(latest()).pieces == record()["selected"]["pieces"] > 1


@pytest.mark.parametrize(("rows", "order"), [("y <= 0", 7), ("0 <= y <= 500", 9), ("y >= 500", 5)])
def test_type_k_in_three_ranges(reference, rows, order):
    model = pf.fit(data=reference / "calibration/its90-type-k.csv", where=rows, tolerance=0.05)
    assert (model.order, model.pieces, model.status) == (order, 1, "optimal")
    assert model.residuals.residual.abs().max() <= 0.05


@pytest.mark.parametrize(("order", "pieces"), [(3, 7), (5, 4)])
def test_type_k_whole(reference, order, pieces):
    table = pd.read_csv(reference / "calibration/its90-type-k.csv")
    model = pf.fit(data=table, order=order, tolerance=0.05)
    assert model.pieces == pieces
    assert np.abs(model(table.emf_mV) - table.temperature_C).max() <= 0.05


def test_titanium(reference):
    model = pf.fit(data=reference / "calibration/titanium.csv", pieces=6)
    assert np.linalg.norm(model.residuals.residual) <= 1.05 * 0.08748


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
def test_compiled_code_is_within_the_tolerance_at_rows_and_between(cli, points, tmp_path):
    x = np.linspace(-1, 1, 2000)
    cli("fit", points(x, runge(x)), "--tolerance", 1e-3, "--no-plots")
    (tmp_path / "f.c").write_text(cli("export", latest(), "--to", "c").stdout, encoding="utf-8")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "f.so", "f.c", "-lm"], check=True)
    function = ctypes.CDLL(str(tmp_path / "f.so")).polyfit_eval
    function.restype, function.argtypes = ctypes.c_double, [ctypes.c_double]
    for at in (x, (x[1:] + x[:-1]) / 2):
        assert np.abs([function(v) for v in at] - runge(at)).max() <= 1e-3


def test_a_tolerance_below_the_scatter_fails(cli, points):
    # No smooth curve does better than the line itself against errors that alternate.
    file = points(X, X + 0.1 * (-1.0) ** np.arange(len(X)))
    told = flat(cli("fit", file, "--tolerance", 0.01, "--no-plots", status=1).stderr)
    assert "The least error that was found is 0.1, with order 1" in told
    assert not record()["checks"][0]["passed"]


@pytest.mark.parametrize("tolerance", [0.5, 30, "0.1%"])
def test_a_tolerance_is_in_own_units(tolerance):
    t = np.linspace(250, 400, 300)
    r = 1e3 * np.exp(3500 * (1 / t - 1 / 298) + 0.1 * np.sin(t / 20))
    model = pf.fit("1/t", "ln(r)", data=pd.DataFrame({"t": t, "r": r}), tolerance=tolerance)
    assert (np.abs(model(t) - r) <= (r / 1000 if tolerance == "0.1%" else tolerance)).all()
    assert not model.warnings


def test_knots_are_in_own_units():
    x = np.geomspace(1, 100, 41)
    table = pd.DataFrame({"a": x, "b": np.abs(np.log(x / 10))})
    model = pf.fit("ln(a)", "b", 1, data=table, knots=10)
    assert model.knots == pytest.approx([10])
    assert model(x) == pytest.approx(table.b.to_numpy(), abs=1e-12)


def test_weights_choose_among_the_curves_within_a_tolerance():
    # The weighted best constant is 0.1, and 0.4 is the nearest that is within 0.6 of both.
    model = pf.fit([0, 1], [0, 1], 0, y_err=[1, 9], tolerance=0.6)
    assert model(0) == pytest.approx(0.4, abs=1e-3)
    assert model(0) >= 0.4


def test_a_missed_tolerance_fails_only_its_group(cli, points):
    y = np.concatenate([runge(X), X, 0.1 * (-1.0) ** np.arange(len(X))])
    file = points(np.tile(X, 3), y, unit=np.repeat([1, 2, 3], len(X)))
    cli("fit", file, "--x", "x", "--y", "y", "--by", "unit", "--tolerance", 0.01, status=1)
    fits = pd.read_csv(latest("fits.csv"))
    assert fits.passed.tolist() == [True, True, False]
    assert (fits.pieces > 1).tolist() == [True, False, False]
    assert fits.c1[1] == pytest.approx(1)


def test_groups_from_python_keep_their_pieces():
    models = pf.fit(X, np.column_stack([np.abs(X), 2 * np.abs(X)]), 1, knots=0)
    assert [model(-0.5) for model in models.values()] == pytest.approx([0.5, 1])


def test_results_save_a_folder(tmp_path):
    results = pf.run(data=pd.DataFrame({"x": X, "y": runge(X)}), tolerance=0.01, max_residual=1e-9)
    assert "max_residual" in results.warnings[0]
    again = pf.run(results.save(tmp_path / "run", plots=False) / "spec.yaml")
    pd.testing.assert_frame_equal(again.metrics, results.metrics)


def test_the_suggested_command_runs(cli, points):
    x = np.linspace(-1, 1, 2000)
    shown = cli("fit", points(x, np.abs(x)), "--where", "x < 0.9", "--no-plots").stdout
    [command] = [line for line in shown.splitlines() if line.startswith("polyfit fit")]
    assert command.endswith("--where 'x < 0.9' --pieces auto")
    cli(*shlex.split(command)[1:], "--no-plots")


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ("knots=2", "outside the range"),
        ("knots=2024-03-02", "x holds numbers"),
        ("knots=2 objective=minimax", "outside the range"),
        ("knots=0.001,0.002 objective=minimax", "too few points"),
        ("pieces=200 objective=minimax", "distinct x"),
        ("pieces=auto objective=minimax", "needs a `tolerance`"),
        ("pieces=3 knots=0", "cannot go with `knots`"),
        ("pieces=3 intercept=none", "origin"),
        ("pieces=3 lambda=1", "no penalty"),
        ("pieces=3 --robust", "`objective`"),
        ("pieces=3 noise=serial", "no noise model"),
        ("tolerance=1 --monotone", "not constrained"),
        ("tolerance=1 holdout=0.2", "every row"),
        ("tolerance=1 x_err=0.1", "x as exact"),
        ("tolerance=1 outliers=drop", "every point"),
        ("tolerance=1 objective=least-squares", "must be `minimax`"),
        ("tolerance=0", "above 0"),
        ("tolerance=1%", "y is 0 on line 202"),
    ],
)
def test_what_cannot_be_done_is_refused(cli, points, tmp_path, keys, told):
    assert told in flat(cli("fit", points(X, X), *keys.split(), status=2).stderr)
    assert not (tmp_path / "results").exists()


def test_a_spline_of_one_piece_is_a_polynomial(tmp_path):
    model = pf.load(pf.fit(X, X**3, pieces="auto").save(tmp_path))
    assert model.coefficients == pytest.approx([0, 0, 0, 1], abs=1e-12)


def test_minimax_errors_are_not_taken_for_outliers_or_structure():
    assert pf.fit(X, np.exp(X), 3, objective="minimax").warnings == []


def test_a_spline_names_outliers_that_hide_each_other(cli, points):
    from scipy.interpolate import make_lsq_spline

    x, bad = np.linspace(0, 10, 40), [5, 17, 30]
    y = np.maximum(x - 5, 0) ** 3 / 20 + np.random.default_rng(0).normal(0, 0.1, 40)
    y[bad] += [5, -7, 4]
    told = flat(cli("fit", points(x, y), "knots=5").stderr)
    assert "3 outliers" in told
    assert "structure" not in told
    table = pd.read_csv(latest("residuals.csv"))
    assert table.index[table.outlier].tolist() == bad
    rest = np.delete(x, bad), np.delete(y, bad)
    spline = make_lsq_spline(*rest, [0] * 4 + [5] + [10] * 4)
    design = spline.design_matrix(x, spline.t, 3).toarray()
    leverage = np.square(design[bad] @ np.linalg.pinv(np.delete(design, bad, 0))).sum(axis=1)
    variance = np.square(rest[1] - spline(rest[0])).sum() / (37 - 5) * (1 + leverage)
    expected = (y - spline(x))[bad] / np.sqrt(variance)
    assert table.studentized[bad].to_numpy() == pytest.approx(expected)
    report = latest("report.md").read_text(encoding="utf-8")
    assert "## Uncertainty" in report
    assert "## Error at each point" in report


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_spline_warns_of_structure_and_seldom_of_clean_points():
    rng, x = np.random.default_rng(1), np.linspace(0, 10, 30)
    y = np.maximum(x - 2, 0) + rng.normal(0, 0.05, (200, 30))
    assert "structure" in pf.fit(x, y[0], 1, knots=8).warnings[-1]
    assert sum(bool(pf.fit(x, each, 1, knots=2).warnings) for each in y) <= 6


@pytest.mark.parametrize(
    ("form", "knot"),
    [("%Y-%m-%d %H:%M", "2024-3-2"), ("%d.%m.%Y %H:%M", "02.03.2024"), ("%Y-%m-%d %H:%M", "0.75")],
)
def test_a_knot_may_be_a_date(cli, write, form, knot):
    times = pd.date_range("2024-03-01 06:00", periods=48, freq="h")
    table = pd.DataFrame({"t": times.strftime(form), "v": np.abs(np.arange(48) - 18) / 24})
    keys = f"knots={knot}", f"date_format={form}", "order=1", "--no-plots"
    shown = flat(cli("fit", write(table.to_csv(index=False)), *keys).stdout)
    assert "Joins at t = 0.75 days since 2024-03-01T06:00 (2024-03-02)" in shown
    cli("run", latest("spec.yaml"), "--no-plots")
    assert pf.load(latest()).knots == pytest.approx([18 / 24])
    assert pf.fit(times, table.v.to_numpy(), 1, knots=times[18]).knots == pytest.approx([18 / 24])
