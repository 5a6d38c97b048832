"""Local worker processes that never outlive the run.

They come from loky, which, unlike multiprocessing, needs no `__main__` guard in a user's script.
"""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from multiprocessing import resource_tracker

import loky
import psutil

from polyfit_cli.fitting.threads import ONE_THREAD

PATIENCE = 0.5  # seconds between looks at the workers


def cores() -> int:
    """The cores that this process may use: one, if it is a daemon, which cannot have children."""
    return 1 if multiprocessing.current_process().daemon else int(loky.cpu_count())


@contextlib.contextmanager
def pool(count: int) -> Iterator[Executor]:
    others = set(threading.enumerate())
    executor = loky.ProcessPoolExecutor(
        count, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD
    )
    ended = threading.Event()
    watcher = threading.Thread(target=_watch, args=(executor, ended), daemon=True)
    try:
        with _interrupts_held():
            executor.submit(int)  # a first task starts the workers, which inherit the block
            watcher.start()
        yield executor
    finally:
        try:
            executor.shutdown(kill_workers=True)
        finally:
            ended.set()
        # Both outlive the shutdown. An exit while one frees a semaphore is reported as a leak.
        for thread in set(threading.enumerate()) - others:
            if thread is watcher or thread.name == "QueueFeederThread":
                thread.join(timeout=1)


def _watch(executor: loky.ProcessPoolExecutor, ended: threading.Event) -> None:
    """If a worker dies as it sends an outcome, loky waits for the rest for ever.

    So when it overlooks a death, close every other end of that pipe. It then calls the pool broken.
    """
    workers, outcomes, dead = executor._processes, executor._result_queue, set[int]()
    while not ended.wait(PATIENCE):
        if dead & workers.keys():
            outcomes._writer.close()
            for worker in list(workers.values()):
                worker.terminate()
            return
        dead = {pid for pid, worker in list(workers.items()) if not worker.is_alive()}


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C is for the parent to act on afterwards; a starting worker would print a traceback."""
    heard: list[int] = []
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            handler = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
            stack.callback(signal.signal, signal.SIGINT, handler)
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # now, as starting it lifts the block
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
    if heard:
        signal.raise_signal(signal.SIGINT)


def _serve(parent: int) -> None:
    def follow() -> None:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()
