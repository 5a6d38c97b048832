"""A model of transformed columns takes and gives their own units."""

import ctypes
import io
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import flat, latest

import polyfit_cli as pf
from polyfit_cli.model import calculus, own_units
from polyfit_cli.model.equation import equation

A, B, C = 1.129e-3, 2.341e-4, 8.775e-8  # Steinhart and Hart's equation, for a thermistor


def celsius(r):
    return 1 / (A + B * np.log(r) + C * np.log(r) ** 3) - 273.15


def fit(x, y, of_x, of_y, order, **keys):
    columns = (re.sub(r"\bx\b", name, text or "x") for name, text in (("a", of_x), ("b", of_y)))
    return pf.fit(*columns, order=order, data=pd.DataFrame({"a": x, "b": y}), **keys)


def frame(result):
    return pd.read_csv(io.StringIO(result.stdout))


@pytest.fixture
def thermistor(cli, write):
    rows = "".join(f"{r},{celsius(r)}\n" for r in np.geomspace(500, 2e5, 20))
    flags = ["--x", "ln(R)", "--y", "1/(T + 273.15)", "--order", 3, "--no-plots"]
    cli("fit", write(f"R,T\n{rows}"), *flags)
    return latest("model.json")


def test_a_thermistor(cli, thermistor):
    model, r = pf.load(thermistor), np.array([500, 1e4, 2e5])
    slope = -((celsius(r) + 273.15) ** 2) * (B + 3 * C * np.log(r) ** 2) / r
    assert (model.x_range, model.y_transform) == ((500, 2e5), "1/(y + 273.15)")
    assert model(r) == pytest.approx(celsius(r), rel=1e-11)
    assert model.derivative(r) == pytest.approx(slope, rel=1e-11)
    assert calculus.direction(model._fitted) == "falls"
    assert celsius(model.roots()) == pytest.approx([0], abs=1e-10)
    for words, column, expected in (
        (r, "y", celsius(r)),
        ([*r, "--derivative"], "y", slope),
        ([*celsius(r), "--inverse"], "x", r),
    ):
        found = frame(cli("predict", thermistor, *words))[column]
        assert list(found) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([400], "x = 400 is outside the fitted range, 500 to 200000"),
        ([-5, "--extrapolate"], "x = -5 is outside the domain of ln(x)"),
        ([1e-9, "--extrapolate"], "At x = 1e-09 the curve gives 1/(y + 273.15) = -"),
        ([-300, "--inverse"], "y = -300 is outside the domain of 1/(y + 273.15)"),
        ([150, "--inverse"], "No x gives y = 150: over the fitted range, 500 to 200000"),
        ([150, "--inverse"], f"goes from {celsius(2e5):.8g} to {celsius(500):.8g}"),
        ([600, "--derivative", "--inverse"], "cannot go with"),
        ([600, "--replicates", 0], "--replicates"),
        ([600, "--reading-err", "nan"], "must be a number"),
    ],
)
def test_refusals_are_in_own_units(cli, thermistor, words, message):
    assert message in flat(cli("predict", thermistor, *words, status=2).stderr)


def test_a_value_outside_the_domain_loses_no_other(cli, write, thermistor):
    file = write("25\n-300\n")
    table = frame(cli("predict", thermistor, "--inverse", "--from", file, status=2))
    assert (list(table.y), list(table.x.isna())) == ([25, -300], [False, True])
    with pytest.raises(pf.PolyfitError, match="domain of ln"):
        pf.load(thermistor)(0)


def test_calculus():
    x = np.geomspace(1e-3, 1e3, 30)
    model = fit(x, 3 / np.sqrt(x), "log10(x)", "ln(x)", 1)
    assert model.integral(1e-3, [4, 900]) == pytest.approx(6 * ([2, 30] - np.sqrt(1e-3)), rel=1e-11)
    assert model.integral(4, 1) == pytest.approx(-6, rel=1e-11)
    assert model.roots().size == 0
    with pytest.raises(pf.PolyfitError, match="fitted_units"):
        model.to_numpy()
    assert model.to_numpy(fitted_units=True)(2) == pytest.approx(np.log(0.3))
    x = np.linspace(0.2, 2, 12)
    model = fit(x, (1 / x - 1) * (1 / x - 4), "1/x", None, 2)
    assert [*model.roots(), *model.extremes()] == pytest.approx([0.25, 1, 0.4])


