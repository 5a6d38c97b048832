"""Bias and variance, evidence, double descent, early stopping and Runge's phenomenon."""

import numpy as np
import pytest
from conftest import CONFIGS

import polyfit_cli as pf
from polyfit_cli.core.solvers import solve
from polyfit_cli.study import job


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
def test_bias_and_variance_follow_their_definitions(spacing, monkeypatch):
    monkeypatch.setattr(job, "CHUNK_REPEATS", 7)
    results = pf.run(order=3, sample_size=20, sigma=0.3, repeats=30, spacing=spacing, mu=0.1)
    sample, x = results.spec.population.training(20, 0.3, range(30)), (np.arange(1000) + 0.5) / 1000
    curves = np.array(
        [
            np.polyval(np.polyfit(*xy, 3), x)
            for xy in zip(*np.broadcast_arrays(sample.x, sample.y), strict=True)
        ]
    )
    (row,) = results.metrics.itertuples()
    assert row.variance == pytest.approx(curves.var(axis=0, ddof=1).mean(), rel=1e-10)
    truth = np.sin(2 * np.pi * x)
    if spacing == "random":  # they add up to the true error
        assert row.bias2 + row.variance == pytest.approx(np.mean((curves - truth) ** 2), rel=1e-10)
    else:
        expected = np.polyval(np.polyfit(sample.x[0], np.sin(2 * np.pi * sample.x[0]) + 0.1, 3), x)
        assert row.bias2 == pytest.approx(np.mean((expected - truth) ** 2), rel=1e-10)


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


def test_the_figure_keeps_the_peak_and_draws_only_a_resolved_bias():
    axes = pf.run(CONFIGS / "double-descent.yaml").plot("bias-variance").axes[-1]
    bias, variance, _ = (line.get_ydata() for line in axes.get_lines())
    assert bias[0] == pytest.approx(0.5, abs=0.01)  # the mean of sin^2
    assert np.isnan(bias[6:21]).all()
    assert variance.argmax() == 14  # as many weights as points
    assert variance.max() < axes.get_ylim()[1]


def test_an_exact_bias_is_drawn_however_small():
    axes = pf.run(CONFIGS / "overfit.yaml", repeats=3).plot("bias-variance").axes[-1]
    assert np.isfinite(axes.get_lines()[0].get_ydata()).all()


def test_every_path_is_drawn_or_the_figure_says_so():
    figure = pf.run(CONFIGS / "solvers.yaml", order=1).plot("paths")
    assert len(figure.axes) == 14  # all but `direct` and `normal`
    many = pf.run(order=1, solver={"name": "gd", "step": {"linspace": [0.01, 0.1, 20]}})
    for name in ("paths", "convergence"):
        assert many.plot(name).texts[1].get_text().endswith("16 of 20 solvers")
