"""A Dask cluster as an executor. Dask itself reruns the chunks of a worker that dies."""

import contextlib
import importlib.metadata
import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from dataclasses import dataclass
from typing import Any

lazy from distributed import KilledWorker

from polyfit_cli import __version__
from polyfit_cli.errors import PolyfitError, quoted

CONNECT_SECONDS = 5
WORKER_SECONDS = 10


@dataclass(frozen=True)
class Cluster:
    client: Any
    threads: int

    @contextlib.contextmanager
    def executor(self) -> Iterator[Executor]:
        def serious(record: logging.LogRecord) -> bool:
            """Dask warns when it reruns a lost chunk, which leaves the user nothing to do."""
            return record.levelno > logging.WARNING

        log = logging.getLogger("distributed.client")
        log.addFilter(serious)
        try:
            yield self.client.get_executor(pure=False)
        except KilledWorker:
            raise PolyfitError(
                "`scheduler`: several workers died on the same chunk. Give them more memory."
            ) from None
        except CancelledError, OSError:
            raise PolyfitError("`scheduler`: the connection was lost during the run.") from None
        finally:
            log.removeFilter(serious)


@contextlib.contextmanager
def connect(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise PolyfitError(
            "`scheduler`: it needs Dask, which is the extra `cluster`. In polyfit's source folder, "
            'run: pip install ".[cluster]"'
        ) from None
    try:
        if not str(address).strip():  # Dask would start a cluster of its own
            raise ValueError("the address is empty")
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise PolyfitError(
            f"`scheduler`: cannot reach {quoted(address)} ({error}). Start one with "
            "`dask scheduler`, and give the address that it prints, as in tcp://127.0.0.1:8786."
        ) from None
    try:
        yield Cluster(client, _threads(client, address))
    finally:
        client.close()


def _threads(client: Any, address: str) -> int:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise PolyfitError(
            f"`scheduler`: {address} has no workers. Start some with `dask worker {address}`."
        ) from None
    versions = client.run(importlib.metadata.version, "polyfit-cli", on_error="return")
    for worker, version in versions.items():
        if version != __version__:
            raise PolyfitError(
                f"`scheduler`: install polyfit {__version__} for the worker {worker}."
            )
    return int(sum(client.nthreads().values()))
