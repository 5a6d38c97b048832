"""Make the arithmetic the same wherever a fit runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from polyfit_cli import interrupts
from polyfit_cli.fitting.options import Options

_lock = threading.Lock()
_users: list[ThreadpoolController] = []  # one entry for each block that is running
_limits: dict[ThreadpoolController, Any] = {}


@contextmanager
def steady_arithmetic(options: Options, rows: int) -> Iterator[None]:
    """One BLAS thread, and no floating-point warnings.

    More threads would fight the other workers, gain nothing on matrices this small, and change
    the order of sums. Overflow and 0/0 are expected, and become a status or an empty cell.
    """
    needs_svd = any(options.lambda_) or options.top > rows - options.through_origin
    with one_thread(with_scipy=needs_svd), np.errstate(all="ignore"):
        yield


@contextmanager
def one_thread(*, with_scipy: bool) -> Iterator[None]:
    """The limit is the whole process's, so it is lifted only when its last user has left."""
    libraries = _libraries(with_scipy)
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
    # glibc gives large blocks back to the system when they are freed, and fetching them again
    # takes a quarter of a sweep. Freeing one 32 MB block raises its threshold for doing so.
    np.empty(4_000_000)
    with interrupts.never_lost():  # the libraries are listed through a callback from C
        return ThreadpoolController()


# The environment of a process that must keep to one core, whichever BLAS it has.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
