"""Exported code is compiled or run, and must be as accurate as it says."""

import ctypes
import re
import shutil
import subprocess

import numpy as np
import pytest
from conftest import latest

import polyfit_cli as pf

HOSTILE = "a*/b /* ??/ coding:x ''' \\"


@pytest.fixture(
    params=[
        (-270, 0, 14, []),
        (1.7e9, 1.7e9 + 6e5, 5, []),
        (2, 9, 3, ["--through-origin"]),
        (0, 1, 0, []),
        (-1, 1, 45, []),
    ]
)
def fitted(request, cli, write):
    low, high, order, flags = request.param
    x = np.linspace(low, high, 300)
    y = np.sin(4 * (x - low) / (high - low)) + 1e-3 * np.random.default_rng(0).normal(size=300)
    cli(
        "fit",
        write(f"{HOSTILE},y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True))),
        "--order",
        order,
        "--no-plots",
        *flags,
    )
    return pf.load(latest()), np.random.default_rng(1).uniform(low, high, 300)


def stated_error(text, model):
    assert f"{model.x_range[0]!r} <= x <= {model.x_range[1]!r}" in text
    return float(re.search(r"Largest error against the model: (\S+)", text)[1])


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
@pytest.mark.parametrize("flags", [[], ["--float32"]])
def test_c(cli, write, tmp_path, fitted, flags):
    model, x = fitted
    source = cli("export", latest(), "--to", "c", *flags).stdout
    strict = [
        "-std=c99",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Wconversion",
        "-Wdouble-promotion",
        "-Werror",
    ]
    subprocess.run(
        ["cc", *strict, "-shared", "-fPIC", write(source, "f.c"), "-o", tmp_path / "f.so"],
        check=True,
    )
    function = ctypes.CDLL(str(tmp_path / "f.so")).polyfit_eval
    function.restype = ctypes.c_float if flags else ctypes.c_double
    function.argtypes = [function.restype]
    error, stated = np.abs([function(v) for v in x] - model(x)).max(), stated_error(source, model)
    assert error <= stated
    assert stated < (5 * error if flags else 1e-13)


@pytest.mark.parametrize("flags", [[], ["--float32"]])
def test_python(cli, fitted, flags):
    model, x = fitted
    source, names = cli("export", latest(), "--to", "python", *flags).stdout, {}
    exec(compile(source.encode(), "exported", "exec"), names)
    for values in (
        [names["polyfit_eval"](v) for v in x.tolist()],
        names["polyfit_eval"](x.astype("f4" if flags else "f8")),
    ):
        assert np.abs(values - model(x)).max() <= stated_error(source, model)


def test_excel(cli, fitted):
    model, x = fitted
    result = cli("export", latest(), "--to", "excel")
    assert (result.stdout[0], result.stdout.count("\n")) == ("=", 1)
    formula = result.stdout[1:].replace("{", "array([").replace("}", "])").replace(";", ",")
    names = {
        "array": np.array,
        "SUMPRODUCT": np.dot,
        "COS": np.cos,
        "ACOS": np.arccos,
        "ABS": abs,
        "MAX": max,
        "MIN": min,
        "IF": np.where,
        "NA": lambda: np.nan,
    }
    values = [eval(formula, {"A1": v, **names}) for v in x]
    assert np.abs(values - model(x)).max() <= 2 * stated_error(result.stderr, model) < 1e-10


def test_latex(cli, points):
    x = np.arange(12.0)
    cli("fit", points(x, 2 - 3e-7 * x**2), "--order", 2, "--no-plots")
    source = cli("export", latest(), "--to", "latex").stdout
    assert r"3 \times 10^{-7}\,x^{2}" in source
    assert r"0 \le x \le 11" in source
    assert "--float32" in cli("export", latest(), "--to", "latex", "--float32", status=2).stderr
