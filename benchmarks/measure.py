"""Timing, peak memory, and the record of one comparison."""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.report.csv_text import csv_pieces

ROOT = Path(__file__).parent.parent
POLYFIT = [sys.executable, "-m", "polyfit_cli"]

# A child starts with its parent's peak memory on record, so a small parent starts and times it.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True)
seconds = time.perf_counter() - started
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(seconds, peak * (1 if sys.platform == "darwin" else 1024), done.stdout[:100000].decode())
"""


class Cost(NamedTuple):
    seconds: float
    memory: float  # bytes: a process's peak, or what a call allocates beyond its input
    answer: Any


class Comparison(NamedTuple):
    work: str
    peer: str
    ours: Cost
    theirs: Cost
    goal: float | None = None  # the least ratio of their time to ours


def call(function: Callable[[], Any], tries: int = 3, *, memory: bool = True) -> Cost:
    """The best of several times. Memory is traced in a further call, as tracing is slow."""
    times = []
    for _ in range(tries):
        started = time.perf_counter()
        answer = function()
        times.append(time.perf_counter() - started)
    peak = float("nan")
    if memory:
        tracemalloc.start()
        function()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return Cost(min(times), peak, answer)


def process(*command: object, tries: int = 5) -> Cost:
    costs = []
    for _ in range(tries):
        words = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
        done = subprocess.run(words, capture_output=True, text=True, check=True, cwd=ROOT)
        seconds, memory, answer = done.stdout.split(" ", 2)
        costs.append(Cost(float(seconds), float(memory), answer))
    return min(costs)


def best_in_turns(*sides: Callable[[], Cost], rounds: int) -> list[Cost]:
    """Each side's best try. They take turns, so that all meet the same load."""
    tries = [[side() for side in sides] for _ in range(rounds)]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*tries, strict=True)]


def measurements(rows: int) -> tuple[Floats, Floats]:
    random = np.random.default_rng(0)
    x = random.uniform(0, 2, rows)
    return x, np.sin(3 * x) + random.normal(0, 0.1, rows)


def write_csv(path: Path, **columns: Floats) -> Path:
    """With the six decimals that an instrument might write."""
    with path.open("wb") as file:
        file.writelines(csv_pieces({name: values.round(6) for name, values in columns.items()}))
    return path
