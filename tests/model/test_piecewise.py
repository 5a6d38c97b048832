"""Models of pieces, built by hand so that every answer is known."""

import ctypes
import json
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from numpy.polynomial import Chebyshev, Polynomial

import polyfit_cli as pf
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.piecewise import Piecewise
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.data.transform import Transform
from polyfit_cli.model.equation import equation
from polyfit_cli.model.pieces import powers_of
from polyfit_cli.model.tolerance import Tolerance

needs_cc = pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
X = np.linspace(0, 4, 401)


def series_of(powers, low, high):
    series = Polynomial(powers).convert(kind=Chebyshev, domain=[low, high]).coef
    return np.pad(series, (0, len(powers) - len(series)))


def built(edges, series, factors=None, **changes):
    factors = factors or [np.full((1, len(c)), np.nan) for c in series]
    spaces = [Space(float(a), float(b)) for a, b in pairwise(edges)]
    pieces = tuple(map(Curve, spaces, series, factors, strict=True))
    curve = Piecewise(pieces) if len(pieces) > 1 else pieces[0]
    coefficients, std_errors = powers_of(curve)
    plain = pf.fit([0, 1, 2, 3], [0, 1.01, 1.99, 3], order=1)._fitted
    fields = {"curve": curve, "coefficients": coefficients, "std_errors": std_errors}
    fields |= {"order": len(series[0]) - 1, "x_range": (curve.space.low, curve.space.high)}
    return pf.Model(replace(plain, **fields, **changes))


def from_powers(edges, rows, **changes):
    series = [series_of(row, *ends) for row, ends in zip(rows, pairwise(edges), strict=True)]
    return built(edges, series, **changes)


def tent_at(x):
    return np.select([x < 2, x < 3], [x**2 - 1, 11 - 4 * x], (x - 3.5) ** 2 - 1.25)


@pytest.fixture
def tent(tmp_path):
    rows = [[-1, 0, 1], [11, -4, 0], [11, -7, 1]]
    points = np.column_stack([X, tent_at(X) + 0.04])
    model = from_powers([0, 2, 3, 4], rows, tolerance=Tolerance(0.05, False), points=points)
    return pf.load(model.save(tmp_path / "tent.json"))


@pytest.fixture
def transformed(tmp_path):
    """ln(y) is v up to v = 1/x = 0.5, and 2v - 0.5 beyond."""
    model = from_powers([0.25, 0.5, 1], [[0, 1], [-0.5, 2]])._fitted
    labels = model.labels._replace(
        x_transform=Transform("1/x", 1.0, 4.0), y_transform=Transform("ln(x)", 1.2, 4.5)
    )
    return pf.load(pf.Model(replace(model, labels=labels)).save(tmp_path / "transformed.json"))


@pytest.fixture(params=["tent", "transformed", "chebyshev"])
def case(request):
    """A model, some x, and its true values there."""
    if request.param == "tent":
        return request.getfixturevalue("tent"), X, tent_at(X)
    if request.param == "transformed":
        x = np.linspace(1, 4, 301)
        return request.getfixturevalue("transformed"), x, np.exp(np.maximum(1 / x, 2 / x - 0.5))
    model = built([0, 2, 4], [np.eye(41)[40]] * 2)
    return model, X, np.cos(40 * np.arccos(np.where(X < 2, X - 1, X - 3)))


def compiled(source, folder, float32, name="polyfit_eval"):
    (folder / "f.c").write_text(source)
    strict = "-std=c99 -pedantic -Wall -Wextra -Wconversion -Wdouble-promotion -Werror"
    files = [folder / "f.c", "-o", folder / "f.so", "-lm"]
    subprocess.run(["cc", *strict.split(), "-shared", "-fPIC", *files], check=True)
    function = getattr(ctypes.CDLL(str(folder / "f.so")), name)
    function.restype = ctypes.c_float if float32 else ctypes.c_double
    function.argtypes = [function.restype]
    return np.vectorize(function)


def stated(source):
    return float(re.search(r"against the model: (\S+)", source)[1])


def test_calculus(tent):
    assert (tent.pieces, tent.knots.tolist()) == (3, [2, 3])
    assert tent.coefficients == pytest.approx(np.array([[-1, 0, 1], [11, -4, 0], [11, -7, 1]]))
    assert tent.derivative([1, 2.5, 4]) == pytest.approx([2, -4, 1])
    assert tent.roots() == pytest.approx([1, 2.75])
    assert tent.extremes() == pytest.approx([2, 3.5])
    assert tent.integral([0, 3, -1], [4, 1, 0]) == pytest.approx([0.5, -7 / 3, -2 / 3])
    with pytest.raises(pf.PolyfitError, match="3 pieces"):
        tent.to_numpy()
    with pytest.raises(pf.PolyfitError, match=r"More than one x.*1, 2\.75"):
        tent.inverse(0)


def test_inverse_in_own_units(transformed):
    assert transformed.knots == pytest.approx([2])
    found = transformed.inverse(np.exp([1 / 3, 0.5, 1.1]))
    assert found.x.tolist() == pytest.approx([3, 2, 1.25])
    assert found[["std_error", "low", "high"]].isna().all(axis=None)
    assert transformed.derivative(3) == pytest.approx(-np.exp(1 / 3) / 9)


