"""One contract for every solver."""

import numpy as np
import pytest
from oracle import Exact

import polyfit_cli as pf
from polyfit_cli.core.solvers import SOLVERS

EASY = {"order": 3, "sample_size": 12, "domain": [-1, 1], "function": "exp(x)"}
ITERATIVE = [name for name, method in SOLVERS.items() if method.iterates]


@pytest.mark.parametrize("intercept", ["penalized", "free", "none"])
@pytest.mark.parametrize("name", SOLVERS)
def test_loss_gap_and_status_are_true(name, intercept):
    solver = {"name": name, "max_iter": [2, 3000]} if name in ITERATIVE else name
    results = pf.run(EASY, solver=solver, lambda_=[0, 0.5], intercept=intercept, repeats=1)
    x, y = results.data.x.to_numpy(), results.data.y.to_numpy()
    design = np.vander(x, 4, increasing=True)[:, int(intercept == "none") :]
    fits = results.coefficients.groupby(["lambda", "solver"])

    for _, row in results.metrics.iterrows():
        lam = row["lambda"]
        w = fits.get_group((lam, row.solver)).coefficient.to_numpy()
        best = Exact(x, y, 3, lam, intercept=intercept).weights
        hessian = design.T @ design + lam * np.diag(np.arange(len(w)) >= (intercept == "free"))
        gap = (w - best) @ hessian @ (w - best) / (best @ hessian @ best)
        loss = (
            np.sum((design @ w - y) ** 2) / 2 + lam * np.sum(w[int(intercept == "free") :] ** 2) / 2
        )
        assert row.gap == pytest.approx(gap, rel=1e-6, abs=1e-20)
        assert row.loss == pytest.approx(loss, rel=1e-10)
        assert row.status == ("optimal" if gap <= 1e-10 else "max_iter")
        if "max_iter=3000" in row.solver and "batch_size" not in SOLVERS[name].settings:
            assert row.status == "optimal"


@pytest.mark.parametrize("name", ITERATIVE)
def test_a_fit_does_not_depend_on_its_batch(name):
    keys = {**EASY, "solver": {"name": name, "max_iter": 6}, "spacing": "random"}
    together = pf.run(keys, lambda_=[0.1, 2], repeats=3).coefficients
    alone = pf.run(keys, lambda_=2).coefficients
    assert list(together.coefficient[4:]) == pytest.approx(list(alone.coefficient), rel=1e-8)


@pytest.mark.parametrize("name", ITERATIVE)
def test_zero_data_needs_no_step(name):
    (row,) = pf.run(EASY, solver=name, function="0", sigma=0).metrics.itertuples()
    assert (row.status, row.gap, row.iterations) == ("optimal", 0, 0)


@pytest.mark.parametrize("name", [n for n in ITERATIVE if "batch_size" not in SOLVERS[n].settings])
def test_the_rounding_floor_is_not_divergence(name):
    solver = {"name": name, "stop": "gradient", "tol": 0, "max_iter": 5000}
    assert set(pf.run(EASY, solver=solver, lambda_=[0, 1], repeats=5).metrics.status) == {"optimal"}


@pytest.mark.parametrize("stop", ["loss", "gradient"])
@pytest.mark.parametrize("name", ["gd-halving", "gd-backtracking"])
def test_matches_the_tutorial_loop(name, stop):
    results = pf.run(
        EASY, lambda_=0.1, solver={"name": name, "step": 0.9, "stop": stop, "tol": 1e-5}
    )
    design, y = np.vander(results.data.x, 4, increasing=True), results.data.y.to_numpy()

    def loss(w):
        return np.sum((design @ w - y) ** 2) / 2 + 0.05 * w @ w

    def gradient(w):
        return design.T @ (design @ w - y) + 0.1 * w

    w, step, moves, change = np.zeros(4), 0.9, 0, np.inf
    while (change if stop == "loss" else gradient(w) @ gradient(w)) >= 1e-5:
        trial = w - step * gradient(w)
        if loss(trial) >= loss(w):
            step /= 2
            continue
        w, moves, change = trial, moves + 1, loss(w) - loss(trial)
        step = 0.9 if name == "gd-backtracking" else step
    assert (results.metrics.iterations[0], results.metrics.status[0]) == (moves, "stopped_early")
    assert results.model.coefficients == pytest.approx(w, rel=1e-9)
    assert results.history.iteration.iloc[-1] == moves
    assert results.history.loss.iloc[[0, -1]].tolist() == pytest.approx([y @ y / 2, loss(w)])


