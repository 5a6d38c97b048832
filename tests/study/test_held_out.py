import numpy as np
import pandas as pd
import pytest
from conftest import CONFIGS, flat, latest, record
from numpy.polynomial import Polynomial


@pytest.fixture
def course(write):
    """Training, validation and test files, and their points."""
    rng, sets = np.random.default_rng(1), {}
    for name, count in (("train", 30), ("validation", 25), ("test", 40)):
        x = rng.uniform(0, 1, count)
        sets[name] = x, np.sin(2 * np.pi * x) + rng.normal(0, 0.2, count)
        write(pd.DataFrame(dict(zip("xy", sets[name], strict=True))).to_csv(index=False), name)
    return sets


def errors(train, held, order):
    return held[1] - Polynomial.fit(*train, order)(held[0])


def rmse(train, held, order):
    return np.sqrt(np.mean(errors(train, held, order) ** 2))


FIT = "fit", "train", "validation_data=validation", "test_data=test", "--no-plots"


def test_the_validation_file_selects_and_the_test_file_measures(cli, course):
    cli(*FIT, "order=0..8")
    table = pd.read_csv(latest("metrics.csv"))
    for name in ("validation", "test"):
        expected = [rmse(course["train"], course[name], order) for order in range(9)]
        assert list(table[f"{name}_rmse"]) == pytest.approx(expected, rel=1e-9)
    assert record()["selected"]["order"] == table.validation_rmse.idxmin()
    before = latest("metrics.csv").read_bytes()
    cli("run", latest("spec.yaml"), "--no-plots")
    assert latest("metrics.csv").read_bytes() == before


def test_one_se_takes_the_simplest_order_within_reach(cli, course):
    cli(*FIT, "order=0..8", "one_se=true")
    squares = np.array([errors(course["train"], course["validation"], m) ** 2 for m in range(9)])
    error = np.sqrt(squares.mean(axis=1))
    se = squares.std(axis=1, ddof=1) / np.sqrt(25) / (2 * error)
    assert list(pd.read_csv(latest("metrics.csv")).validation_se) == pytest.approx(se, rel=1e-8)
    least = error.argmin()
    assert record()["selected"]["order"] == np.argmax(error <= error[least] + se[least])


def test_a_learning_curve_takes_the_first_rows(cli, course):
    cli(*FIT, "order=3", "sample_size=8,15,30")
    x, y = course["train"]
    expected = [rmse((x[:n], y[:n]), course["test"], 3) for n in (8, 15, 30)]
    assert list(pd.read_csv(latest("metrics.csv")).test_rmse) == pytest.approx(expected, rel=1e-9)


def test_a_holdout_validates_on_just_the_rows_that_it_does_not_fit(cli, course):
    cli("fit", "train", "order=3", "holdout=0.2", "--no-plots")
    fitted = np.isin(np.arange(30) + 2, pd.read_csv(latest("residuals.csv")).line)
    x, y = course["train"]
    assert fitted.sum() == 24
    expected = rmse((x[fitted], y[fitted]), (x[~fitted], y[~fitted]), 3)
    assert record()["metrics"]["validation_rmse"] == pytest.approx(expected, rel=1e-9)


def test_repeats_split_afresh(cli, course):
    cli("fit", "train", "order=3", "holdout=0.2", "repeats=9", "--no-plots")
    row = pd.read_csv(latest("metrics.csv")).iloc[0]
    assert row.validation_rmse_q25 < row.validation_rmse < row.validation_rmse_q75


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("holdout=0.001", "leaves none"),
        ("sample_size=31", "30"),
        ("test_data=none.csv", "none.csv"),
    ],
)
def test_errors_name_their_cause(cli, course, key, cause):
    assert cause in flat(cli("fit", "train", "order=2", key, status=2).stderr)


def test_the_lasso_lesson_loses_weights_and_ridge_does_not(cli):
    cli("run", CONFIGS / "lasso.yaml", "--no-plots")
    table = pd.read_csv(latest("metrics.csv"))
    lasso = table[table.objective == "lasso"].nonzero
    assert lasso.iloc[0] == 10
    assert lasso.iloc[-1] <= 1
    assert lasso.nunique() >= 8
    assert (table[table.objective != "lasso"].weight_norm > 0).all()


def test_each_solver_stays_under_its_bound(cli):
    cli("run", CONFIGS / "conditioning.yaml", "--no-plots")
    history = pd.read_csv(latest("history.csv")).dropna(subset="bound")
    assert history.basis.nunique() == 3
    assert (history.gap <= history.bound * (1 + 1e-9)).all()
