"""Every public name has a docstring with its parameters, and an example that runs."""

import doctest
import inspect
from functools import cached_property

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import polyfit_cli as pf
from polyfit_cli.estimator import PolynomialRegressor

CLASSES = pf.Model, pf.Results, PolynomialRegressor
PUBLIC = {name: getattr(pf, name) for name in pf.__all__} | {
    "PolynomialRegressor": PolynomialRegressor,
    "Model.__call__": pf.Model.__call__,
    **{
        f"{kind.__name__}.{name}": member
        for kind in CLASSES
        for name, member in vars(kind).items()
        if not name.startswith(("_", "set_"))  # scikit-learn adds the set_*_request methods
    },
}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    member = PUBLIC[name]
    text = inspect.cleandoc(member.__doc__)
    if not isinstance(member, property | cached_property) and member not in (
        pf.Model,
        pf.Models,
        pf.Results,
        pf.PolyfitError,
    ):
        for parameter in set(inspect.signature(member).parameters) - {"self"}:
            assert parameter in text.partition("Parameters")[2].partition("Examples")[0]
    names = {
        "pf": pf,
        "np": np,
        "pd": pd,
        "PolynomialRegressor": PolynomialRegressor,
        "model": pf.fit([0, 1, 2, 3, 4], [3, 0, -1, 0, 3], order=2),
        "results": pf.run(order="0..3"),
        "table": pd.DataFrame({"load": range(6), "signal": [0, 1, 4, 9, 16, 25]}),
    }
    failed, tried = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    )
    assert (failed, tried > 0) == (0, True)


def test_a_notebook_displays_a_model_results_and_a_figure(tmp_path):
    cells = {
        "import polyfit_cli as pf\nmodel = pf.fit(range(4), [1, 3.1, 5, 7])\nmodel": "text/html",
        "model.summary()": "text/html",
        "results = pf.run(repeats=3)\nresults": "text/html",
        "model.plot()": "image/png",
        "from matplotlib import pyplot\npyplot.close(pyplot.figure())\nresults.plot()": "image/png",
    }
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in cells])
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    for cell, kind in zip(notebook.cells, cells.values(), strict=True):
        (output,) = (output for output in cell.outputs if output.output_type != "stream")
        assert ("<table>" if kind == "text/html" else "iVBOR") in output.data[kind]
