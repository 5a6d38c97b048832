"""Local workers and a real Dask cluster give the bytes that one process gives."""

import json
import os
import socket
import subprocess
import sys

import psutil
import pytest
from conftest import COMMAND, CONFIGS, latest, newest, until

import polyfit_cli as pf
from polyfit_cli.study.parallel import cluster, workers

SHORT = [
    CONFIGS / "overfit.yaml",
    "lambda=0,1e-6",
    "spacing=random",
    "sigma=0.1,0.2",
    "repeats=600",
]
LONG = [CONFIGS / "lambda.yaml", "order=9..15", "sample_size=30", "spacing=random", "repeats=4000"]


def tables():
    return {
        file.name: file.read_bytes()
        for file in latest().glob("*")
        if file.suffix == ".csv" and file.stem != "timings"
    }


def start(*words):
    return subprocess.Popen(
        [*COMMAND, "run", *map(str, words), "--no-plots"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )


def busy(processes):
    """A worker that is past its imports."""
    return next((p for p in processes if sum(p.cpu_times()[:2]) > 0.5), None)


@pytest.mark.parametrize("more", [[], ["solver=direct,cg,sgd", "solver.max_iter=20", "order=3"]])
def test_any_number_of_workers_gives_the_same_bytes(cli, monkeypatch, more):
    cli("run", *SHORT, *more, "--no-plots", "--jobs", 1)
    alone = tables()
    cli("run", *SHORT, *more, "--no-plots", "--jobs", 3)
    assert tables() == alone
    monkeypatch.setattr(workers, "WORTH_SHARING", 1e-9)
    cli("run", *SHORT, *more, "--no-plots")
    assert tables() == alone


def test_a_script_needs_no_main_guard(write):
    script = write(
        "import polyfit_cli as pf\nprint(len(pf.run(repeats=600, jobs=2).selection))", "s.py"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "600\n"


def test_a_killed_worker_loses_nothing(cli):
    cli("run", *LONG, "--no-plots", "--jobs", 1)
    alone = tables()
    run = start(*LONG, "--jobs", 2)
    until(lambda: busy(psutil.Process(run.pid).children())).kill()
    assert (run.communicate(timeout=120)[1], run.returncode) == (b"", 0)
    assert tables() == alone


CUT_SHORT = """
import os, pathlib
from multiprocessing.connection import Connection
from polyfit_cli.study.parallel.workers import Workers

def die_halfway(pipe, message):
    os.write(pipe.fileno(), len(message).to_bytes(4) + bytes(message)[:10])
    os._exit(1)

def square(k):
    if k == 1 and not pathlib.Path("died").exists():
        pathlib.Path("died").touch()
        Connection._send_bytes = die_halfway
    return k * k

print(*Workers(jobs=2).shared(square, range(5)))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="its pipes carry whole messages")
def test_a_worker_that_dies_as_it_sends_loses_nothing(write, tmp_path):
    command = sys.executable, write(CUT_SHORT, "s.py")
    done = subprocess.run(command, capture_output=True, cwd=tmp_path, timeout=120, check=True)
    assert (done.stdout, done.stderr) == (b"0 1 4 9 16\n", b"")
    assert (tmp_path / "died").exists()


def test_workers_do_not_outlive_a_killed_run(cli):
    run = start(*LONG, "repeats=40000", "--jobs", 2)
    worker = until(lambda: busy(psutil.Process(run.pid).children()))
    run.kill()
    run.communicate(timeout=60)  # ends when the last holder of its stderr has gone
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
    assert json.loads(newest("run.json").read_text())["status"] == "running"


@pytest.mark.parametrize("jobs", [0, -1, 2.5, "2", 10**6])
def test_bad_jobs(jobs):
    with pytest.raises(pf.PolyfitError, match="jobs"):
        pf.run(jobs=jobs)


@pytest.fixture
def dask(tmp_path):
    """Start `dask scheduler` or `dask worker` on loopback."""
    started = []

    def call(*words):
        command = [
            sys.executable,
            "-m",
            "dask",
            *map(str, words),
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        started.append(
            psutil.Popen(
                command,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "DASK_TEMPORARY_DIRECTORY": str(tmp_path)},
            )
        )
        return started[-1]

    file = tmp_path / "scheduler.json"
    call.scheduler = call("scheduler", "--port", 0, "--scheduler-file", file)
    call.address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]
    yield call
    for process in started:
        if process.poll() is None:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_bytes_though_a_worker_dies(cli, dask):
    first, _ = (dask("worker", dask.address, "--no-nanny", "--nthreads", 2) for _ in range(2))
    cli("run", *LONG, "--no-plots", "--jobs", 1)
    alone, idle = tables(), sum(first.cpu_times()[:2])
    run = start(*LONG, "--scheduler", dask.address)
    until(lambda: sum(first.cpu_times()[:2]) > idle + 0.5)
    first.kill()
    assert (run.communicate(timeout=120)[1], run.returncode) == (b"", 0)
    assert tables() == alone


DIES_HANDING_OVER = """
import os, pathlib, sys
from polyfit_cli.study.parallel.cluster import connect

mark = pathlib.Path(sys.argv[2])

class Answer:
    def __reduce__(self):
        if not mark.exists():
            mark.touch()
            os._exit(1)
        return int, (42,)

with connect(sys.argv[1]) as cluster, cluster.executor() as executor:
    print(executor.submit(Answer).result())
"""


def test_a_worker_that_dies_with_a_finished_chunk_is_replaced_quietly(dask, write, tmp_path):
    for _ in range(2):
        dask("worker", dask.address, "--no-nanny", "--nthreads", 1)
    mark = tmp_path / "died"
    command = [sys.executable, write(DIES_HANDING_OVER, "s.py"), dask.address, mark]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr, mark.exists()) == ("42\n", "", True)


def test_a_scheduler_that_dies(cli, dask):
    dask("worker", dask.address, "--no-nanny", "--nthreads", 1)
    run = start(*LONG, "repeats=40000", "--scheduler", dask.address)
    until(lambda: newest("spec.yaml").exists())
    dask.scheduler.kill()
    message = run.communicate(timeout=120)[1].decode()
    assert run.returncode == 2
    assert "connection was lost" in message
    assert "Traceback" not in message
    assert json.loads(newest("run.json").read_text())["status"] == "failed"


def test_a_scheduler_without_workers(cli, dask, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.2)
    assert "no workers" in cli("run", *SHORT, "--scheduler", dask.address, status=2).stderr


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "nonsense://127.0.0.1:{}", ""])
def test_an_unreachable_scheduler(cli, tmp_path, monkeypatch, address):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = cli(
            "run", *SHORT, "--scheduler", address.format(closed.getsockname()[1]), status=2
        )
    assert "cannot reach" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_missing_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[cluster]" in cli("run", *SHORT, "--scheduler", "127.0.0.1:1", status=2).stderr
