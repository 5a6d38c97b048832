"""Limits, interrupts, full disks and closed pipes, mostly through a real process."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from conftest import COMMAND, CONFIGS, latest, newest, until

from polyfit_cli import limits, memory
from polyfit_cli.report import figures

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and resource limits")
resource = pytest.importorskip("resource")

OVERFIT = CONFIGS / "overfit.yaml"
BOMB = "a: &a [1,1,1,1,1,1,1,1,1,1]\n" + "".join(
    f"{new}: &{new} [{','.join([f'*{old}'] * 7)}]\n"
    for old, new in zip("abcdefg", "bcdefgh", strict=True)
)


def process(*words, limit=None, **options):
    def cap():
        if limit:
            resource.setrlimit(limit[0], (limit[1], limit[1]))

    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*COMMAND, *map(str, words)], preexec_fn=cap, check=False, **options)


def status():
    return json.loads(newest("run.json").read_bytes())["status"]


@pytest.mark.parametrize(
    ("spec", "word"),
    [
        ("order: 201", "200"),
        ("order: 0..1000000000000", "200"),
        ("sample_size: 100000001", "100,000,000"),
        ("sample_size: 1..100000000", "100,000"),
        ("lambda: {logspace: [-9, 0, 1e12]}", "100,000"),
        ("repeats: 5000001", "50,000,000"),
        ("solver: {name: gd, max_iter: 1..1000, step: {linspace: [1, 2, 1000]}}", "1,000 solvers"),
        ("#" * 1_000_001, "1,000,000 bytes"),
        ("order: " + "[" * 100_000, "nesting"),
        (BOMB, "aliases"),
        ("function: " + "x+" * 300 + "x", "500 characters"),
        ("repeats: 5000000", "GB of memory"),
        ("sample_size: 1e8", "GB of memory"),
        ("order: 0..200\nlambda: {logspace: [-9, 0, 100000]}", "GB of memory"),
    ],
    ids=lambda value: value[:25],
)
def test_too_much_is_refused_under_a_memory_cap(cli, write, tmp_path, spec, word):
    done = process("run", write(spec, "big.yaml"), limit=(resource.RLIMIT_AS, 4 * 10**9))
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert word in done.stderr.decode()
    assert not (tmp_path / "results").exists()


def test_a_run_at_the_limits_can_be_planned():
    words = "order=200", "sample_size=1e8", "repeats=5e7", "--dry-run"
    done = process("run", OVERFIT, *words, limit=(resource.RLIMIT_AS, 4 * 10**9))
    assert b"50000000 fits" in done.stdout


def test_too_many_rows(cli, monkeypatch, write):
    text = "1,2\n" * 2_000_000
    monkeypatch.setattr(memory, "available", lambda: 10**8)
    assert "2,000,000 rows needs about" in cli("fit", write(text), status=2).stderr
    monkeypatch.setattr(limits, "POINTS", 1_000_000)
    assert "more rows than the limit" in cli("fit", write(text), status=2).stderr
    assert "more rows than the limit" in cli("fit", "-", stdin=text, status=2).stderr


@pytest.mark.parametrize(("jobs", "children"), [(1, 0), (2, 2)])
def test_ctrl_c(cli, jobs, children):
    endless = "solver={name: sgd, max_iter: 1e9}", "repeats=1000", "--jobs", str(jobs)
    run = psutil.Popen(
        [*COMMAND, "run", OVERFIT, *endless], stderr=subprocess.PIPE, start_new_session=True
    )
    until(lambda: newest("spec.yaml").exists())
    until(lambda: sum(sum(p.cpu_times()[:2]) > 0.2 for p in run.children()) >= children)
    os.killpg(run.pid, signal.SIGINT)
    # Reading stderr to its end also waits for every worker, as each holds it open.
    assert run.communicate(timeout=60)[1] == b"Interrupted.\n"
    # A shell shows both as 130. `python -m` ends by the signal if it landed in an `exec`.
    assert run.returncode in (130, -signal.SIGINT)
    assert status() == "interrupted"


def test_workers_start_deaf_to_ctrl_c_and_leave_no_thread():
    program = """
import signal, threading
from polyfit_cli.study.parallel.processes import pool
with pool(2) as executor:
    print(signal.SIGINT in executor.submit(signal.pthread_sigmask, signal.SIG_BLOCK, []).result())
