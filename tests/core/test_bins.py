"""On a long file, bins must give what a pass over every row gives."""

import numpy as np
import pandas as pd
import pytest
from numpy.polynomial import chebyshev

import polyfit_cli as pf
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.quadrature import known_rule
from polyfit_cli.core.reduce.triangle import reduce
from polyfit_cli.core.sample import Sample

ROWS = 300_011
X = {
    "even": lambda random: random.uniform(0, 2, ROWS),
    "crowded": lambda random: random.normal(1, 0.2, ROWS),
    "few levels": lambda random: random.integers(0, 23, ROWS) / 11,
    "two clusters": lambda random: random.uniform(0, 0.3, ROWS) + random.choice([0, 1.7], ROWS),
    "one far off": lambda random: np.append(random.uniform(0, 2, ROWS - 1), 3),
}


def by_every_row(x, y, order, through_origin):
    """The leave-one-out error from the hat matrix, and the largest residual."""
    t = chebyshev.chebvander(2 * (x - x.min()) / np.ptp(x) - 1, order - through_origin)
    q = np.linalg.qr(t * x[:, None] if through_origin else t)[0]
    residuals = y - q @ (y @ q)
    left_out = residuals / (1 - np.vecdot(q, q))
    return np.sqrt(np.mean(left_out**2)), np.abs(residuals).max()


@pytest.mark.parametrize("through_origin", [False, True])
@pytest.mark.parametrize(("noise", "tolerance"), [(0.1, 1e-11), (1e-6, 1e-7)])
@pytest.mark.parametrize("kind", X)
def test_leave_one_out_and_the_largest_residual(kind, noise, tolerance, through_origin):
    random = np.random.default_rng(0)
    x = X[kind](random)
    y = x - 3 * x**2 + x**4 + noise * random.standard_t(5, ROWS)
    data = pd.DataFrame({"x": x, "y": y})
    keys = {
        "order": [1, 3, 4, 6],
        "intercept": "none" if through_origin else "free",
        "select": "bic",
    }
    found = pf.run(data=data, **keys).metrics
    expected = [by_every_row(x, y, order, through_origin) for order in keys["order"]]
    np.testing.assert_allclose(found[["loo_rmse", "max_residual"]], expected, rtol=tolerance)


def test_leave_one_out_under_a_penalty():
    random = np.random.default_rng(1)
    x = random.uniform(-1, 1, ROWS)
    y = np.sin(3 * x) + random.normal(0, 0.1, ROWS)
    keys = {"order": 5, "lambda_": [0, 10, 1e4], "basis": "monomial", "intercept": "penalised"}
    found = pf.run(data=pd.DataFrame({"x": x, "y": y}), **keys).metrics
    t = np.vander(x, 6)
    for lam, rmse in zip(keys["lambda_"], found["loo_rmse"], strict=True):
        q = np.linalg.qr(np.vstack([t, np.sqrt(lam) * np.eye(6)]))[0][:ROWS]
        left_out = (y - q @ (y @ q)) / (1 - np.vecdot(q, q))
        assert rmse == pytest.approx(np.sqrt(np.mean(left_out**2)), rel=1e-12)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_gross_outlier_is_found_in_any_bin_or_in_none():
    random = np.random.default_rng(2)
    x = np.sort(random.uniform(0, 2, ROWS))
    y = x**3 + random.normal(0, 0.01, ROWS)
    bad = [0, 146, 145_999, ROWS - 30, ROWS - 1]
    y[bad] += [0.2, -0.2, 0.15, 5, -0.3]
    assert pf.fit(x, y).dropped == bad


def test_leave_one_out_on_timestamps_that_differ_in_their_last_digits():
    random = np.random.default_rng(3)
    x = 1.7e18 + 1e6 * random.random(ROWS)
    u = (x - 1.7e18) / 1e6
    y = u - 3 * u**2 + random.normal(0, 1e-6, ROWS)
    found = pf.run(data=pd.DataFrame({"x": x, "y": y}), order=[2, 5], select="loo").metrics
    expected = [by_every_row(u, y, order, False)[0] for order in (2, 5)]
    np.testing.assert_allclose(found["loo_rmse"], expected, rtol=1e-8)


@pytest.mark.parametrize(("strength", "warns"), [(0, False), (5, True)])
def test_a_missing_term_that_only_the_last_bin_shows(strength, warns):
    """The noise is made orthogonal to the next term, which then has `strength` standard errors."""
    random = np.random.default_rng(3)
    x, noise = np.exp(2 * random.normal(size=ROWS)), random.normal(size=ROWS)
    q = np.linalg.qr(np.vander(x / x.max(), 5, increasing=True))[0]
    y = 100 * x / x.max() + noise - q @ (noise @ q) + strength * q[:, 2]
    assert any("structure" in text for text in pf.fit(x, y, 1).warnings) == warns


@pytest.mark.parametrize("through_origin", [False, True])
@pytest.mark.parametrize(("offset", "noise"), [(0, 0.1), (0, 1e-9), (1e6, 1e-3)])
@pytest.mark.parametrize("kind", ["even", "few levels"])
def test_the_triangle_by_quadrature_is_that_of_every_row(kind, offset, noise, through_origin):
    """Past 2 million rows, most bins are narrow enough. Long doubles give the true residuals."""
    random = np.random.default_rng(4)
    x = np.sort(np.concatenate([X[kind](random) for _ in range(8)])) + 1
    y = (offset + np.sin(2 * x) + random.normal(0, noise, len(x))) * (x if through_origin else 1)
    sample, space = Sample(x[None], y[None]), Space(x[0], x[-1], through_origin)
    found = reduce(sample, space, 14)
    assert known_rule(sample, space)
    t = chebyshev.chebvander((x - 2) / space.half + (2 - space.centre) / space.half, 13)
    t *= (x / space.unit)[:, None] if through_origin else 1
    r, series = np.linalg.qr(t, mode="r"), found.r_inverse[0] @ found.z[0]
    residuals = y - np.einsum("pj,j", t, series, dtype=np.longdouble)
    np.testing.assert_allclose(np.abs(found.r[0]), np.abs(r), atol=1e-12 * abs(r[0, 0]))
    left_to_gain = np.linalg.solve(r.T, (residuals @ t).astype(float))
    assert np.linalg.norm(left_to_gain) <= 1e-15 * np.linalg.norm(y)
    assert found.tail[0, -1] == pytest.approx(float(residuals @ residuals), rel=1e-6)
