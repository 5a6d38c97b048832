"""Each shortcut for large input against its plain twin."""

import numpy as np
import pytest
from oracle import Exact

import polyfit_cli as pf
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.reduce import crowded
from polyfit_cli.core.reduce import triangle as reduction
from polyfit_cli.core.reduce.gram import by_gram
from polyfit_cli.core.reduce.householder import by_householder
from polyfit_cli.core.ridge import optimum
from polyfit_cli.core.sample import Sample

SPREADS = {
    "uniform": lambda random, n: random.uniform(3, 7, n),
    "sorted": lambda random, n: np.linspace(1.7e9, 1.7e9 + 500, n),
    "cycled": lambda random, n: np.resize(np.arange(16.0), n),
    "normal": lambda random, n: random.normal(0, 1, n),
    "skewed": lambda random, n: random.exponential(1, n),
    "one far point": lambda random, n: np.append(random.uniform(0, 1, n - 1), 3),
}


@pytest.mark.parametrize("noise", [0.1, 1e-9])
@pytest.mark.parametrize("spread", SPREADS)
def test_many_points_fit_as_exact_arithmetic_does(spread, noise):
    random = np.random.default_rng(1)
    x = SPREADS[spread](random, 2500)
    t = (x - x.min()) / np.ptp(x)
    y, y_err = 50 + t**3 - t + random.normal(0, noise, len(x)), random.uniform(1, 2, len(x))
    model = pf.fit(x, y, y_err=y_err, scale_errors=True, order=5)
    exact = Exact(x, y, 5, y_err=y_err)
    assert model(x[:99]) == pytest.approx(exact(x[:99]), rel=1e-12)
    assert model.std_errors == pytest.approx(exact.std_errors(), rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("size", "origin", "xs"), [(1, False, 1), (10, True, 1), (10, False, 3), (80, False, 1)]
)
def test_moments_give_the_triangle_that_reflections_give(size, origin, xs):
    random = np.random.default_rng(2)
    x = random.uniform(1, 2, (xs, 30_000))
    sample = Sample(x, 100 + np.sin(5 * x) + random.normal(0, 1e-3, (3, 30_000)))
    space = Space(1, 2, origin)
    (r, z, outside), (plain_r, plain_z, plain_outside) = (
        route(sample, space, size) for route in (by_gram, by_householder)
    )
    signs = np.sign(plain_r.diagonal(0, 1, 2))
    assert r == pytest.approx(signs[..., None] * plain_r, abs=1e-12 * r.max())
    assert z == pytest.approx(signs * plain_z, abs=1e-13 * z.max())
    assert outside == pytest.approx(plain_outside, rel=1e-10)


@pytest.mark.parametrize("intercept", ["free", "none"])
@pytest.mark.parametrize("spread", SPREADS)
def test_crowded_points_fit_as_exact_arithmetic_does(monkeypatch, spread, intercept):
    monkeypatch.setattr(crowded, "FEWEST", 0)
    monkeypatch.setattr(crowded, "PIECE", 3000)
    monkeypatch.setattr(reduction, "by_gram", lambda *_: None)
    random = np.random.default_rng(4)
    x = SPREADS[spread](random, 3100)
    y = np.cos(4 * (x - x.min()) / np.ptp(x)) + random.normal(0, 0.01, len(x))
    model = pf.fit(x, y, order=7, intercept=intercept, lambda_=1e-9)
    exact = Exact(x, y, 7, 1e-9, "scaled", intercept)
    assert model(x[::31]) == pytest.approx(exact(x[::31]), abs=1e-11)
    assert model.residual_sd**2 * (len(x) - model.dof) == pytest.approx(float(exact.rss), rel=1e-11)


def test_moments_are_not_used_where_they_would_lose_digits():
    x = np.random.default_rng(3).exponential(1, (1, 30_000))
    assert by_gram(Sample(x, np.sin(x)), Space(x.min(), x.max()), 12) is None


@pytest.mark.parametrize("basis", ["monomial", "legendre"])
def test_envelopes_mark_what_every_lambda_would(monkeypatch, basis):
    keys = {"order": [5, 14, 25, 40], "sample_size": 15, "spacing": "random", "basis": basis}
    keys.update(lambda_=np.logspace(-40, 2, 60), repeats=20)
    quick = pf.run(keys).metrics.status
    monkeypatch.setattr(optimum, "ENVELOPES", 1000)
    assert list(quick) == list(pf.run(keys).metrics.status)
    assert set(quick) == {"optimal", "inaccurate"}


@pytest.mark.parametrize("spread", SPREADS)
def test_many_points_are_put_in_order(spread):
    random = np.random.default_rng(5)
    x = random.permutation(np.append(SPREADS[spread](random, 30_000), 1e30))
    ordered = Sample(x[None], -x[None]).ascending
    assert list(ordered.sample.x[0]) == sorted(x) == list(x[ordered.rows])