print(threading.active_count())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert (done.stdout.split(), done.stderr) == ([b"True", b"1"], b"")


IN_A_CALLBACK_FROM_C = """
import signal, threadpoolctl
def interrupt(*_):
    threadpoolctl.ThreadpoolController._make_controller_from_path = usual
    signal.raise_signal(signal.SIGINT)
usual = threadpoolctl.ThreadpoolController._make_controller_from_path
threadpoolctl.ThreadpoolController._make_controller_from_path = interrupt
"""
IN_A_FINALIZER = """
import signal, weakref
from polyfit_cli.report.folder import Folder
def interrupt(*_):
    weakref.finalize(set(), signal.raise_signal, signal.SIGINT)
Folder.save_numbers = interrupt
"""


@pytest.mark.parametrize("place", [IN_A_CALLBACK_FROM_C, IN_A_FINALIZER], ids=["C", "finalizer"])
def test_ctrl_c_where_python_would_only_print_it(cli, place):
    program = f"{place}from polyfit_cli.cli.main import main\nmain()"
    words = [sys.executable, "-c", program, "run", OVERFIT, "--no-plots"]
    done = subprocess.run(words, capture_output=True, check=False)
    assert (done.stderr, done.returncode) == (b"Interrupted.\n", 130)
    assert status() == "interrupted"


def test_ctrl_c_in_a_callback_reaches_a_program_that_calls_polyfit():
    program = f"{IN_A_CALLBACK_FROM_C}import polyfit_cli as pf\npf.run(order=[1, 2], repeats=3)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert done.returncode == -signal.SIGINT
    assert b"ignored" not in done.stderr


def test_a_full_disk_leaves_whole_files_only(cli):
    done = process("run", OVERFIT, "repeats=5", limit=(resource.RLIMIT_FSIZE, 20_000))
    assert done.returncode == 2
    assert b"cannot write" in done.stderr
    assert b"fits.png" in done.stderr
    assert status() == "failed"
    assert {file.suffix for file in newest().iterdir()} == {".csv", ".json", ".yaml"}
    assert len(newest("metrics.csv").read_bytes().splitlines()) == 11


def test_a_failed_figure_spares_the_rest(cli, monkeypatch):
    monkeypatch.setattr(figures, "fits", lambda *_: 1 / 0)
    assert "could not draw fits.png" in cli("run", OVERFIT, "repeats=1", status=2).stderr
    assert status() == "failed"
    assert {file.stem for file in newest().glob("*.png")} == {"data", "error-by-order"}
    assert newest("model.json").exists()
    assert not latest().exists()


@pytest.mark.parametrize("out", ["file", "file/below"])
def test_an_unwritable_out_is_found_before_the_work(cli, write, out):
    write("kept", "file")
    endless = "solver={name: sgd, max_iter: 1e9}"
    assert "--out" in cli("run", OVERFIT, endless, "--out", out, status=2).stderr


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["run", OVERFIT, "--no-plots"], 0),
        (["run", OVERFIT, "--dry-run"], 0),
        (["predict", "results/latest", 1], 0),
        (["export", "results/latest", "--to", "c"], 0),
        (["fit", CONFIGS / "calibration.csv", "--no-plots", "--max-residual", 0], 1),
    ],
)
def test_a_closed_pipe_is_quiet(cli, words, code):
    cli("fit", CONFIGS / "calibration.csv", "--no-plots")
    reader, writer = os.pipe()
    os.close(reader)
    done = process(*words, stdout=writer)
    os.close(writer)
    assert done.returncode == code
    assert [line[:7] for line in done.stderr.splitlines()] == [b"Failed:"] * code
    assert status() == "complete"


def test_an_ascii_locale_with_no_display(cli, write):
    env = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    env.update(MPLBACKEND="no-such-backend", DISPLAY="")
    write("温度,R [Ω]\n0,1\n1,3.1\n2,4.9\n3,7\n")
    spec = write("# 注释\nname: café\ndata: data.csv\ny: R [Ω]", "spec.yaml")
    for words in (
        ["run", spec],
        ["run", latest("spec.yaml"), "--dry-run"],
        ["export", latest(), "--to", "c"],
        ["predict", latest(), 1],
    ):
        done = process(*words, env=env)
        assert (done.returncode, done.stderr) == (0, b"")
    assert "温度" in latest("report.md").read_text(encoding="utf-8")
