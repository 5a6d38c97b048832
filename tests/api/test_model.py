"""What a Model and Results can do."""

import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import CONFIGS, flat, latest
from numpy.polynomial import Polynomial

import polyfit_cli as pf


@pytest.mark.parametrize("intercept", ["free", "none"])
def test_calculus(intercept):
    x, exact = np.linspace(-1, 4, 12), Polynomial.fromroots([0, 1, 3, 7])
    model = pf.fit(x, exact(x), order=4, intercept=intercept)
    assert model.derivative(x) == pytest.approx(exact.deriv()(x))
    assert model.integral(-1, x) == pytest.approx(exact.integ(lbnd=-1)(x))
    assert model.roots() == pytest.approx([0, 1, 3])
    assert model.extremes() == pytest.approx(exact.deriv().roots()[:2])
    assert model.to_numpy().convert(kind=Polynomial).coef == pytest.approx(exact.coef)


def test_calculus_far_from_the_origin():
    u = np.arange(11.0)
    model = pf.fit(1.7e9 + u, (u - 2) * (u - 7), order=2)
    assert model.roots() - 1.7e9 == pytest.approx([2, 7], abs=1e-6)
    assert model.derivative(1.7e9 + u) == pytest.approx(2 * u - 9, abs=1e-12)
    assert model.integral(1.7e9 + 2, 1.7e9 + 7) == pytest.approx(-125 / 6, rel=1e-13)


def test_roots_that_touch_or_end_the_range():
    x = np.linspace(0, 3, 7)
    assert pf.fit(x, x * (x - 2) ** 2, order=3).roots() == pytest.approx([0, 2], abs=1e-9)
    constant = pf.fit(x, 0 * x + 2, order=0)
    assert (len(constant.roots()), len(constant.extremes()), constant.derivative(1)) == (0, 0, 0)


def test_python_gives_what_the_command_gives(cli, tmp_path):
    file = CONFIGS / "calibration.csv"
    printed = cli("fit", file, "--order", 1, "--no-plots")
    with warnings.catch_warnings(action="error"):  # a textbook fit is checked only when asked
        model = pf.fit(order=1, data=file)
    assert model.warnings == json.loads(latest("run.json").read_text())["warnings"] != []
    assert model.save(tmp_path).read_bytes() == latest("model.json").read_bytes()
    assert model.export("c") == cli("export", latest(), "--to", "c").stdout
    pd.testing.assert_frame_equal(model.residuals, pd.read_csv(latest("residuals.csv")))
    assert model.r2 == pytest.approx(pd.read_csv(latest("metrics.csv")).r2[0], rel=1e-14)
    equation = printed.stdout[printed.stdout.index("y = ") : printed.stdout.index("Results:")]
    assert flat(equation) in flat(model.summary())


def test_an_automatic_fit_warns_at_once():
    x = np.linspace(0, 1, 400)
    y = np.sin(16 * np.pi * x) + 0.01 * np.random.default_rng(0).normal(size=400)
    with pytest.warns(UserWarning) as caught:
        model = pf.fit(x, y)
    assert [str(warning.message) for warning in caught] == model.warnings


def test_a_loaded_or_pickled_model(tmp_path):
    model = pf.fit([0, 1, 2, 3], [1, 3.1, 4.9, 7], order=1)
    loaded = pf.load(model.save(tmp_path / "deep/line.json"))
    assert loaded.predict(2).equals(model.predict(2))
    assert "y = 1.03 + 1.98*x" in loaded.summary()
    assert loaded.residuals.empty
    assert loaded.plot().axes[0].get_xlabel() == "x"
    assert pickle.loads(pickle.dumps(model)).summary() == model.summary()


def test_saved_results_are_the_commands_folder(cli):
    cli("run", CONFIGS / "overfit.yaml", "repeats=3")
    saved = pf.run(CONFIGS / "overfit.yaml", repeats=3).save("mine")
    assert {file.name for file in saved.iterdir()} == {file.name for file in latest().iterdir()}
    for name in ("metrics.csv", "spec.yaml", "model.json", "report.md", "fits.png"):
        assert (saved / name).read_bytes() == latest(name).read_bytes()


def test_saving_overwrites_nothing(write, tmp_path):
    own = write("precious", "data.csv")
    with pytest.raises(pf.PolyfitError, match=r"already holds data\.csv"):
        pf.run().save(tmp_path)
    assert (list(tmp_path.iterdir()), own.read_text()) == ([own], "precious")


def test_a_run_on_a_frame_can_be_saved_and_rerun(cli):
    days = pd.date_range("2024-01-01", periods=9, freq="36h")
    frame = pd.DataFrame({"other": 1.0, "y": np.sqrt(np.arange(9.0)), "when": days})
    pf.run({"order": 2, "x": "when"}, data=frame).save("first", plots=False)
    cli("run", "first/spec.yaml", "--no-plots")
    assert latest("metrics.csv").read_bytes() == Path("first/metrics.csv").read_bytes()


def test_a_function_is_judged():
    def ridge(x, y, lam):
        return np.linalg.solve(x.T @ x + lam * np.eye(x.shape[1]), x.T @ y)

    right = pf.run(order=3, lambda_=0.1, mine=ridge)
    assert (list(right.metrics.status), right.warnings) == (["optimal"] * 2, [])
    wrong = pf.run(order=3, lambda_=0.1, mine=lambda x, y, lam: ridge(x, y, 2 * lam))
    assert "factor of 2" in wrong.warnings[0]


def test_a_name_stays_text_in_html():
    x = pd.Series([0.0, 1, 2, 3], name="</p><script>")
    html = pf.fit(x, [1, 3.1, 4.9, 7], order=1)._repr_html_()
    assert "&lt;/p&gt;&lt;script&gt;" in html
    assert "<script>" not in html
