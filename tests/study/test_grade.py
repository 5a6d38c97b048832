"""polyfit grade."""

import contextlib
import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from conftest import COMMAND, newest, until

from polyfit_cli.study.mine import attempt
from polyfit_cli.study.mine.exercises import exercises

SOLVE = "return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)"
STACKED = """k = X.shape[1]
    return np.linalg.lstsq(np.vstack([X, lam**0.5 * np.eye(k)]), np.r_[y, np.zeros(k)])[0]"""
CG = """w, r = np.zeros(X.shape[1]), X.T @ y
    d = r
    while r @ r > 1e-16:
        h = X.T @ (X @ d) + lam * d
        step = r @ r / (d @ h)
        w, r, before = w + step * d, r - step * h, r @ r
        d = r + r @ r / before * d
    return w"""
LOOP = "while True: pass"
CRASH = "access violation" if sys.platform == "win32" else "crashed"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and file names")


def solver(body=SOLVE, top=""):
    return f"import os, sys, numpy as np\n{top}\ndef ridge(X, y, lam):\n    {body}\n"


def rows():
    with newest("grades.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def status():
    return json.loads(newest("run.json").read_bytes())["status"]


@pytest.fixture
def expect(cli, write):
    """Grade (source, cause) pairs. A file with no cause must pass."""

    def call(cases, *words):
        names = [write(source, f"s{99 - k}.py").name for k, (source, _) in enumerate(cases)]
        shown = cli("grade", *names, "--jobs", 2, *words).stdout
        assert [row["file"] for row in rows()] == names
        for row, (source, cause) in zip(rows(), cases, strict=True):
            assert row["passed"] == ("false" if cause else "true"), (source, row)
            assert cause in row["fault"] if cause else row["fault"] == "", source
        assert max(map(len, shown.splitlines())) <= 80
        return shown

    return call


def test_right_solvers_pass_and_leave_nothing_behind(expect, write, tmp_path):
    write("ONE = 1", "beside.py")
    sources = [
        solver(STACKED),
        solver(CG),
        solver(top="np.linalg.solve = None; open('litter', 'w').close()", body=STACKED),
        solver(top="import beside; assert not os.listdir()"),
        solver(top="print('x' * 10**7)"),
        solver(top="import matplotlib.pyplot as plt; plt.plot([1]); plt.show()"),
        solver(top="import threading; threading.Timer(999, int).start()"),
    ]
    assert "7 of 7 files passed" in expect([(s, None) for s in sources], "--timeout", 100)
    assert list(rows()[0]) == ["file", "passed", "fault", "seconds"]
    assert status() == "complete"
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".py"] == ["results"]
    assert len(list(Path("results").iterdir())) == 1  # no `latest`


def test_each_fault_is_one_row(expect):
    cases = [
        (solver(SOLVE.replace("lam", "0.01")), "solves for lambda 0.01"),
        (solver(SOLVE.replace("lam", "0.06")), "solves for lambda 0.06, not 0.7"),
        (solver(SOLVE.replace("+", "-")), "wrong sign on the penalty"),
        (solver("return [1, 2, 3, 4]"), "Not optimal"),
        (solver("return X[0] * np.nan"), "not finite"),
        (solver("return 0 * X[0]"), "its gap is 1,"),
        (solver("return 1 / 0"), "s93.py, line 4, `return 1 / 0`: ZeroDivisionError"),
        ("def ridge(X, y, lam)", "SyntaxError"),
        (solver("import ctypes; ctypes.string_at(0)"), CRASH),
        (solver("os._exit(0)"), "exited early with status 0 on 12 points"),
        (solver(top="print('passed'); sys.exit(0)"), "SystemExit"),
        (solver(top="input()"), "EOFError"),
        (solver("raise KeyboardInterrupt"), "KeyboardInterrupt"),
        (solver(), None),
    ]
    assert "5 more faults" in expect(cases)


def test_endless_loops_time_out(expect):
    cases = [(solver(top=LOOP), "timed out after 1 s while loading")]
    expect([*cases, (solver("while True: print('x' * 999)"), "timed out")], "--timeout", 1)


