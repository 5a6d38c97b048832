"""200 repeats x 16 orders x 50 lambdas, on 25 random points."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean

import numpy as np
from sklearn.linear_model import RidgeCV

import polyfit_cli as pf
from benchmarks.measure import Comparison, Cost, call
from polyfit_cli import Results
from polyfit_cli.core.arrays import Floats, blocks
from polyfit_cli.core.sample import Sample

LAMBDAS, ORDERS = np.logspace(-12, 2, 50), range(16)
SPEC = {"order": ORDERS, "lambda": LAMBDAS, "sample_size": 25, "spacing": "random", "repeats": 200}
SOUND = LAMBDAS > 1e-4  # below this the peers' rounding shows


def compare() -> Iterator[Comparison]:
    ours = call(lambda: pf.run(SPEC), tries=7)
    results: Results = ours.answer
    draw = 25, 0.05, range(200)
    train = results.spec.population.training(*draw)
    held = {
        name: results.spec.population.holdout(name, *draw)
        for name in ("validation", "test", "true")
    }

    # The peer is slow, so whole sweeps take turns with tenths of its work: both meet the same load.
    once = partial(call, tries=1, memory=False)
    tenths, sweeps = [], []
    for part in blocks(200, 20):
        tenths.append(once(partial(ridge_cv, train.x[part], train.y[part])))
        sweeps.append(once(lambda: pf.run(SPEC)).seconds)
    median = np.median(np.concatenate([tenth.answer for tenth in tenths]), axis=0)
    np.testing.assert_allclose(_grid(results, "loo_rmse"), median[:, SOUND], rtol=1e-6)
    theirs = Cost(sum(tenth.seconds for tenth in tenths), np.nan, median)
    costs = ours._replace(seconds=fmean(sweeps)), theirs
    yield Comparison("Repeated order x lambda sweep", "scikit-learn RidgeCV", *costs, 30)

    theirs = call(lambda: numpy_loop(train, held))
    for name, values in theirs.answer.items():
        np.testing.assert_allclose(_grid(results, name), values[:, SOUND], rtol=1e-6)
    yield Comparison("The same", "NumPy loop, one SVD a fit", ours, theirs, 2)


def ridge_cv(xs: Floats, ys: Floats) -> Floats:
    errors = np.empty((len(ys), len(ORDERS), len(LAMBDAS)))
    for repeat, (x, y) in enumerate(zip(xs, ys, strict=True)):
        for order in ORDERS:
            model = RidgeCV(LAMBDAS, fit_intercept=False, store_cv_results=True)
            model.fit(np.vander(x, order + 1), y)
            errors[repeat, order] = np.sqrt(model.cv_results_.mean(axis=0))
    return errors


def numpy_loop(train: Sample, held: dict[str, Sample]) -> dict[str, Floats]:
    errors = np.empty((5, len(train.y), len(ORDERS), len(LAMBDAS)))
    validation_x, test_x = (
        np.vander(held[name].x[0], 16, increasing=True) for name in ("validation", "test")
    )
    for repeat, (x, y) in enumerate(zip(train.x, train.y, strict=True)):
        powers = np.vander(x, 16, increasing=True)
        for order in ORDERS:
            u, s, vt = np.linalg.svd(powers[:, : order + 1], full_matrices=False)
            gain = s / (s**2 + LAMBDAS[:, None])
            weights = (gain * (y @ u)) @ vt
            residual = y - weights @ powers[:, : order + 1].T
            at_test = weights @ test_x[:, : order + 1].T
            misses = [
                residual,
                residual / (1 - (gain * s) @ (u**2).T),
                weights @ validation_x[:, : order + 1].T - held["validation"].y[repeat],
                at_test - held["test"].y[repeat],
                at_test - held["true"].y[0],
            ]
            errors[:, repeat, order] = [np.sqrt(np.vecdot(m, m) / m.shape[1]) for m in misses]
    names = ("train_rmse", "loo_rmse", "validation_rmse", "test_rmse", "true_rmse")
    return dict(zip(names, np.median(errors, axis=1), strict=True))


def _grid(results: Results, name: str) -> Floats:
    return results.metrics[name].to_numpy().reshape(len(ORDERS), -1)[:, SOUND]
