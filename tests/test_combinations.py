"""The keys of a calibration, in random combinations: each works or is refused with a reason."""

import contextlib
import random

import numpy as np
import pandas as pd
import pytest
from conftest import CONFIGS

import polyfit_cli as pf
from polyfit_cli.report.document import document

KEYS = {
    "x": ["ln(t)", "1/t", "t*w"],
    "y": ["sqrt(v)", "v/w"],
    "y_err": ["w", "0.01*y", 0.1],
    "x_err": [0.01, "0.01*abs(x)"],
    "weights": ["w", "1/y^2"],
    "where": ["row > 2", "unit == 'a'"],
    "by": ["unit"],
    "order": [0, 1, 3, "1..4"],
    "objective": ["robust", "lasso", "minimax"],
    "monotone": [True],
    "intercept": ["none"],
    "noise": ["proportional", "shared", "serial"],
    "outliers": ["drop"],
    "select": ["kfold", "bic", "loo"],
    "holdout": [0.2],
    "sigma": [0.1],
    "max_residual": [0.1],
    "tolerance": [0.01, "2%"],
    "pieces": [2, "auto"],
    "knots": [5],
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(200))
def test_no_combination_gives_a_traceback(seed):
    pick, rng = random.Random(seed), np.random.default_rng(seed)
    t = np.repeat(np.linspace(2, 9, pick.choice([2, 4, 11, 30])), pick.choice([1, 2, 3]))
    v = pick.choice([t, 5 + np.sin(t), 3 + 0 * t]) + pick.choice([0, 0.05]) * rng.normal(
        size=len(t)
    )
    v[len(t) // 2] += pick.choice([0, 0, 40])
    frame = pd.DataFrame({"t": t, "v": v, "w": rng.uniform(1, 2, len(t))})
    frame["unit"] = rng.choice(["a", "b"], len(t))
    keys = {key: pick.choice(KEYS[key]) for key in pick.sample(list(KEYS), pick.randint(1, 4))}
    with contextlib.suppress(pf.PolyfitError):
        found = pf.run({"x": "t", "y": "v", **keys}, data=frame)
        if isinstance(found, pf.Results) and not keys.keys() & {"tolerance", "pieces", "knots"}:
            assert document(found._study, [])
        for model in (
            found.values() if isinstance(found, pf.Models) else filter(None, [found.model])
        ):
            middle = np.mean(model.x_range)
            assert model.predict(middle).y[0] == pytest.approx(model(middle), nan_ok=True)
            assert "polyfit_eval" in model.export("c")


def test_errors_in_x_where_x_repeats():
    assert pf.run(data=CONFIGS / "calibration.csv", x_err=0.01, y_err=0.002).model.order == 2
