"""The manual's commands run, its links lead somewhere, and its generated parts are current."""

import re
import shlex
import textwrap
from pathlib import Path

import numpy as np
import pytest
from conftest import CONFIGS, ROOT

import polyfit_cli as pf
from docs import tables
from polyfit_cli.core.solvers import SOLVERS
from polyfit_cli.core.status import MEANINGS, Status
from polyfit_cli.fitting.criteria import CRITERIA
from polyfit_cli.fitting.objectives import OBJECTIVES

PAGES = [ROOT / "README.md", *tables.PAGES]


def blocks(page):
    found = re.findall(r"^( *)```(\w+)\n(.*?)^\1```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [(language, textwrap.dedent(text)) for _, language, text in found]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_true(cli, write, page):
    text = page.read_text(encoding="utf-8")
    assert text == tables.filled(text), "run `make docs`"
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / link).exists()
    cli("init")
    for language, block in blocks(page):
        if language == "yaml":
            cli("run", write(block, "shown.yaml"), "--dry-run")
        elif language == "python" and (name := re.match(r"# (\w+\.py)\n", block)):
            write(block, name[1])
        elif language == "python":
            exec(block, {})
        elif language == "sh":
            for line in re.findall(r"^polyfit ([^>\n]*)", block, re.M):
                if "--scheduler" not in line:  # test_workers.py starts one
                    cli(*shlex.split(line, comments=True))


def test_the_gallery_shows_every_config():
    shown = {path.name.split(".")[0] for path in Path(ROOT, "docs/images").iterdir()}
    assert shown == {path.stem for path in CONFIGS.glob("*.yaml")}


def test_every_column_and_status_has_a_meaning(points):
    file = points([0, *range(8)], [0, 1, 4, 9, 15, 26, 36, 48, 65], e=[1] * 9)
    runs = [pf.run(repeats=2, lambda_=1, select=rule) for rule in CRITERIA]
    runs.append(pf.run(objective="lasso", lambda_=1))
    runs += [pf.run(select=rule, one_se=True) for rule in ("loo", "validation")]
    written = {name for r in [*runs, pf.run(data=file, y_err="e")] for name in r.metrics}
    assert {re.sub("_q[27]5$", "", name) for name in written} == {
        *runs[0].spec.axes,
        *tables.columns(),
    }
    assert list(MEANINGS) == list(Status)


@pytest.fixture
def added(monkeypatch):
    """What the architecture page adds, each with its one line in its registry."""
    names = {}
    for language, block in blocks(ROOT / "docs/architecture.md"):
        if language == "python":
            exec(block, names)
    for registry, name in ((SOLVERS, "HEAVY_BALL"), (CRITERIA, "GCV"), (OBJECTIVES, "ABSOLUTE")):
        monkeypatch.setitem(registry, names[name].name, names[name])


def test_the_solver_that_the_manual_adds(added):
    results = pf.run(order=3, lambda_=0.1, solver="heavy-ball")
    assert results.model.status == "optimal"
    assert results.plot("convergence").legends[0].get_texts()[0].get_text() == "heavy-ball"


def test_the_criterion_that_the_manual_adds(added):
    results = pf.run(order=[1, 3], select="gcv")
    expected = results.metrics.train_rmse / (1 - np.array([2, 4]) / 10)
    assert list(results.metrics.gcv_rmse) == pytest.approx(list(expected))
    assert "order 3: it has the lowest generalised" in results.summary()


def test_the_objective_that_the_manual_adds(added, tmp_path):
    x, y = np.arange(9.0), 1 + 2 * np.arange(9.0)
    y[4] += 50
    assert pf.fit(x, y, order=1, objective="absolute").coefficients == pytest.approx([1, 2])
    results = pf.run(objective=["least-squares", "absolute"], order="0..3", repeats=2)
    assert "sum_i |" in (results.save(tmp_path) / "report.md").read_text()
