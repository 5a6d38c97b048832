"""Make the arithmetic the same wherever a chunk runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from polyfit_cli.experiment.job import Job

_lock = threading.Lock()
_users: list[ThreadpoolController] = []  # one entry for each block that is running
_limits: dict[ThreadpoolController, Any] = {}


@contextmanager
def steady_arithmetic(job: Job) -> Iterator[None]:
    """One BLAS thread, and no floating-point warnings.

    More threads would fight the other workers, gain nothing on matrices this small, and change
    the order of sums. Overflow and 0/0 are expected, and become a status or an empty cell.
    """
    spec = job.spec
    needs_svd = any(spec.lambda_) or job.top > min(spec.sample_size) - job.space.through_origin
    with _one_thread(_libraries(needs_svd)), np.errstate(all="ignore"):
        yield


@contextmanager
def _one_thread(libraries: ThreadpoolController) -> Iterator[None]:
    """The limit is the whole process's, so it is lifted only when its last user has left."""
    with _lock:
        if libraries not in _limits:
            _limits[libraries] = libraries.limit(limits=1, user_api="blas")
        _users.append(libraries)
    try:
        yield
    finally:
        with _lock:
            _users.remove(libraries)
            while _limits and not _users:
                _limits.popitem()[1].restore_original_limits()


@cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    if with_scipy:
        import_module("scipy.linalg")  # it brings a BLAS of its own, which must load to be limited
    # Once it has freed one block this large, glibc keeps freed memory for the next chunk.
    # Fetching it from the system again each time would take a quarter of a sweep.
    np.empty(4_000_000)
    return ThreadpoolController()