def test_minimax_reads_back_a_value_within_its_error_of_an_end():
    model = from_powers([0, 1, 2], [[0, 1], [-1, 2]], objective="minimax", max_residual=0.1)
    assert model.inverse(3.1).x[0] == pytest.approx(2.05)
    with pytest.raises(pf.PolyfitError, match="No x gives"):
        model.inverse(3.2)


def test_intervals_survive_saving(tmp_path):
    """The constant has the error 0.3, and the change of slope at 1 has 0.4."""
    factors = [
        np.array([[0.3, 0], [0, 0]]),
        np.array([[0.3, 0], series_of([-0.4, 0.4], 1, 2)]),
    ]
    model = pf.load(from_powers([0, 1, 2], [[0, 1], [-1, 2]], factors=factors).save(tmp_path))
    assert model.std_errors == pytest.approx(np.array([[0.3, 0], [0.5, 0.4]]))
    assert model.predict([0.5, 2]).std_error.tolist() == pytest.approx([0.3, 0.5])
    assert model.predict([0.5, 2], derivative=True).std_error.tolist() == pytest.approx([0, 0.4])


@pytest.mark.parametrize(
    "change",
    [
        {"knots": [3, 2]},
        {"knots": [2, 4]},
        {"knots": [2]},
        {"knots": []},
        {"coefficients": [1, 2, 3]},
        {"covariance_factor": []},
        {"tolerance": {"size": -1, "relative": False}},
        {"points": [[1, 2, 3]]},
    ],
)
def test_a_damaged_file_is_refused(tent, tmp_path, change):
    file = tent.save(tmp_path)
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(pf.PolyfitError, match="damaged"):
        pf.load(file)


@pytest.mark.parametrize("case", ["tent", "transformed"], indirect=True)
def test_the_equation_works_as_printed(case):
    model, x, truth = case
    values = np.full(len(x), np.nan)
    for line in equation(model._fitted).pieces:
        formula, low, high = re.fullmatch(r"y = (.*)  for (\S+) <= x <= (\S+)", line).groups()
        rows = (x >= float(low)) & (x <= float(high))
        values[rows] = eval(formula.replace("^", "**"), {"exp": np.exp, "x": x[rows]})
    assert values == pytest.approx(truth)


@needs_cc
@pytest.mark.parametrize("float32", [False, True])
def test_c(case, tmp_path, float32):
    model, x, truth = case
    source = model.export("c", float32=float32, name="volts")
    assert ("Horner" in source) == (model.order < 40)
    error = np.abs(compiled(source, tmp_path, float32, "volts")(x) - truth).max()
    assert error <= stated(source) + 1e-12 < (1e-3 if float32 else 1e-11)


@pytest.mark.parametrize("float32", [False, True])
def test_python(case, float32):
    model, x, truth = case
    source, names = model.export("python", float32=float32, name="volts"), {}
    exec(source, names)
    of_array = names["volts"](x.astype("f4" if float32 else "f8"))
    for values in (of_array, [names["volts"](v) for v in x.tolist()]):
        assert np.abs(values - truth).max() <= stated(source) + 1e-12


@pytest.mark.parametrize("case", ["tent", "transformed"], indirect=True)
def test_excel(case):
    model, x, truth = case
    names = {"CHOOSE": lambda k, *values: values[k - 1], "EXP": np.exp}
    formula = model.export("excel")[1:]
    assert [eval(formula, {"A1": v, **names}) for v in x.tolist()] == pytest.approx(truth)


def test_latex(tent):
    source = tent.export("latex")
    assert "y &= 11 - 4\\,x \\\\\n  &\\qquad 2 \\le x \\le 3" in source
    assert "Tolerance: 0.05, met: off by up to 0.04 at the 401 fitted points" in source


@needs_cc
@pytest.mark.parametrize(
    ("tolerance", "status"),
    [((0.01, False), 1), ((0.04, False), 0), ((1e-8, True), 1), ((4e-8, True), 0)],
)
def test_the_tolerance_is_checked_in_float32(cli, tmp_path, tolerance, status):
    """Near a million, float32 has steps of 1/16, so it is off by up to 1/32."""
    points = np.column_stack([X, 1e6 + X])
    model = from_powers([0, 4], [[1e6, 1]], tolerance=Tolerance(*tolerance), points=points)
    file = model.save(tmp_path)
    assert ", met" in cli("export", file, "--to", "c").stdout
    result = cli("export", file, "--to", "c", "--float32", status=status)
    assert ("misses the tolerance" in result.stderr) == ("NOT MET" in result.stdout) == bool(status)
    errors = np.abs(compiled(result.stdout, tmp_path, True)(X) - points[:, 1])
    largest = 100 * (errors / points[:, 1]).max() if tolerance[1] else errors.max()
    assert f"off by up to {largest:.6g}" in result.stdout


@pytest.mark.parametrize("name", ["", "2x", "a b", "f\n", "é", "float", "lambda", "_Bool", "logf"])
def test_a_bad_name_is_refused(cli, tent, tmp_path, name):
    result = cli("export", tent.save(tmp_path), "--to", "c", "--name", name, status=2)
    assert "--name" in result.stderr