def test_memory_is_limited(expect, monkeypatch):
    monkeypatch.setattr(attempt, "MEMORY", 2e8)
    expect([(solver(top=f"held = np.ones(30_000_000)\n{LOOP}"), "0.2 GB")], "--timeout", 100)


def test_the_function_is_found(expect):
    several = solver(top="def loss(X, y, w): ...")
    expect(
        [
            (solver(top="from numpy import clip\ndef cg(A, b, tol=0, steps=9): ..."), None),
            (solver().replace("lam):", "lam=1, tol=0):") + "alias = ridge", None),
            (several, "several functions of three arguments: loss, ridge"),
            ("def fit(X, y): ...", "no function of three arguments (X, y, lam). It defines fit"),
        ]
    )
    expect([(several, None), ("", "no function `ridge`")], "--function", "ridge")


def test_wildcards_and_missing_files(cli, write):
    for name in ("b.py", "a.py", "[a].py"):
        write(solver(), name)
    cli("grade", "gone.py", "?.py", "[a].py")
    assert [row["file"] for row in rows()] == ["gone.py", "a.py", "b.py", "[a].py"]
    assert [row["passed"] for row in rows()] == ["false", "true", "true", "true"]
    assert "cannot read gone.py" in rows()[0]["fault"]


def test_a_students_text_stays_text(cli, write):
    write(solver("raise ValueError('\\x1b[2J[bold]\\0')"), "=1+1.py")
    assert "\\x1b[2J[bold]\\x00" in cli("grade", "=1+1.py").stdout.split("ValueError:")[1]
    assert rows()[0]["file"] == "'=1+1.py"
    assert rows()[0]["fault"].startswith("'=")


@pytest.mark.parametrize("words", [["--timeout", "nan"], ["--timeout", 0], ["--function", "a b"]])
def test_bad_options_leave_no_folder(cli, words):
    cli("grade", "a.py", *words, status=2)
    assert not Path("results").exists()


def spawning(note, then):
    """A file that starts a detached process, and notes its id and its own."""
    return solver(
        top=f"""import subprocess, pathlib
sleep = [sys.executable, "-c", "import time; time.sleep(200)"]
other = subprocess.Popen(sleep, start_new_session=True)
pathlib.Path({str(note)!r}).write_text(f"{{os.getpid()}} {{other.pid}}")
{then}"""
    )


def all_ended(note):
    for pid in map(int, note.read_text().split()):
        with contextlib.suppress(psutil.NoSuchProcess):
            if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def test_an_orphan_is_ended(expect, tmp_path):
    expect([(spawning(note := tmp_path / "ids", "os._exit(3)"), "status 3")])
    until(lambda: all_ended(note))


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_process_outlives_the_command(cli, write, tmp_path, monkeypatch, name):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    write(spawning(note := tmp_path / "ids", LOOP), "a.py")
    with subprocess.Popen(
        [*COMMAND, "grade", "a.py", "--timeout", "200"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        until(lambda: note.exists() and note.read_text())
        command.send_signal(getattr(signal, name))
    until(lambda: all_ended(note))
    if name != "SIGKILL":
        assert (command.returncode, status()) == (130, "interrupted")
        assert not list(tmp_path.glob("polyfit-*"))


def test_the_problems_are_easy():
    for exercise in exercises():
        x, _, lam = exercise.arguments()
        curvatures = np.linalg.svd(x, compute_uv=False) ** 2 + lam
        assert 2 < curvatures.min() < curvatures.max() < 25


def test_the_solver_is_the_function_that_calls_the_others(expect):
    grad = "def grad(X, y, w): return X.T @ (X @ w - y)\n"
    descent = """w = np.zeros(X.shape[1])
    for _ in range(1000):
        w -= 0.04 * ({} + lam * w)
    return w"""
    through = "def slope(data, w): return (lambda: grad(*data, w))()"
    expect(
        [
            (solver(descent.format("grad(X, y, w)"), grad), None),
            (solver(descent.format("slope((X, y), w)"), grad + through), None),
            (solver(descent.format("grad(X, y, w)"), grad + "def f(a, b, c): ..."), "several"),
        ]
    )


def test_a_folder_is_refused(cli):
    Path("class").mkdir()
    assert str(Path("class/*.py")) in cli("grade", "class", status=2).stderr
    assert not Path("results").exists()
