"""Bias and variance, evidence, double descent, early stopping and Runge's phenomenon."""

import io

import numpy as np
import pandas as pd
import pytest
from conftest import CONFIGS, flat, latest

import polyfit_cli as pf
from polyfit_cli.core.solvers import solve
from polyfit_cli.data import drawn
from polyfit_cli.experiment import job


def test_bias_and_variance_reach_their_limits():
    metrics = pf.run(CONFIGS / "bias-variance.yaml").metrics.set_index(["order", "lambda"])
    limits = {
        (1, 0): (0.200, 0.0069),
        (3, 0): (0.0049, 0.0130),
        (9, 0): (0, 0.0326),
        (9, 0.001): (0.0042, 0.0148),
        (9, 1): (0.177, 0.0067),
    }
    for cell, expected in limits.items():
        assert (metrics.bias2[cell], metrics.variance[cell]) == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("spacing", ["even", "random"])
def test_bias_and_variance_add_up_to_the_true_error(spacing, monkeypatch):
    monkeypatch.setattr(job, "CHUNK_REPEATS", 7)
    results = pf.run(order=3, sample_size=20, sigma=0.3, repeats=30, spacing=spacing, mu=0.1)
    sample, x = drawn.training(results.spec, 20, 0.3, range(30)), (np.arange(1000) + 0.5) / 1000
    curves = np.array(
        [
            np.polyval(np.polyfit(*xy, 3), x)
            for xy in zip(*np.broadcast_arrays(sample.x, sample.y), strict=True)
        ]
    )
    (row,) = results.metrics.itertuples()
    assert row.variance == pytest.approx(curves.var(axis=0).mean(), rel=1e-10)
    assert row.bias2 + row.variance == pytest.approx(
        np.mean((curves - np.sin(2 * np.pi * x)) ** 2), rel=1e-10
    )
    assert row.bias2 + row.variance == pytest.approx((results.selection.true_rmse**2).mean())


def log_density(y, covariance):
    return -(np.linalg.slogdet(2 * np.pi * covariance)[1] + y @ np.linalg.solve(covariance, y)) / 2


@pytest.mark.parametrize("order", [0, 3, 14])
@pytest.mark.parametrize("noise", ["sigma", "y_err", "unknown"])
@pytest.mark.parametrize("intercept", ["penalized", "free"])
def test_evidence_is_the_gaussian_density(points, order, noise, intercept):
    random = np.random.default_rng(3)
    x, y_err = random.uniform(-1, 1, 12), random.uniform(0.1, 0.4, 12)
    y, lam, wide = 1 + np.sin(3 * x) + random.normal(0, 0.2, 12), 0.03, 1e7
    keys = {"sigma": {"sigma": 0.2}, "y_err": {"y_err": "e"}, "unknown": {}}[noise]
    metrics = pf.run(
        data=points(x, y, e=y_err),
        order=order,
        lambda_=lam,
        basis="monomial",
        intercept=intercept,
        select="evidence",
        **keys,
    ).metrics

    def direct(sigma):
        design, prior = np.vander(x, order + 1, increasing=True), np.full(order + 1, sigma**2 / lam)
        flat_prior = 0
        if intercept == "free":  # the limit of a wide prior, over that prior's height
            prior[0], flat_prior = wide, np.log(2 * np.pi * wide) / 2
        errors = np.diag(y_err**2) if noise == "y_err" else sigma**2 * np.eye(12)
        return log_density(y, errors + design * prior @ design.T) + flat_prior

    sigmas = {"sigma": [0.2], "y_err": [1.0], "unknown": np.geomspace(0.05, 2, 4000)}[noise]
    assert metrics.log_evidence[0] == pytest.approx(max(map(direct, sigmas)), abs=1e-5)


def test_an_estimated_sigma_is_declared(cli):
    result = cli("fit", CONFIGS / "calibration.csv", "lambda=1e-6", "select=evidence", "--no-plots")
    assert "sigma estimated" in flat(result.stdout)


def test_bishops_bayesian_curve(cli, reference):
    keys = ["basis=monomial", "intercept=penalized", "lambda=0.005/11.1", "sigma=11.1^-0.5"]
    fit = ["fit", reference / "textbook/bishop.csv", *keys, "select=evidence", "--no-plots"]
    cli(*fit, "order=0..9")
    evidence = (
        "-23.1027 -17.8842 -20.3088 -13.9341 -13.7129 -14.3587 -14.9812 -15.4811 -15.9059 -16.2903"
    )
    assert list(pd.read_csv(latest("metrics.csv")).log_evidence) == pytest.approx(
        list(map(float, evidence.split())), abs=5e-5
    )
    assert pf.load(latest()).order == 4
    cli(*fit, "order=9")
    table = pd.read_csv(io.StringIO(cli("predict", latest(), 0, 0.5, 1).stdout))
    assert list(table.y) == pytest.approx([0.432583, 0.185000, 0.253536], abs=5e-7)
    assert list(table.std_error) == pytest.approx([0.266491, 0.168808, 0.297441], abs=5e-7)


