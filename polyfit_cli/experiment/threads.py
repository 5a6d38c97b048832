"""Make the arithmetic the same wherever a chunk runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module

import numpy as np
from threadpoolctl import ThreadpoolController

from polyfit_cli.experiment.job import Job


@contextmanager
def steady_arithmetic(job: Job) -> Iterator[None]:
    """One BLAS thread, and no floating-point warnings.

    More threads would fight the other workers, gain nothing on matrices this small, and change
    the order of sums. Overflow and 0/0 are expected, and become a status or an empty cell.
    """
    spec = job.spec
    needs_svd = any(spec.lambda_) or job.top > min(spec.sample_size) - job.features.through_origin
    with _libraries(needs_svd).limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        yield


@cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    if with_scipy:
        import_module("scipy.linalg")  # it brings a BLAS of its own, which must load to be limited
    return ThreadpoolController()
