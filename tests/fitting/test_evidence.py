"""Ridge read as a Gaussian prior."""

import io

import numpy as np
import pandas as pd
import pytest
from conftest import CONFIGS, flat, latest

import polyfit_cli as pf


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
