import os
import shutil
import threading
from pathlib import Path

import pandas as pd
import pytest
from conftest import CONFIGS, flat, latest

MARKUP = "</script><b>"


def test_a_report_shows_its_table_and_holds_its_figures(cli, visit):
    cli("run", CONFIGS / "overfit.yaml")
    alone = shutil.copy(latest("report.html"), "alone.html")
    page = visit(alone)
    widths = page.eval_on_selector_all("img", "images => images.map(i => i.naturalWidth)")
    assert len(widths) == len(list(latest().glob("*.png")))
    assert min(widths) > 0
    for value in pd.read_csv(latest("metrics.csv")).test_rmse:
        assert f"{value:.3g}" in page.inner_text("body")
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_names_stay_text_in_a_report_and_a_lab_report(cli, write, visit):
    write(f"x,{MARKUP}\n" + "".join(f"{x},{2 * x + x % 3}\n" for x in range(12)))
    cli("fit", "data.csv", f"name={MARKUP}", "--no-plots")
    cli("report", latest(), "-o", "lab.html")
    for path in (latest("report.html"), "lab.html"):
        page = visit(path)
        assert MARKUP in page.inner_text("body")
        assert page.locator("b, script").count() == 0


def test_a_lab_report_joins_runs_and_says_how_they_differ(cli, visit):
    for sigma in (0.125, 0.375):
        cli("run", CONFIGS / "overfit.yaml", f"sigma={sigma}", "--no-plots")
    assert cli("list").stdout.count("complete") == 2
    cli("report", "results/*", "-o", "lab.html")  # `latest` is one of the two
    page = visit("lab.html")
    assert page.locator("article").count() == 2
    differences = page.locator("table").first.inner_text().split()
    assert {"sigma", "0.125", "0.375"} <= set(differences)
    assert "order" not in differences


@pytest.mark.parametrize("name", ["run.json", "report.html", "spec.yaml"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_bytes(b"{\xff[")])
def test_a_damaged_folder_is_named(cli, name, damage):
    cli("run", CONFIGS / "overfit.yaml", "--no-plots")
    damage(latest(name))
    cli("list")
    assert latest().name in flat(cli("report", latest(), "-o", "lab.html", status=2).stderr)
    assert not Path("lab.html").exists()


def test_a_lab_report_passes_over_grades_and_points_into_a_parent(cli):
    cli("grade", "gone.py")
    assert "no run to report" in cli("report", "results/*", status=2).stderr
    cli("run", CONFIGS / "overfit.yaml", "name=grades", "--no-plots")
    assert cli("report", "results/*").stderr.count("Passed over") == 1
    assert Path("report.html").read_text(encoding="utf-8").count("<article") == 1
    assert f"report {Path('results/*')}" in cli("report", "results", status=2).stderr


@pytest.mark.parametrize("command", [["report", "results/latest"], ["explore", "solver=cg"]])
def test_a_page_is_not_written_over_another_kind_of_file(cli, write, command):
    cli("run", CONFIGS / "overfit.yaml", "--no-plots")
    for name in ("lab.pdf", "hw1.yaml"):
        file = write("mine", name)
        assert "the page is HTML" in cli(*command, "-o", name, status=2).stderr
        assert file.read_text() == "mine"
    for name in ("page", "page.HTM"):
        cli(*command, "-o", name)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize(
    "command",
    [
        ["report", "results/latest"],
        ["explore", "solver=cg"],
        ["export", "results/latest", "--to", "c"],
    ],
)
def test_a_pipe_is_written_through_and_not_replaced(cli, command):
    cli("run", CONFIGS / "overfit.yaml", "--no-plots")
    os.mkfifo(pipe := Path("pipe"))
    read = []
    reader = threading.Thread(target=lambda: read.append(pipe.read_bytes()), daemon=True)
    reader.start()
    assert cli(*command, "-o", pipe).stdout == ""
    reader.join(60)
    assert pipe.is_fifo() and read[0]