def test_the_predictive_band_narrows_as_points_are_added():
    x = np.linspace(0, 1, 50)
    widths = [
        pf.run(CONFIGS / "bayes.yaml", order=9, sample_size=n).model.predict(x).std_error.mean()
        for n in (4, 10, 25)
    ]
    assert widths == sorted(widths, reverse=True)


def test_double_descent():
    metrics = pf.run(CONFIGS / "double-descent.yaml", repeats=400).metrics.set_index("order")
    assert list(metrics.true_rmse[[3, 50, 100]]) == pytest.approx([0.14, 0.40, 0.28], rel=0.2)
    assert metrics.true_rmse[14] > 1000
    assert metrics.true_rmse.idxmax() == 14
    assert metrics.status[100] == "min_norm"


def test_early_stopping_does_what_ridge_does():
    metrics = pf.run(CONFIGS / "early-stopping.yaml").metrics
    stopped = metrics[(metrics["lambda"] == 0) & (metrics.solver != "direct")]
    assert list(stopped.iterations.iloc[[0, -1]]) == [10, 1e6]
    assert stopped.train_rmse.is_monotonic_decreasing
    assert stopped.test_rmse.iloc[[0, -1]].min() > 1.3 * stopped.test_rmse.min()
    ridge = metrics.test_rmse[metrics.solver == "direct"]
    assert stopped.test_rmse.min() == pytest.approx(ridge.min(), rel=0.1)


def test_one_descent_serves_every_max_iter(monkeypatch):
    descents, descend = [], solve.descend
    monkeypatch.setattr(solve, "descend", lambda *given: descents.append(1) or descend(*given))
    together = pf.run(order=5, solver={"name": "gd", "max_iter": [300, 7, 40]}).metrics
    assert len(descents) == 1
    for budget, loss in zip([300, 7, 40], together.loss, strict=True):
        alone = pf.run(order=5, solver={"name": "gd", "max_iter": budget}).metrics
        assert alone.loss[0] == pytest.approx(loss, rel=1e-12)


@pytest.mark.parametrize("name", ["sgd", "adam"])
def test_batches_follow_the_seed(name):
    def loss(seed):
        solver = {"name": name, "max_iter": 50, "batch_size": 2}
        return pf.run(order=3, sigma=0, solver=solver, seed=seed).metrics.loss[0]

    assert loss(1) == loss(1) != loss(2)


def test_a_batch_of_every_point_is_gradient_descent():
    solvers = [{"name": "gd", "max_iter": 50}, {"name": "sgd", "max_iter": 50, "batch_size": 10}]
    gd, sgd = pf.run(order=3, lambda_=0.1, solver=solvers).metrics.loss
    assert sgd == pytest.approx(gd, rel=1e-12)


def test_runge():
    even, crowded = (
        pf.run(CONFIGS / "runge.yaml", spacing=spacing) for spacing in ("even", "chebyshev")
    )
    assert even.metrics.true_rmse[20] > 5
    assert crowded.metrics.true_rmse[20] < 0.01


@pytest.mark.parametrize(
    ("overrides", "word"),
    [
        (["select=evidence"], "lambda"),
        (["select=evidence", "lambda=1", "sigma=0"], "sigma"),
        (["solver={name: sgd, batch_size: 0}"], "batch_size"),
        (["solver={name: gd, batch_size: 2}"], "batch_size"),
    ],
)
def test_senseless_settings(cli, tmp_path, overrides, word):
    assert word in cli("run", CONFIGS / "overfit.yaml", *overrides, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_the_report_says_what_the_terminal_says(cli):
    shown = flat(cli("run", CONFIGS / "overfit.yaml", "repeats=3").stdout)
    report = latest("report.md").read_text(encoding="utf-8")
    verdict = next(line for line in report.splitlines() if line.startswith("**Selected"))
    assert verdict.strip("*") in shown
    assert "E(w) = 1/2 sum_i" in report
    assert latest("spec.yaml").read_text(encoding="utf-8") in report
    for figure in latest().glob("*.png"):
        assert f"]({figure.name})" in report


def test_a_name_stays_text_in_the_report(cli, write):
    cli("fit", write("a*/b,<b>[s](x)\n0,1\n1,3\n2,5.1\n3,7\n"), "--no-plots")
    assert "x is `a*/b`, 0 to 3; y is `<b>[s](x)`" in latest("report.md").read_text(
        encoding="utf-8"
    )
