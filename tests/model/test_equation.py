"""The equation works as it is printed."""

import re

import numpy as np
import pandas as pd
import pytest
from conftest import flat, latest

import polyfit_cli as pf

YEARS = np.arange(2000.0, 2021)


def printed_equation(output):
    text = re.search(r"^y = (.*(?:\n    .*)*)", output, re.MULTILINE)[1]
    names = {f"T{k}": np.polynomial.Chebyshev.basis(k) for k in range(201)}
    mapped = re.search(r"where u = (.*) and", output)

    def at(x):
        u = eval(mapped[1], {"x": x}) if mapped else None
        return eval(flat(text).replace("^", "**"), {"x": x, "u": u, **names})

    return at


@pytest.mark.parametrize(
    ("x", "y"), [(YEARS, (YEARS - 2010) ** 3), (1.7e9 + 60 * np.arange(10.0), np.arange(10.0) ** 3)]
)
def test_far_from_the_origin(cli, points, x, y):
    output = cli("fit", points(x, y), "--order", 3, "--no-plots").stdout
    assert pd.read_csv(latest("metrics.csv")).train_rmse[0] < 1e-10
    assert "(x - " in output
    assert printed_equation(output)(x) == pytest.approx(y, abs=1e-9)


@pytest.mark.parametrize(
    ("x", "order", "flags"),
    [
        (YEARS, 4, []),
        (YEARS, 8, []),
        (-YEARS, 6, ["--through-origin"]),
        (np.linspace(0, 1e-6, 40), 7, []),
        (np.linspace(-3, 8, 400), 60, []),
    ],
)
def test_the_equation_works_as_printed(cli, points, x, order, flags):
    y = np.sin(5 * (x - x[0]) / (x[-1] - x[0])) + (order > 8) * 1e-6 * (-1.0) ** np.arange(len(x))
    output = cli("fit", points(x, y), "--order", order, "--no-plots", *flags).stdout
    model = pf.load(latest())
    assert np.abs(printed_equation(output)(x) - model(x)).max() < 0.01 * model.residual_sd


def test_an_exact_line(cli, points):
    result = cli("fit", points(range(5), [1, 3, 5, 7, 9]), "--no-plots")
    assert "y = 1 + 2*x\n" in result.stdout
    assert "monotonic: it rises" in flat(result.stdout)
    assert result.stderr == ""
    table = pd.read_csv(latest("coefficients.csv")).query("order == 1")
    assert table[["power", "coefficient"]].to_numpy().tolist() == [[0, 1], [1, 2]]
