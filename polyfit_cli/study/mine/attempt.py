"""One file's process: start it in a scratch folder, hold it to its limits, and read its reply."""

import contextlib
import json
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

import polyfit_cli
from polyfit_cli.fitting.threads import ONE_THREAD
from polyfit_cli.study.mine import child, family
from polyfit_cli.study.mine.exercises import exercises

MEMORY = 2e9  # bytes; a loop that fills a list must not starve the other files
REPLY_BYTES = 100_000


class Attempt:
    def __init__(self, path: Path, function: str | None, timeout: float, folder: Path) -> None:
        self._folder, self._timeout = folder, timeout
        self.seconds = 0.0
        (folder / "work").mkdir(parents=True)
        question = os.getpid(), path, function, [each.arguments() for each in exercises()]
        (folder / child.QUESTION).write_bytes(pickle.dumps(question))
        self._started = time.monotonic()
        self._process = subprocess.Popen(
            [sys.executable, "-m", child.__name__, str(folder)],
            cwd=folder / "work",
            env=_environment(mark=str(folder)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def ending(self) -> str | None:
        """How the process ended, or why it must. None while it may go on."""
        self.seconds = time.monotonic() - self._started
        if (status := self._process.poll()) is not None:
            return _exit(status)
        if self.seconds > self._timeout:
            return f"timed out after {self._timeout:g} s"
        with contextlib.suppress(psutil.Error):
            if psutil.Process(self._process.pid).memory_info().rss > MEMORY:
                return f"used more than {MEMORY / 1e9:g} GB of memory"
        return None

    def stop(self) -> None:
        family.end(self._process.pid, mark=str(self._folder))
        self._process.kill()
        self._process.wait()

    def replies(self) -> Iterator[Any]:
        """Each line of the reply, as far as it can be read."""
        with contextlib.suppress(OSError, ValueError, RecursionError):
            with (self._folder / child.REPLY).open("rb") as file:
                lines = file.read(REPLY_BYTES).splitlines()
            yield from map(json.loads, lines)


def _environment(mark: str) -> dict[str, str]:
    # The child starts in another folder, and must still find this very copy of polyfit.
    given = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    paths = [Path(polyfit_cli.__file__).parent.parent, *map(Path, given)]
    return {
        **os.environ,
        **ONE_THREAD,
        "PYTHONPATH": os.pathsep.join(str(path.absolute()) for path in paths),
        "MPLBACKEND": "agg",  # plt.show() opens no window, and returns
        family.MARK: mark,
    }


def _exit(status: int) -> str:
    if status < 0:
        return f"crashed ({signal.strsignal(-status) or f'signal {-status}'})"
    if status >= 0xC0000000:  # how Windows reports a crash
        return f"crashed (code {status:#X})"
    return f"exited early with status {status}"
