"""What differs on Windows, in a container and in a bare Python."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from conftest import COMMAND, CONFIGS, flat, refuse_links

import polyfit_cli as pf
from polyfit_cli import memory
from polyfit_cli.study.parallel import processes


def refuse_replacing_links(monkeypatch):
    replace = Path.replace

    def as_windows(self, target):
        if Path(target).is_symlink():
            raise PermissionError(5, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", as_windows)


@pytest.mark.parametrize("refuse", [refuse_links, refuse_replacing_links])
def test_latest_is_never_stale(cli, points, monkeypatch, refuse):
    for slope, refused in enumerate([False, True, True, False, True], 1):
        with monkeypatch.context() as patch:
            if refused:
                refuse(patch)
            cli("fit", points([0, 1, 2], [0, slope, 2 * slope]), "--order", 1, "--no-plots")
        for path in ("results/latest", "results/latest/model.json"):
            assert pf.load(path)(1) == pytest.approx(slope)
    cli("run", "results/latest/spec.yaml", "--dry-run")
    cli("fit", "results/latest/residuals.csv", "--dry-run")
    cli("report", "results/*", "results/latest")
    assert cli("list").stdout.count("complete") == 5


@pytest.mark.parametrize(
    "text", ["t;y\n1;1,500\n2;2,500\n", "t,y\n01/02/2024 1:00:00 PM,1\n01/03/2024 1:00:00 PM,2\n"]
)
def test_advice_can_be_pasted(cli, write, text):
    advice = re.findall(r"`([^`]*=[^`]*)`", flat(cli("fit", write(text), status=2).stderr))
    assert len(advice) == 2
    for words in advice:
        assert re.fullmatch(r'\w+=\w+|"[^"$]+"', words)
        cli("fit", "data.csv", *shlex.split(words), "--no-plots")


def test_export_to_a_file_and_with_a_decimal_comma(cli, write):
    cli("fit", write("t,\xb0C\n2024-03-01,1\n2024-03-04,2.5\n"), "--order", 1, "--no-plots")
    export = "export", "results/latest", "--to"
    assert cli(*export, "c", "-o", "f.c").stdout == ""
    assert Path("f.c").read_text(encoding="utf-8") == cli(*export, "c").stdout
    cli(*export, "c", "-o", "data.csv", status=2)
    formula = cli(*export, "excel", "--decimal", "comma").stdout
    assert "DATE(2024;3;1)" in formula
    assert formula.replace(",", ".").replace(";", ",") == cli(*export, "excel").stdout


def test_yaml_without_its_c_library(cli, monkeypatch):
    monkeypatch.delattr(yaml, "CBaseLoader", raising=False)
    assert "order: 0..9" in cli("run", CONFIGS / "overfit.yaml", "--dry-run").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="it needs sh and /dev/full")
@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("schema >&-", 0),
        ("fit data.csv --no-plots >&- 2>&-", 0),
        ("fit none.csv 2>&-", 2),
        ("fit none.csv 2>/dev/full", 2),
        ("--help >/dev/full", 2),
        ("fit --help >/dev/full", 2),
    ],
)
def test_closed_and_full_streams(tmp_path, write, words, status):
    write("x,y\n1,2\n2,NA\n3,4\n")
    line = f"{shlex.join(COMMAND)} {words}"
    done = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)


@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
def test_the_cap_of_any_enclosing_control_group_counts(tmp_path, write, monkeypatch):
    (tmp_path / "jobs/7").mkdir(parents=True)
    write("max", "jobs/7/memory.max")
    write("1000", "jobs/memory.max")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "MEMBERSHIP", write("0::/jobs/7\n", "cgroup"))
    assert memory.available() == 0


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_an_interrupt_while_workers_start_is_kept():
    reached = []
    with pytest.raises(KeyboardInterrupt), processes._interrupts_held():
        os.kill(os.getpid(), signal.SIGINT)
        reached.append(True)
    assert reached