def test_divergence_loses_no_other_row():
    results = pf.run(EASY, solver=[{"name": "gd", "step": [5, 1e100]}, "cg"])
    assert list(results.metrics.status) == ["diverged", "diverged", "optimal"]
    assert results.model.solver == "cg"
    design = np.vander(results.data.x, 4)
    assert f"{2 / np.linalg.norm(design, 2) ** 2:.3g}" in results.warnings[0]


def test_a_diverged_fit_is_never_saved():
    assert pf.run(EASY, solver={"name": "gd", "step": 5}).model is None


def test_normal_shows_what_it_loses():
    assert list(pf.run(order=[2, 14], sample_size=30, solver="normal").metrics.status) == [
        "optimal",
        "inaccurate",
    ]


def test_only_the_shortest_optimum_is_min_norm():
    metrics = pf.run(EASY, order=6, sample_size=4, solver=["direct", "cg", "pcg"]).metrics
    assert list(metrics.status) == ["min_norm", "min_norm", "optimal"]
    assert metrics.weight_norm[2] > 1.01 * metrics.weight_norm[0]


def test_the_shortest_optimum_is_the_one_saved():
    results = pf.run(order=12, spacing="half-open", solver=["pcg", "direct"])
    assert list(results.metrics.status) == ["optimal", "min_norm"]
    assert results.model.solver == "direct"


def test_cells_without_a_score_are_declared():
    results = pf.run(order=[0, 9], select="loo", solver={"name": "gd", "max_iter": 100})
    assert any("1 of 2 cells could not be selected" in text for text in results.warnings)


@pytest.mark.parametrize("name", ITERATIVE)
def test_a_random_start_reaches_the_same_optimum(name):
    solver = {"name": name, "start": ["zero", "random"], "max_iter": 3000}
    results = pf.run(EASY, lambda_=0.5, solver=solver)
    zero, random = results.history.query("iteration == 0").loss
    assert zero == pytest.approx(np.sum(results.data.y**2) / 2) != random
    if "batch_size" not in SOLVERS[name].settings:
        assert set(results.metrics.status) == {"optimal"}


@pytest.mark.parametrize("start", ["zero", "random"])
@pytest.mark.parametrize("name", [name for name in ITERATIVE if SOLVERS[name].bound])
def test_a_descent_lies_under_its_bound(name, start):
    solver = {"name": name, "start": start}
    history = pf.run(
        order=4, lambda_=[0.01, 1], basis=["monomial", "legendre"], solver=solver
    ).history
    assert (history.gap <= history.bound * (1 + 1e-9) + 1e-25).all()


def test_the_bound_of_gradient_descent():
    results = pf.run(EASY, solver="gd")
    kappa = np.linalg.cond(np.vander(results.data.x, 4)) ** 2
    expected = (1 - 1 / kappa) ** (2 * results.history.iteration)
    assert list(results.history.bound) == pytest.approx(list(expected))


def test_newton_needs_one_step_in_any_basis():
    bases = ["monomial", "scaled", "legendre", "chebyshev"]
    metrics = pf.run(order=9, basis=bases, lambda_=[0, 0.01], solver="newton").metrics
    assert (set(metrics.iterations), set(metrics.status)) == ({1}, {"optimal"})
