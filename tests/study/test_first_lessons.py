"""The bundled experiments give the medians of an independent implementation, within 20%."""

import numpy as np
import pytest
from conftest import CONFIGS

import polyfit_cli as pf


def run(name, **keys):
    return pf.run(CONFIGS / f"{name}.yaml", **{"repeats": 400, "seed": 0, **keys})


def near(*values):
    return pytest.approx(list(values), rel=0.2)


USUAL = {"spacing": "half-open", "sigma": 0.05}  # the setting of most lab exercises


def test_overfit():
    metrics = run("overfit").metrics
    assert metrics.train_rmse.is_monotonic_decreasing
    assert metrics.train_rmse[9] < 1e-12
    assert list(metrics.true_rmse[[0, 1, 3, 5, 9]]) == near(0.71, 0.48, 0.18, 0.20, 0.58)
    assert metrics.true_rmse.idxmin() == 3
    usual = run("overfit", **USUAL).metrics
    assert list(usual.train_rmse[[1, 3]]) == near(0.46, 0.082)
    assert list(usual.true_rmse[[0, 1, 3, 5, 9]]) == near(0.71, 0.45, 0.085, 0.051, 1.9)
    assert list(usual.bias2[7:]) == pytest.approx([1.03e-7, 9.38e-6, 2.36e-10], rel=0.005)


def test_sample_size():
    assert list(run("sample-size").metrics.true_rmse) == near(0.59, 0.20, 0.12, 0.088)
    assert list(run("sample-size", **USUAL).metrics.true_rmse) == near(1.9, 0.056, 0.023, 0.016)


def test_noise():
    assert list(run("noise").metrics.true_rmse) == near(0.059, 0.20, 0.59)


def test_lambda():
    lambdas = [1e-12, 1e-9, 1e-4, 1, 100, 1e-40, 0]
    errors = run("lambda", lambda_=lambdas).metrics.true_rmse
    assert list(errors[:5]) == near(0.34, 0.26, 0.185, 0.52, 0.70)
    results = run("lambda", **USUAL)
    validation = results.metrics.validation_rmse
    assert min(validation.iloc[0], validation.iloc[-1]) > 5 * validation.min()
    assert np.ptp(np.log10(results.selection["lambda"].quantile([0.05, 0.95]))) > 4.5
    errors = run("lambda", lambda_=lambdas, **USUAL).metrics.true_rmse
    assert list(errors[:5]) == near(0.52, 0.20, 0.059, 0.52, 0.69)
    assert errors[5] == pytest.approx(errors[6], rel=1e-9)


def test_solvers():
    metrics = run("solvers", repeats=100).metrics.set_index("solver")
    assert set(metrics.status[~metrics.index.str.match("sgd|adam")]) == {"optimal"}
    steps = metrics.iterations[["gd", "gd-exact", "nesterov", "cg-fixed", "cg", "pcg"]]
    assert list(steps) == near(25_000, 12_500, 3_300, 560, 7, 6)
    assert list(run("solvers", solver="cg-backtracking").metrics.iterations) == near(500)
    hard = run("solvers", sample_size=10, lambda_=0, solver=["pcg", "cg"]).metrics
    assert list(hard.iterations) == near(10, 35)
    assert set(hard.status) == {"optimal"}


def test_textbook_stopping():
    _, gd, cg = run("textbook-stopping", repeats=100).metrics.itertuples()
    assert gd.status == cg.status == "stopped_early"
    assert 45_000 <= gd.iterations <= 75_000
    assert [cg.iterations, gd.gap] == near(5, 3e-2)
    assert 1e-3 <= cg.gap <= 1e-2


def test_step_size():
    results = run("step-size", repeats=100)
    _, large, small, backtracking = results.metrics.itertuples()
    assert large.status == "diverged"
    limit = results.warnings[-1].split("stable step is ")[1].split(";")[0]
    assert [float(limit), small.iterations] == near(0.011, 19_000)
    assert 900 <= backtracking.iterations <= 4_500
    assert small.status == backtracking.status == "stopped_early"


def test_high_order():
    metrics = run("high-order", repeats=5).metrics.set_index(["order", "lambda"])
    assert metrics.status[100, 0] == "inaccurate"
    assert metrics.true_rmse[100, 0] > 1e3
    assert metrics.status[100, 0.001] == "optimal"
    assert metrics.true_rmse[100, 0.001] < 0.15
    (small,) = run(
        "high-order", repeats=5, sample_size=30, order=30, lambda_=0.001
    ).metrics.itertuples()
    assert small.status == "optimal"
    assert small.true_rmse < 0.25
