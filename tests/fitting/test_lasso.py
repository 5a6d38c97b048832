"""The lasso's path, and the solvers that are judged against it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import chebyshev, legendre, polynomial
from sklearn.linear_model import Lasso

import polyfit_cli as pf


def design(x, order, basis):
    t = x if basis == "monomial" else 2 * x - 1
    vander = {"chebyshev": chebyshev.chebvander, "legendre": legendre.legvander}
    return vander.get(basis, polynomial.polyvander)(t, order)


@given(
    order=st.integers(0, 15),
    points=st.integers(2, 60),
    basis=st.sampled_from(["monomial", "scaled", "legendre", "chebyshev"]),
    intercept=st.sampled_from(["penalized", "free"]),
    spacing=st.sampled_from(["even", "random", "half-open"]),
    sigma=st.sampled_from([0, 0.3]),
    seed=st.integers(0, 1000),
)
def test_the_optimality_conditions_hold_along_the_path(
    order, points, basis, intercept, spacing, sigma, seed
):
    lambdas = np.logspace(-6, 2, 17)
    keys = {
        "basis": basis,
        "intercept": intercept,
        "spacing": spacing,
        "sigma": sigma,
        "seed": seed,
    }
    results = pf.run(objective="lasso", order=order, sample_size=points, lambda_=lambdas, **keys)
    x, y = design(results.data.x.to_numpy(), order, basis), results.data.y.to_numpy()
    w = results._study.first[0, 0].weights.reshape(len(lambdas), -1)
    l1 = lambdas[:, None] * (np.arange(order + 1) >= (intercept == "free"))
    c = (y - w @ x.T) @ x
    miss = np.where(w == 0, np.abs(c) - l1, np.abs(c - l1 * np.sign(w)))
    assert miss.max() <= 1e-10 * np.linalg.norm(x, axis=0).max() * max(np.linalg.norm(y), 1e-9)
    assert set(results.metrics.status) == {"optimal"}
    assert list(results.metrics.nonzero) == list(np.count_nonzero(w, axis=1))


def test_it_is_scikit_learns_lasso_with_alpha_times_n():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, 40)
    y = np.sin(3 * x) + 0.1 * random.normal(size=40)
    theirs = Lasso(0.2 / 40, tol=1e-14, max_iter=10**6).fit(design(x, 6, "monomial")[:, 1:], y)
    ours = pf.fit(x, y, order=6, objective="lasso", lambda_=0.2, basis="monomial")
    assert ours.coefficients == pytest.approx([theirs.intercept_, *theirs.coef_], abs=1e-9)
    assert list(ours.coefficients[1:] == 0) == list(theirs.coef_ == 0)


def test_a_draw_does_not_depend_on_the_others():
    keys = {"objective": "lasso", "order": 9, "lambda_": [1e-4, 0.1], "spacing": "random"}
    assert pf.run(keys, repeats=30).coefficients.equals(pf.run(keys).coefficients)


@pytest.mark.parametrize("start", ["zero", "random"])
@pytest.mark.parametrize("name", ["coordinate", "fista"])
def test_a_solvers_gap_is_true(name, start):
    solvers = ["direct", {"name": name, "start": start, "max_iter": [3, 100_000]}]
    results = pf.run(objective="lasso", order=5, basis="legendre", lambda_=0.3, solver=solvers)
    best, early, late = results.metrics.itertuples()
    at_zero = np.sum(results.data.y**2) / 2
    assert early.gap == pytest.approx((early.loss - best.loss) / (at_zero - best.loss))
    assert (early.status, late.status, late.nonzero) == ("max_iter", "optimal", best.nonzero)


@pytest.mark.parametrize(
    ("keys", "word"), [({"solver": "gd"}, "coordinate"), ({"select": "loo"}, "kfold")]
)
def test_what_the_lasso_cannot_do(keys, word):
    with pytest.raises(pf.PolyfitError, match=word):
        pf.run(objective="lasso", lambda_=0.1, **keys)
