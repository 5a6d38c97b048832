"""Chosen rows, expressions and weights."""

import numpy as np
import pandas as pd
import pytest
from conftest import flat, latest

import polyfit_cli as pf

X = np.arange(1.0, 11)
FRAME = pd.DataFrame(
    {
        "serial": ["007", "A7"] * 5,
        "run": [1] * 6 + [2] * 4,
        "Flow [gpm]": X,
        "p": 3 + 2 * X + np.sin(7 * X),
        "day": [f"2024-03-{k:02.0f}" for k in X],
    }
)
Y = FRAME.p.to_numpy()


@pytest.fixture(params=["file", "frame"])
def data(request, write):
    return write(FRAME.to_csv(index=False)) if request.param == "file" else FRAME


@pytest.mark.parametrize(
    ("keys", "x", "y", "kept", "weights"),
    [
        ({"where": "run == 1 and 2 <= x"}, X, Y, slice(1, 6), 1),
        ({"where": 'serial == "007"'}, X, Y, slice(0, None, 2), 1),
        ({"where": 'serial not in ["007"] and day < "2024-03-09"'}, X, Y, slice(1, 8, 2), 1),
        ({"where": "row > 3"}, X, Y, slice(3, None), 1),
        ({"x": "ln(flow)", "y": "1/(p + 273.15)"}, np.log(X), 1 / (Y + 273.15), slice(None), 1),
        ({"x": "`Flow [gpm]`^2", "y": "p/flow"}, X**2, Y / X, slice(None), 1),
        ({"x": "sqrt(flow - 3)", "where": "flow >= 3"}, np.sqrt(abs(X - 3)), Y, slice(2, None), 1),
        ({"x": "row"}, X, Y, slice(None), 1),
        ({"weights": "1/x^2"}, X, Y, slice(None), 1 / X**2),
        ({"weights": "run"}, X, Y, slice(None), FRAME.run),
        ({"y_err": "0.02*y"}, X, Y, slice(None), 1 / Y**2),
        ({"y_err": 0.5}, X, Y, slice(None), 1),
    ],
)
def test_the_line_is_that_of_the_worked_columns(data, keys, x, y, kept, weights, tmp_path):
    results = pf.run(**{"x": "flow", "y": "p", **keys}, order=1, data=data)
    root = np.sqrt(np.broadcast_to(weights, X.shape))
    expected = np.polyfit(x[kept], y[kept], 1, w=root[kept])[::-1]
    assert results.model.coefficients == pytest.approx(expected, rel=1e-10)
    results.save(tmp_path / "kept", plots=False)
    assert pf.run(tmp_path / "kept/spec.yaml").model.coefficients == pytest.approx(expected)


def test_weights_are_relative_and_arrays_take_the_same_keys():
    covariance = np.polyfit(X, Y, 1, w=1 / X, cov=True)[1]
    for weights in ("1/x^2", 40 / X**2):
        errors = pf.fit(X, Y, 1, weights=weights).std_errors
        assert errors == pytest.approx(np.sqrt(covariance.diagonal())[::-1])
    model = pf.fit(X, Y, 1, where="x > 2", exclude=[9])
    assert model.coefficients == pytest.approx(np.polyfit(X[2:9], Y[2:9], 1)[::-1])


def test_exclude_takes_lines_even_damaged_ones(cli, write):
    write("x,y\n1,3\n2,5\n3,7a\n4,99\n5,11\n")
    output = cli("fit", "data.csv", "--exclude", "4..5", "--order", 1, "--no-plots").stdout
    assert "2 rows by `exclude` (lines 4, 5)" in flat(output)
    assert pf.load(latest()).coefficients == pytest.approx([1, 2])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--where", "rn == 1"], "no column `rn`"),
        (["--where", "run = 1"], "write =="),
        (["--where", "run == 3"], "leaves none of the 10 rows"),
        (["--where", "__import__('os').getcwd() == 1"], "where"),
        (["--weights", "ln(q)"], "no column `q`"),
        (["--y-err", "ln(x - 3)"], "line 2: in `y_err`, `ln(x - 3)`, it has no value where x is 1"),
        (["--weights", "4 - x"], "line 5: in `weights`, `4 - x`, it is 0 where x is 4"),
        (["--exclude", 1], "line 1 is not a row"),
        (["--exclude", 12], "line 12 is not a row"),
        (["--weights", "run", "--y-err", "0.1"], "cannot go with `y_err`"),
    ],
)
def test_each_fault_is_one_clear_error(cli, write, words, cause):
    file = write(FRAME.to_csv(index=False))
    error = cli("fit", file, "--x", "flow", "--y", "p", *words, status=2).stderr
    assert cause in flat(error)
    assert error.count("Error") == 1
