"""End a graded file's process, with all the processes that it started.

A process tree breaks when a parent dies, and Windows has no process groups to kill. So a family
is also known by a mark in its environment, which every descendant inherits.
"""

import contextlib
import os
import signal
import sys
import threading
import time

import psutil

MARK = "POLYFIT_GRADING"


def end(leader: int, mark: str) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
    _end_marked(mark)


def end_with(parent: int) -> None:
    """In a family's leader: end the family if the parent is killed before it can do so."""
    mark = os.environ[MARK]

    def follow() -> None:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        _end_marked(mark)
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _end_marked(mark: str) -> None:
    own, killed = psutil.Process(), set[psutil.Process]()
    # Again and again, because one may start another while the rest are being killed.
    while found := _marked(mark, since=own.create_time()) - killed - {own}:
        for process in found:
            with contextlib.suppress(psutil.Error):
                process.kill()
        killed |= found


def _marked(mark: str, since: float) -> set[psutil.Process]:
    found = set()
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.create_time() >= since and process.environ().get(MARK) == mark:
                found.add(process)
    return found
