"""The manual's commands run, its links lead somewhere, and its generated parts are current."""

import re
import shlex
import textwrap
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete
from conftest import CONFIGS, ROOT

import polyfit_cli as pf
from docs import tables
from polyfit_cli.cli.main import main
from polyfit_cli.core.solvers import SOLVERS
from polyfit_cli.core.solvers.method import FIXED_STEP, Method
from polyfit_cli.core.status import Status
from polyfit_cli.results.meanings import COLUMNS, STATUSES
from polyfit_cli.spec.model import AXES, SCORES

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
    file = points(range(9), [0, 1, 4, 9, 15, 26, 36, 48, 65], e=[1] * 9)
    runs = [pf.run(repeats=2, lambda_=1, select=rule) for rule in SCORES]
    written = {name for r in [*runs, pf.run(data=file, y_err="e")] for name in r.metrics}
    assert {re.sub("_q[27]5$", "", name) for name in written} == {*AXES, *COLUMNS}
    assert list(STATUSES) == list(Status)


def test_the_solver_that_the_manual_adds(monkeypatch):
    exec(dict(blocks(ROOT / "docs/architecture.md"))["python"], names := {})
    monkeypatch.setitem(
        SOLVERS, "heavy-ball", Method("heavy-ball", "", FIXED_STEP, names["heavy_ball"])
    )
    assert pf.run(order=3, lambda_=0.1, solver="heavy-ball").model.status == "optimal"


@pytest.mark.parametrize(
    ("before", "typed", "offered"),
    [
        ([], "comp", ["compare-solvers"]),
        (["run", "a.yaml"], "sam", ["sample_size="]),
        (["fit"], "--y-", ["--y-err"]),
        (["sweep-lambda"], "solver.sh", ["solver.shrink="]),
    ],
)
def test_completion(before, typed, offered):
    found = ShellComplete(main, {}, "polyfit", "_POLYFIT_COMPLETE").get_completions(before, typed)
    assert [item.value for item in found] == offered
