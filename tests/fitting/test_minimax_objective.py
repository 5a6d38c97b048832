"""`objective: minimax`, on points whose best curve is known."""

import numpy as np
import pytest

import polyfit_cli as pf


@pytest.mark.parametrize("offset", [0, 1e9])
def test_unsorted_points_get_the_curve_whose_errors_alternate(offset):
    t = np.random.default_rng(0).permutation(np.arange(-8, 9) / 8)
    model = pf.fit(t + offset, t**3, order=2, objective="minimax")
    assert model.status == "optimal"
    assert model(t + offset) == pytest.approx(0.75 * t, abs=1e-12)


def test_errors_are_divided_by_y_err():
    model = pf.fit([0, 1, 2], [0, 4, 1], y_err=[1, 3, 1], order=0, objective="minimax")
    assert model.coefficients == pytest.approx([1])


def test_through_the_origin():
    model = pf.fit([-1, 0, 2], [-2, 0.1, 1], order=1, intercept="none", objective="minimax")
    assert model.coefficients == pytest.approx([0, 1])


@pytest.mark.parametrize("noise", [0, 0.01])
def test_the_order_of_a_cubic_is_found(noise):
    x = np.linspace(-1, 1, 100)
    y = 1 + x - 3 * x**3 + np.random.default_rng(0).uniform(-noise, noise, len(x))
    assert pf.fit(x, y, objective="minimax").order == 3
