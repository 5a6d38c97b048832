"""No input gives a traceback: it is used, or refused with a PolyfitError."""

import contextlib
import math

import jsonschema
import pytest
import yaml
from conftest import CONFIGS
from hypothesis import example, given, note
from hypothesis import strategies as st

import polyfit_cli as pf
from polyfit_cli.core.solvers import SOLVERS
from polyfit_cli.data import expression
from polyfit_cli.data.table import text as table
from polyfit_cli.errors import Invalid
from polyfit_cli.report.document import document
from polyfit_cli.report.markdown import report
from polyfit_cli.spec import entries, loader, writer
from polyfit_cli.spec.schema import schema
from polyfit_cli.spec.solver import SETTINGS
from polyfit_cli.spec.spec import KEYS


def some(words):
    return st.sampled_from(words.split(" "))


NUMBERS = some(
    "0 1 2 3 7 -1 0.5 1e-300 1e99 1e400 010 1_0 .nan .inf 0x10 1,5 \u0663 \xb2 0..3 3..0 1:9 "
    + "9" * 5000
)
WORDS = st.sampled_from(
    [
        *SOLVERS,
        "auto",
        "kfold",
        "none",
        "free",
        "random",
        "utf-16",
        "idna",
        "no",
        "~",
        "-",
        "tab",
        "*a",
        "&a 1",
        "!!set",
        "''",
    ]
)
NAMES = st.sampled_from([*KEYS, *SETTINGS, "solver.step", "logspace", "linspace", "<<"])
VALUES = st.recursive(
    NUMBERS | WORDS | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.lists(st.tuples(NAMES, inner).map(": ".join), max_size=3).map(
            lambda items: f"{{{', '.join(items)}}}"
        )
    ),
    max_leaves=6,
)
PAIRS = st.lists(st.tuples(NAMES, VALUES), max_size=3)


@given(PAIRS, PAIRS, st.just(b"") | st.binary(max_size=12))
def test_spec_loader(write, keys, overrides, junk):
    path = write("\n".join(["seed: 1", *map(": ".join, keys)]).encode() + junk, "spec.yaml")
    try:
        spec = loader.load(
            [*entries.from_file(path), *entries.from_overrides(map("=".join, overrides))]
        )
    except pf.PolyfitError:
        return
    assert loader.load(entries.from_file(write(writer.to_yaml(spec), "again.yaml"))) == spec


@given(
    st.lists(
        some(
            "x pi e sin( log( sqrt( ( ) + - * / ^ ** , . [ ] 2 0 1e308 1j 'a' lambda: if not @ \0 "
            + "9" * 400
        )
        | st.text(max_size=2),
        max_size=12,
    )
)
def test_expression_parser(parts):
    with contextlib.suppress(Invalid):
        assert isinstance(expression.evaluate("".join(parts), 0.5), float)


@given(
    st.recursive(
        some("x 2.0 0.25 pi"),
        lambda inner: (
            st.tuples(inner, some("+ - *"), inner).map(" ".join)
            | inner.map("sin({})^2".format)
            | inner.map("-({})".format)
        ),
    )
)
def test_expressions_mean_what_python_means(text):
    if len(text) <= 500:
        expected = eval(text.replace("^", "**"), {**vars(math), "x": 0.7})
        assert expression.evaluate(text, 0.7) == pytest.approx(expected, abs=1e-9)


CELLS = (
    st.integers(-9, 99).map(str)
    | st.floats().map(repr)
    | NUMBERS
    | st.text(max_size=3)
    | some(
        'x y NA  " "1,234.5" # #N/A --- Total 12a 2024-02-30 2024-01-01 01/02/2024 13/02/24 '
        "12:30 0001-01-01 \0"
    )
)


@given(
    st.lists(
        st.lists(CELLS, max_size=4) | st.tuples(st.integers(0, 9).map(str), CELLS), max_size=9
    ),
    st.sampled_from([",", ";", "\t", " ", "|"]),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    st.sampled_from(
        [
            {},
            {"x": 1, "y": 2},
            {"decimal": ","},
            {"missing": "0"},
            {"x": 1, "y": 2, "y_err": 3},
            {"date_format": "%H:%M"},
        ]
    ),
    st.booleans(),
)
def test_table_reader(write, monkeypatch, rows, delimiter, encoding, keys, long):
    monkeypatch.setattr(table, "HEAD", 60 if long else 2**18)
    text = "\n".join(map(delimiter.join, [*[("1", "2"), ("2", "5")] * 9 * long, *rows]))
    note(repr(text))
    with contextlib.suppress(pf.PolyfitError):
        results = pf.run(data=write(text.encode(encoding, "replace")), **keys)
        assert 0 < results.spec.sample_size[0] <= len(text.splitlines())
        assert report(results._study, document(results._study, [])).startswith("# data")


EXTREMES = st.fixed_dictionaries(
    {"order": st.sampled_from([0, 1, "1..3", [2, 30]]), "test_size": st.sampled_from([1, 20])},
    optional={
        "sample_size": st.sampled_from([1, 2, [3, 12]]),
        "lambda": st.sampled_from([1e-300, 1e300, [0, 1e-9, 1]]),
        "sigma": st.sampled_from([0, 1e-200, 1e100, [0, 1]]),
        "domain": st.sampled_from([[-1e99, 1e99], [0, 1e-90], [1e9, 1e9 + 1], [-1, 1]]),
        "function": some("0 1 x 1e99*cos(x) 1e-200*x"),
        "basis": some("scaled legendre chebyshev"),
        "intercept": some("free none"),
        "spacing": some("random chebyshev"),
        "x_sigma": st.sampled_from([0.1, 1e100]),
        "select": some("loo kfold mdl aicc bic evidence"),
        "repeats": st.just(3),
        "solver": st.sampled_from(list(SOLVERS)).map(
            lambda name: {"name": name, "max_iter": [3, 20]} if SOLVERS[name].settings else name
        ),
    },
)


@given(EXTREMES)
@example({"order": "1..3", "sigma": 0, "spacing": "random", "select": "mdl", "x_sigma": 1e100})
def test_extreme_runs(spec):
    with contextlib.suppress(pf.PolyfitError):
        results = pf.run(spec)
        assert len(results.metrics) == math.prod(results.spec.shape)
        assert report(results._study, document(results._study, [])).startswith("# run")


@pytest.mark.parametrize("config", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_the_schema_takes_every_config_and_its_resolved_form(config):
    jsonschema.validate(yaml.safe_load(config.read_bytes()), schema())
    jsonschema.validate(writer.written(loader.load(entries.from_file(config))), schema())


@pytest.mark.parametrize(
    "spec",
    [
        {"lamda": 1},
        {"order": 201},
        {"solver": "simplex"},
        {"data": "a.csv", "spacing": "even"},
        {"x": 1},
    ],
)
def test_the_schema_refuses_what_the_loader_does(spec):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(spec, schema())
    with pytest.raises(pf.PolyfitError):
        loader.load(entries.from_mapping(spec))