def test_an_infinite_slope_is_refused():
    x = np.linspace(0, 4, 9)
    model = fit(x, 1 + np.sqrt(x), "sqrt(x)", None, 1)
    assert list(model.derivative([0, 4])) == pytest.approx([np.inf, 0.25])
    with pytest.raises(pf.PolyfitError, match="x = 0 the slope is too large"):
        model.predict(0, derivative=True)


def test_intervals_are_the_transformed_ends():
    # 1/y = 2 + u through u = -1 and 1, each with the error 0.1, so the variance is (1 + u^2)/200.
    model = fit(np.exp([-1, 1]), np.array([1, 1 / 3]), "ln(x)", "1/x", 1, sigma=0.1)
    row, z, error = model.predict(1).iloc[0], 1.959963984540054, np.sqrt(0.005)
    assert [row.std_error, row.ci_low, row.ci_high] == pytest.approx(
        [error / 4, 1 / (2 + z * error), 1 / (2 - z * error)]
    )
    row = model.predict(1, replicates=4, reading_err=0.05).iloc[0]  # which is 0.2 in 1/y
    assert row.pi_low == pytest.approx(1 / (2 + z * np.hypot(error, 0.1)))
    # The slope at x = 1 is -b/a^2.
    row = model.predict(1, derivative=True).iloc[0]
    assert [row.y, row.std_error] == pytest.approx([-1 / 4, error * np.hypot(1 / 4, 2 / 8)])
    assert model.inverse(1 / 3).std_error[0] == pytest.approx(np.e * np.sqrt(0.02))


@pytest.mark.parametrize(
    ("of_y", "column", "end"),
    [("1/x", "pi_high", np.inf), ("sqrt(x)", "pi_low", 0), ("exp(x)", "pi_low", -np.inf)],
)
def test_an_interval_stops_where_the_transform_does(of_y, column, end):
    model = fit(np.array([0.0, 1]), np.array([1.0, 2]), None, of_y, 1, sigma=9)
    assert model.predict(0.5)[column][0] == pytest.approx(end, abs=1e-12)


def test_intervals_cover_95_percent_under_transforms():
    rng, x, draws, covered = np.random.default_rng(0), np.geomspace(1, 100, 9), 1500, np.zeros(4)
    for _ in range(draws):
        y = 2 * x**-1.5 * np.exp(0.1 * rng.normal(size=9))
        model, at = fit(x, y, "ln(x)", "ln(x)", 1)._fitted, rng.uniform(2, 50, 1)
        truth = 2 * at**-1.5
        reading = truth * np.exp(0.1 * rng.normal())
        ahead, slope = (
            own_units.predict(model, at, 0.95, False, derivative=d).table for d in (0, 1)
        )
        back = own_units.invert(model, reading, 0.95, True).table
        covered += np.ravel(
            [
                (ahead["ci_low"] < truth) & (truth < ahead["ci_high"]),
                (ahead["pi_low"] < reading) & (reading < ahead["pi_high"]),
                (slope["ci_low"] < -1.5 * truth / at) & (-1.5 * truth / at < slope["ci_high"]),
                (back["low"] < at) & (at < back["high"]),
            ]
        )
    assert covered / draws == pytest.approx([0.95] * 4, abs=0.02)


@pytest.mark.parametrize(
    "change",
    [
        {"x_transform": text}
        for text in (
            *("__import__('os').system('x')", "x.real", "x*x", "abs(x)", "ln(z)", "ln(x", "", 5),
            *("ln(x) + q", "ln(x) + 'a'", "ln(-x)", "sqrt(x)", "0*x", "x^0", "-" * 450 + "x", None),
        )
    ]
    + [{"y_own_range": ends} for ends in (None, [5, 1], [-400, 0], [1])]
    + [{"y_err_formula": text} for text in ("open(x)", "q", "'a'", "x <", 3)],
    ids=lambda change: str(change)[:50],
)
def test_a_damaged_formula(cli, write, thermistor, change):
    file = write(json.dumps({**json.loads(thermistor.read_text()), **change}), "m.json")
    assert "damaged" in cli("export", file, "--to", "c", status=2).stderr


def test_a_comment_in_a_transform_reaches_no_code(cli, write, thermistor):
    fields = {**json.loads(thermistor.read_text()), "x_transform": "ln(x) # */ boom"}
    for language in ("c", "python", "excel", "latex"):
        result = cli("export", write(json.dumps(fields), "m.json"), "--to", language)
        assert "boom" not in result.output


