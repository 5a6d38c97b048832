"""A progress bar that appears only once the work has turned out to be long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import Progress, TimeElapsedColumn

DELAY = 1.0  # seconds


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the share of the work that is done."""
    done: list[float] = []
    finished = threading.Event()

    def draw() -> None:
        if finished.wait(DELAY):
            return
        columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
        with Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        ) as bar:
            task = bar.add_task(label, total=None)
            while not finished.wait(0.1):
                if done:
                    bar.update(task, total=1.0, completed=done[-1])

    thread = threading.Thread(target=draw, daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield done.append
    finally:
        finished.set()
        if thread.is_alive():
            thread.join()
