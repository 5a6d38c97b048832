"""The short way to a small textbook fit gives what the whole pipeline gives."""

import pickle

import mpmath
import numpy as np
import pytest

import polyfit_cli as pf
from polyfit_cli.fitting import plain

CASES = {
    "ordinary": (np.linspace(0, 2, 100), np.sin, 0.1, {"order": 3}),
    "years": (np.linspace(1960, 2020, 40), np.sqrt, 0.01, {"order": 5}),
    "offset": (np.linspace(-1, 3, 30), lambda x: 1e9 + x, 0.01, {"order": 2}),
    "exact": (np.arange(21.0), lambda x: np.polyval(np.ones(6), x), 0, {"order": 5}),
    "origin": (np.geomspace(1, 90, 25), np.log, 0.1, {"order": 3, "intercept": "none"}),
    "weighted": (np.linspace(1, 9, 12), np.exp, 1, {"order": 4, "y_err": np.arange(1.0, 13)}),
    "long": (np.linspace(5, 6, 9000) ** 2, np.sin, 0.1, {"order": 2}),
    "constant": (np.full(5, 3.0), np.sin, 1, {"order": 0}),
}


def points(name):
    x, curve, sd, keys = CASES[name]
    return x, curve(x) + sd * np.random.default_rng(0).normal(size=len(x)), keys


@pytest.mark.parametrize(
    ("name", "more"),
    [*((name, {}) for name in CASES), ("ordinary", {"x_err": 0.01, "sigma": 0.1})],
)
def test_it_saves_the_same_bytes(name, more, tmp_path, monkeypatch):
    x, y, keys = points(name)
    keys = keys | more
    quick = pf.fit(x, y, **keys)
    assert not len(quick._solution.weights)
    values = quick(x)
    monkeypatch.setattr(plain, "plain_solution", lambda *_: None)
    whole = pf.fit(x, y, **keys)
    file = quick.save(tmp_path / "quick.json")
    assert file.read_bytes() == whole.save(tmp_path / "whole.json").read_bytes()
    assert quick.warnings == whole.warnings
    assert (pf.load(file)(x) == values).all()


@pytest.mark.parametrize("name", sorted(CASES.keys() - {"long"}))
def test_every_digit_of_the_coefficients(name):
    x, y, keys = points(name)
    model, powers = pf.fit(x, y, **keys), range("intercept" in keys, keys["order"] + 1)
    with mpmath.workdps(120):
        errors = [mpmath.mpf(e) for e in keys.get("y_err", np.ones(len(x)))]
        rows = zip(x.tolist(), errors, strict=True)
        design = mpmath.matrix([[mpmath.mpf(v) ** k / e for k in powers] for v, e in rows])
        values = mpmath.matrix([v / e for v, e in zip(y.tolist(), errors, strict=True)])
        exact = mpmath.lu_solve(design.T * design, design.T * values)
        curve = [float(v * e) for v, e in zip(design * exact, errors, strict=True)]
        coefficients = [float(c) for c in exact]
    assert model.coefficients[powers.start :] == pytest.approx(coefficients, rel=4e-16, abs=0)
    assert model(x) == pytest.approx(curve, rel=0, abs=2e-15 * np.abs(y).max())


def test_a_model_does_not_follow_the_arrays_that_it_came_from():
    x, y = np.arange(6.0), np.array([1, 3, 5, 7, 9, 11.0])
    model = pf.fit(x, y, order=1)
    x[:], y[:] = 0, 0
    again = pickle.loads(pickle.dumps(model))
    assert model.coefficients.tolist() == again.coefficients.tolist() == [1, 2]
    assert {"r2", "coefficients", "predict"} <= set(dir(model))
    assert not hasattr(model, "coefs")


def test_flat_noise_is_not_said_to_grow_with_the_curve():
    x, noise = np.arange(150.0), np.random.default_rng(2).normal(size=(30, 150))
    assert not any("grows" in text for y in noise for text in pf.fit(x, y, 0).warnings)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("noise", ["auto", "proportional", "serial"])
@pytest.mark.parametrize("name", ["ordinary", "years", "offset", "origin", "long"])
def test_an_automatic_fit_saves_the_same_bytes(name, noise, tmp_path, monkeypatch):
    x, y, keys = points(name)
    y[7] += 40 * CASES[name][2]
    keys = keys | {"order": None, "noise": noise}
    quick = pf.fit(x, y, **keys)
    monkeypatch.setattr(plain, "decided_solution", lambda _: None)
    whole = pf.fit(x, y, **keys)
    file = quick.save(tmp_path / "quick.json")
    assert file.read_bytes() == whole.save(tmp_path / "whole.json").read_bytes()
    assert quick.warnings == whole.warnings