# Each is a polynomial of the order given, in the units that are fitted.
CURVES = [
    ("ln(x)", "1/(x + 273.15)", 3, (500, 2e5), celsius),
    ("1000/x", "log10(x)", 1, (250, 400), lambda x: 10 ** (5 - 1200 / x)),
    ("-x^2", "x^2", 1, (-5, -1), lambda x: -np.sqrt(1 + x**2)),
    ("2^-x", "(1 - x)^3", 1, (0, 3), lambda x: 1 - np.cbrt(7 * 2.0**-x - 3.3)),
    ("log2(x - -3)/pi", "sqrt(x)*-2", 2, (-2, 9), lambda x: (1 + np.log(x + 3) ** 2) ** 2),
    (None, "tanh(x/4)", 1, (0, 1), lambda x: 4 * np.arctanh(0.8 * x)),
    ("arcsin(x)", None, 2, (-0.9, 0.8), lambda x: np.arcsin(x) ** 2),
    ("x^-1.5", "3^x", 1, (1, 4), lambda x: np.log(2 + x**-1.5) / np.log(3)),
]


@pytest.fixture(params=CURVES, ids=lambda curve: f"{curve[0]}, {curve[1]}")
def case(request):
    of_x, of_y, order, ends, truth = request.param
    x, at = np.linspace(*ends, 40), np.random.default_rng(0).uniform(*ends, 200)
    model = fit(x, truth(x), of_x, of_y, order)
    assert model(at) == pytest.approx(truth(at), rel=1e-9, abs=1e-9)
    return model, at


def stated_error(text):
    return float(re.search(r"Largest error against the model: (\S+)", text)[1])


def test_the_equation_works_as_printed(case):
    model, x = case
    text = " ".join(equation(model._fitted).pieces[1:])
    values = eval(text.replace("^", "**"), {**vars(np), "ln": np.log, "x": x})
    assert values == pytest.approx(model(x), rel=1e-9, abs=1e-9)


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
@pytest.mark.filterwarnings("ignore:In single precision")
@pytest.mark.parametrize("float32", [False, True])
def test_c(write, tmp_path, case, float32):
    model, x = case
    source = model.export("c", float32=float32)
    strict = "-std=c99 -pedantic -Wall -Wextra -Wconversion -Wdouble-promotion -Werror"
    files = [write(source, "f.c"), "-o", tmp_path / "f.so", "-lm"]
    subprocess.run(["cc", *strict.split(), "-shared", "-fPIC", *files], check=True)
    function = ctypes.CDLL(str(tmp_path / "f.so")).polyfit_eval
    function.restype = ctypes.c_float if float32 else ctypes.c_double
    function.argtypes = [function.restype]
    assert np.abs([function(v) for v in x] - model(x)).max() <= stated_error(source)
    assert stated_error(source) < (1e-2 if float32 else 1e-10)


def test_python(monkeypatch, case):
    model, x = case
    source, names = model.export("python"), {}
    assert "{!r} <= x <= {!r}".format(*model.x_range) in source
    exec(source, names)
    assert np.abs(names["polyfit_eval"](x) - model(x)).max() <= stated_error(source)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "numpy", None)
        exec(source, names)
    values = [names["polyfit_eval"](v) for v in x.tolist()]
    assert np.abs(values - model(x)).max() <= stated_error(source)


def test_excel(cli, tmp_path, case):
    model, x = case
    result = cli("export", model.save(tmp_path), "--to", "excel")
    assert not re.search(r"[=(]-[\w.]+\^", result.stdout)  # there, a minus binds before a power
    usual = ("exp", "sqrt", "log10", "asin", "atanh", "sign", "abs")
    names = {name.upper(): getattr(np, name) for name in usual}
    names.update(LN=np.log, LOG=lambda v, base: np.log(v) / np.log(base), A1=x)
    values = eval(result.stdout[1:].replace("^", "**"), names)
    assert np.abs(values - model(x)).max() <= 2 * stated_error(result.stderr) < 1e-9


def test_latex(thermistor):
    source = pf.load(thermistor).export("latex")
    for row in (r"y &= \frac{1}{w} - 273.15", "w &= 0.001129", r"v &= \operatorname{ln}(x)"):
        assert row in source
    assert r"500 \le x \le 200000" in source
