import numpy as np
import pytest
from scipy.interpolate import make_lsq_spline

import polyfit_cli as pf


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize("start", [0, 1990, 1.7e9])
def test_given_knots_give_scipys_spline(order, start):
    rng = np.random.default_rng(order)
    t, y_err = np.arange(80) / 8, rng.uniform(0.05, 0.2, 80)
    y, knots = np.sin(t) + y_err * rng.normal(size=80), np.array([2.5, 4, 7.25])
    edges = np.concatenate([[t[0]] * (order + 1), knots, [t[-1]] * (order + 1)])
    expected = make_lsq_spline(t, y, edges, order, 1 / y_err)(t)
    model = pf.fit(start + t, y, order, y_err=y_err, knots=list(start + knots))
    assert model(start + t) == pytest.approx(expected, abs=1e-10)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("keys", "draws"), [({"knots": [4, 7]}, 400), ({"pieces": 3}, 100), ({"pieces": "auto"}, 60)]
)
def test_intervals_cover(keys, draws):
    rng, x = np.random.default_rng(0), np.linspace(0, 10, 80)
    truth = 0.02 * x**3 - 0.15 * np.maximum(x - 4, 0) ** 3 + 0.5 * np.maximum(x - 7, 0) ** 3
    covered = []
    for _ in range(draws):
        found = pf.fit(x, truth + rng.normal(0, 0.05, 80), **keys).predict(x)
        covered.append(((found.ci_low <= truth) & (truth <= found.ci_high)).mean())
    assert 0.93 <= np.mean(covered) <= 0.97
