"""Specs as people really write them."""

import math
from pathlib import Path

import numpy as np
import pytest
import yaml

import polyfit_cli as pf
from polyfit_cli.data import expression
from polyfit_cli.spec import entries, loader, writer


@pytest.fixture
def load(write):
    def call(text, *overrides, encoding="utf-8"):
        path = write(text, "spec.yaml", encoding)
        return loader.load([*entries.from_file(path), *entries.from_overrides(overrides)])

    return call


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("lambda: [1e-9, 1.0e9, 1E+3, .5]", "lambda", (1e-9, 1e9, 1e3, 0.5)),
        ("lambda: exp(-18)", "lambda", (pytest.approx(math.exp(-18)),)),
        ("lambda: [0, {logspace: [-1, 1, 3]}]", "lambda", (0, 0.1, 1, 10)),
        ("sigma: {linspace: [0, 1, 3]}", "sigma", (0, 0.5, 1)),
        ("order: [0..2, 9, 2]", "order", (0, 1, 2, 9)),
        ("intercept: none", "order", tuple(range(1, 10))),
        ("sample_size: 1e3", "sample_size", (1000,)),
        ("sample_size: 1_000", "sample_size", (1000,)),
        ("seed: 18446744073709551615", "seed", 2**64 - 1),
        ("name: 2024-01-01", "name", "2024-01-01"),
        ("name: no", "name", "no"),
        ("name: 1.10", "name", "1.10"),
        ("order: &n 3\nsample_size: *n", "sample_size", (3,)),
        ("domain: [−pi, pi]", "domain", (-math.pi, math.pi)),
    ],
)
def test_values(load, write, text, key, value):
    spec = load(text)
    assert spec[key] == value
    assert loader.load(entries.from_file(write(writer.to_yaml(spec), "again.yaml"))) == spec


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_untidy_spec_equals_the_clean_one(load, encoding):
    untidy = load("# 多项式拟合实验\r\nsolver: CG  # 共轭梯度\r\nOrder: 3\r\n", encoding=encoding)
    assert untidy == load("solver: cg\norder: 3\n")


def test_overrides(load):
    spec = load(
        "solver: [direct, gd, {name: cg, tol: 1e-3}]",
        "order=1,3,9",
        "domain=-1,1",
        "solver.step=0.05,0.1",
    )
    assert (spec.order, spec.domain) == ((1, 3, 9), (-1, 1))
    assert [s.label for s in spec.solver] == [
        "direct",
        "gd(step=0.05)",
        "gd(step=0.1)",
        "cg(tol=0.001)",
    ]


def test_power_binds_tighter_than_product():
    assert expression.evaluate("2*x^2", np.array([3.0])) == 18
    assert expression.evaluate("-2^2^3") == -256


BOMB = "a: &a [1,1,1,1,1,1,1,1,1]\n" + "".join(
    f"{new}: &{new} [{','.join(['*' + old] * 9)}]\n"
    for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seed: 1\norder: 1:9", ["line 2", "`order`", "1..9"]),
        ("order: 1-9", ["1..9"]),
        ("order: 9..1", ["1..9"]),
        ("sample_size: [010, 020]", ["`sample_size`", "leading zero"]),
        ("lambda: 0,5", ["`lambda`", "decimal comma"]),
        ("order: 1\nsigma: 1\nOrder: 2", ["line 3", "twice"]),
        ("seed: 1\nlamda: 0.1", ["line 2", "`lambda`"]),
        ("seed: 1\nfunction: log(x)", ["line 2", "`function`", "x = 0"]),
        ("function: 2x", ["2*x"]),
        ('function: __import__("os")', ["`function`", "line 1"]),
        ("function: x.real", ["`function`"]),
        ("function: 9**9**9", ["`function`", "not finite"]),
        ("lambda: 9**9**9", ["`lambda`", "finite"]),
        ("order: !!python/object/apply:os.system [ls]", ["line 1", "tag"]),
        (BOMB, ["aliases"]),
        ("order: &a [*a]", ["alias"]),
        ("sigma: -1", ["`sigma`", "line 1"]),
        ("lambda: .nan", ["`lambda`", "finite"]),
        ("order: 2.5", ["`order`", "whole"]),
        ("order: []", ["`order`", "empty"]),
        ("order:", ["`order`", "no value"]),
        ("", ["empty"]),
        ("order: [1, 2\nsigma: 1", ["line 1", "YAML"]),
        ("order:3", ["space after the colon"]),
        ("solver:\n  - cg\n  - {name: cg, step: 1}", ["line 3", "`step`"]),
        ("solver: {name: gd, step: -1}", ["`step`", "above 0"]),
        ("solver: gdd", ["`gd`"]),
        ("data: a.csv\ntest_size: 5", ["line 2", "`test_size`", "`data`"]),
        ("y_err: s", ["`y_err`", "`data`"]),
        ("select: kfold\nfolds: 11", ["`folds`", "10"]),
        ("domain: [1, 0]", ["`domain`"]),
    ],
)
def test_bad_spec(cli, write, text, words):
    result = cli("run", write(text, "bad.yaml"), status=2)
    assert all(word in result.stderr for word in words), result.stderr
    assert (result.stdout, result.stderr.count("Error")) == ("", 1)
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("override", "word"),
    [
        ("lambda=0,001", "decimal comma"),
        ("mu=0,5", "decimal comma"),
        ("order", "KEY=VALUE"),
        ("solver.step=1", "no listed solver"),
    ],
)
def test_bad_override(cli, override, word):
    assert word in cli("sweep-lambda", "seed=1", override, status=2).stderr


def test_dry_run_prints_a_spec_and_writes_nothing(cli):
    output = cli("sweep-lambda", "order=1,3", "--dry-run").stdout
    assert yaml.safe_load(output)["order"] == [1, 3]
    assert "20000 fits" in output
    assert not Path("results").exists()


def test_python_keywords_are_validated_alike():
    assert pf.run(order=range(3), lambda_=np.array([0, 1.0])).metrics.shape[0] == 6
    for keys in (
        {"order": -1},
        {"order": True},
        {"lamda": 1},
        {"order": range(10**30)},
        {"sigma": [[1]]},
    ):
        with pytest.raises(pf.PolyfitError):
            pf.run(**keys)
