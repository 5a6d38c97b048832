"""Errors in x, robust, minimax and the lasso, each beside the best-known tool for it.

The peers are given Chebyshev features or x mapped to [-1, 1], and whichever of their methods was
the fastest to reach the same answer.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.polynomial import chebyshev, polynomial
from odrpack import odr_fit
from scipy.optimize import linprog
from sklearn.linear_model import lars_path
from statsmodels.robust.norms import TukeyBiweight
from statsmodels.robust.robust_linear_model import RLM

import polyfit_cli as pf
from benchmarks.measure import Comparison, best_in_turns, call, measurements
from polyfit_cli.core.arrays import Floats


def compare() -> Iterator[Comparison]:
    yield errors_in_x(1000, tries=8, rounds=25)
    yield errors_in_x(100_000, tries=2, rounds=4)
    yield robust()
    yield minimax()
    yield lasso()


def fitted(x: Floats, y: Floats, order: int, **keys: object) -> pf.Model:
    model = pf.fit(x, y, order, **keys)
    assert np.isfinite(model.coefficients).all()
    return model


def errors_in_x(rows: int, tries: int, rounds: int) -> Comparison:
    random, x_err, y_err = np.random.default_rng(0), 0.02, 0.05
    true = random.uniform(-1, 1, rows)
    x, y = random.normal(true, x_err), random.normal(polynomial.polyval(true, [1, -1, 2, 3]), y_err)

    def peer() -> tuple[Floats, Floats]:
        found = odr_fit(
            polynomial.polyval,
            x,
            y,
            polynomial.polyfit(x, y, 3),
            weight_x=x_err**-2,
            weight_y=y_err**-2,
            jac_beta=lambda u, _: polynomial.polyvander(u, 3).T,
            jac_x=lambda u, beta: polynomial.polyval(u, polynomial.polyder(beta)),
        )
        return found.beta, np.sqrt(found.cov_beta.diagonal())

    own = partial(fitted, x, y, 3, x_err=x_err, y_err=y_err)
    ours, theirs = best_in_turns(
        partial(call, own, tries), partial(call, peer, tries), rounds=rounds
    )
    coefficients, errors = theirs.answer
    np.testing.assert_array_less(abs(ours.answer.coefficients - coefficients), errors / 100)
    np.testing.assert_allclose(ours.answer.std_errors, errors, rtol=1e-3)
    work = f"Errors in x, {rows:,} points, order 3"
    return Comparison(work, "odrpack, with derivatives", ours, theirs, 3)


def robust() -> Comparison:
    x, y = measurements(100_000)
    y[::20] += np.random.default_rng(1).uniform(1, 5, 5000)

    def peer() -> Floats:
        return RLM(y, chebyshev.chebvander(x - 1, 5), TukeyBiweight()).fit(conv="coefs").params

    ours, theirs = call(partial(fitted, x, y, 5, objective="robust"), 5), call(peer)
    # The two estimate the scale differently, so they agree to a share of a standard error.
    np.testing.assert_allclose(ours.answer(x), chebyshev.chebval(x - 1, theirs.answer), atol=1e-4)
    work = "Robust, 100,000 points, order 5"
    return Comparison(work, "statsmodels `RLM`, bisquare", ours, theirs, 2)


def minimax() -> Comparison:
    x, y = measurements(20_000)

    def peer() -> Floats:
        t, ones = chebyshev.chebvander(x - 1, 9), np.ones((len(x), 1))
        a, b = np.block([[t, -ones], [-t, -ones]]), np.append(y, -y)
        options = {"presolve": False}
        return linprog(np.eye(11)[-1], a, b, bounds=(None, None), options=options).x[:-1]

    ours, theirs = call(partial(fitted, x, y, 9, objective="minimax"), 20), call(peer, memory=False)
    np.testing.assert_allclose(ours.answer(x), chebyshev.chebval(x - 1, theirs.answer), atol=1e-7)
    return Comparison("Minimax, 20,000 points, order 9", "SciPy `linprog`", ours, theirs, 20)


def lasso() -> Comparison:
    rows, repeats, lambdas = 25, 200, np.logspace(-4, 1, 50)
    keys = {"objective": "lasso", "order": 9, "basis": "chebyshev", "intercept": "penalized"}
    run = partial(
        pf.run, keys, lambda_=lambdas, sample_size=rows, spacing="random", repeats=repeats
    )

    def own() -> pf.Results:
        results = run()
        assert len(results.coefficients)
        return results

    ours = call(own, 7)
    train = ours.answer.spec.population.training(rows, 0.05, range(repeats))

    def peer() -> Floats:
        errors = np.empty((repeats, len(lambdas)))
        for repeat, (x, y) in enumerate(zip(train.x, train.y, strict=True)):
            t = chebyshev.chebvander(2 * x - 1, 9)
            alphas, _, path = lars_path(t, y, Gram="auto", method="lasso")
            weights = [np.interp(lambdas / rows, alphas[::-1], w[::-1]) for w in path]
            errors[repeat] = np.sqrt(np.mean((t @ weights - y[:, None]) ** 2, axis=0))
        return np.median(errors, axis=0)

    theirs = call(peer)
    np.testing.assert_allclose(ours.answer.metrics.train_rmse, theirs.answer, rtol=1e-6)
    work = "Lasso, 200 repeats x 50 lambdas, order 9"
    return Comparison(work, "scikit-learn `lars_path` for each", ours, theirs, 2)
