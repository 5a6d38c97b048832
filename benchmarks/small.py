"""One fit to 100 points from Python, where every call counts."""

import timeit
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial

import polyfit_cli as pf
from benchmarks.measure import Comparison, Cost, measurements
from polyfit_cli.core.arrays import Floats

Fitter = Callable[[Floats, Floats], Any]
SETS, ROWS = 50, 100


def compare() -> Iterator[Comparison]:
    yield in_turns(
        "`fit`, 100 points, order 3, then one value",
        "`Polynomial.fit`, then one value",
        lambda x, y: pf.fit(x, y, order=3)(1.0),
        lambda x, y: Polynomial.fit(x, y, 3)(1.0),
        goal=0.5,
    )
    yield in_turns(
        "The same, reading the coefficients and their errors",
        "`Polynomial.fit(...).convert()`",
        with_errors,
        lambda x, y: Polynomial.fit(x, y, 3).convert().coef,
        goal=0.7,
    )
    yield in_turns(
        "The same, with the order chosen by BIC",
        "`Polynomial.fit` for each order",
        lambda x, y: pf.fit(x, y, select="bic")(1.0),
        lambda x, y: by_bic(x, y)(1.0),
    )


def with_errors(x: Floats, y: Floats) -> Floats:
    model = pf.fit(x, y, order=3)
    return (model.coefficients, model.std_errors)[0]


def by_bic(x: Floats, y: Floats) -> Polynomial:
    fits = [Polynomial.fit(x, y, order, full=True) for order in range(16)]
    scores = [ROWS * np.log(f[1][0][0]) + k * np.log(ROWS) for k, f in enumerate(fits)]
    return fits[np.argmin(scores)][0]


def in_turns(
    work: str, peer: str, own: Fitter, other: Fitter, goal: float | None = None
) -> Comparison:
    """Each fit is to other points, so nothing can be remembered from the last."""
    x, y = (values.reshape(SETS, ROWS) for values in measurements(SETS * ROWS))
    loops = [partial(lambda f: list(map(f, x, y, strict=True)), fitter) for fitter in (own, other)]
    times = np.min([[timeit.timeit(loop, number=1) for loop in loops] for _ in range(30)], axis=0)
    ours, theirs = (Cost(t / SETS, np.nan, loop()) for t, loop in zip(times, loops, strict=True))
    np.testing.assert_allclose(ours.answer, theirs.answer, atol=1e-9)
    return Comparison(work, peer, ours, theirs, goal)
