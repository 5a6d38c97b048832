"""Grade many files, each in a process of its own, a few at a time."""

import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.study.mine.attempt import Attempt
from polyfit_cli.study.mine.exercises import exercises
from polyfit_cli.wording import printable

POLL = 0.01  # seconds


class Grade(NamedTuple):
    file: str
    fault: str | None
    seconds: float


def grade(
    files: Sequence[str],
    function: str | None,
    timeout: float,
    jobs: int,
    progress: Callable[[float], None],
) -> list[Grade]:
    """A grade for each file, in the order given."""
    paths = [Path(file).absolute() for file in files]
    waiting = deque(range(len(files)))
    running: dict[int, Attempt] = {}
    grades: dict[int, Grade] = {}
    with tempfile.TemporaryDirectory(prefix="polyfit-", ignore_cleanup_errors=True) as scratch:
        try:
            while waiting or running:
                while waiting and len(running) < jobs:
                    k = waiting.popleft()
                    running[k] = Attempt(paths[k], function, timeout, Path(scratch, str(k)))
                time.sleep(POLL)
                for k, attempt in list(running.items()):
                    if ending := attempt.ending():
                        attempt.stop()
                        del running[k]
                        if fault := _first_fault(attempt.replies(), ending):
                            fault = printable(fault.replace(str(paths[k]), files[k]))
                        grades[k] = Grade(files[k], fault, attempt.seconds)
                        progress(len(grades) / len(files))
        finally:
            for attempt in running.values():
                attempt.stop()
    return [grades[k] for k in range(len(files))]


def _first_fault(replies: Iterator[Any], ending: str) -> str | None:
    """Only optimal weights for every exercise pass, whatever the process printed or returned."""
    if (loaded := next(replies, None)) != []:
        return loaded if loaded and isinstance(loaded, str) else f"It {ending} while loading."
    for exercise in exercises():
        reply = next(replies, None)
        if reply and isinstance(reply, str):
            return reply
        if not _is_weights(reply, exercise.problem.size):
            return f"It {ending} on {exercise.name}."
        if fault := exercise.fault(np.array(reply)):
            return f"Not optimal on {exercise.name}: {fault}"
    return None


def _is_weights(reply: Any, size: int) -> bool:
    return (
        isinstance(reply, list) and len(reply) == size and all(isinstance(w, float) for w in reply)
    )
