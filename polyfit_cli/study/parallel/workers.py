"""Decide who runs a job's chunks: this process, local workers or a Dask cluster."""

import contextlib
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple
lazy from concurrent.futures import BrokenExecutor, Executor, Future

from polyfit_cli import limits
from polyfit_cli.errors import PolyfitError
from polyfit_cli.fitting.fit import Progress
from polyfit_cli.study.chunk import Outcome, run_chunk
from polyfit_cli.study.job import Job
from polyfit_cli.study.parallel.footprint import require_room, room_for_workers
lazy from polyfit_cli.study.parallel import processes
lazy from polyfit_cli.study.parallel.cluster import connect

if TYPE_CHECKING:
    from polyfit_cli.study.parallel.cluster import Cluster

WORTH_SHARING = 3.0  # seconds of work left; two workers save half, and take up to that to start
RESTARTS = 3
MANY_STEPS = 500_000


class Workers(NamedTuple):
    jobs: int | None = None  # None for every core, once the run proves long
    cluster: Cluster | None = None

    def outcomes(self, job: Job, names: Sequence[str], progress: Progress) -> Generator[Outcome]:
        """In the order of the job's chunks, whoever runs them."""
        task, chunks = partial(run_chunk, job, names), job.chunks()
        if len(chunks) == 1 and not self.cluster:
            yield run_chunk(job, names, chunks[0], progress)
        elif job.mine:
            yield from map(task, chunks)
        else:
            yield from self.shared(task, chunks, _surely_long(job), partial(room_for_workers, job))

    def shared[Work, Done](
        self,
        task: Callable[[Work], Done],
        chunks: Sequence[Work],
        is_long: bool = False,
        room: Callable[[], int] = lambda: limits.JOBS,
    ) -> Generator[Done]:
        """The task's result on each chunk, in order. `room` says how many workers fit in memory."""
        waiting = deque(chunks)
        if self.cluster:
            with self.cluster.executor() as executor:
                yield from _share(executor, task, waiting, self.cluster.threads)
        elif self.jobs != 1:
            if self.jobs is None and not is_long:
                yield from _while_short(task, waiting)
            if len(waiting) > 1:
                yield from _in_processes(room(), task, waiting, self.jobs)
        yield from map(task, waiting)


@contextlib.contextmanager
def engage(job: Job | None, jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Too little memory or a wrong address is found now, before any work starts."""
    if job and job.mine and scheduler is not None:
        raise PolyfitError("`scheduler`: your own solver runs on this machine only. Leave it out.")
    if jobs is not None and jobs not in range(1, limits.JOBS + 1):
        raise PolyfitError(f"`jobs` must be a whole number from 1 to {limits.JOBS}, not {jobs!r}.")
    if job:
        require_room(job)
    if scheduler is None:
        yield Workers(jobs and int(jobs))
        return
    with connect(scheduler) as cluster:
        yield Workers(cluster=cluster)


def _surely_long(job: Job) -> bool:
    """Whether one chunk may take so long that timing it first would waste the other cores."""
    slow = [s for s in job.spec.solver if s.iterative and not s.method.few_steps]
    return sum(s.settings.max_iter for s in slow) * len(job.spec.order) >= MANY_STEPS


def _while_short[Work, Done](task: Callable[[Work], Done], waiting: deque[Work]) -> Iterator[Done]:
    """Work here until the last chunk's time shows that much is left."""
    seconds = 0.0
    while waiting and seconds * len(waiting) < WORTH_SHARING:
        started = perf_counter()
        outcome = task(waiting.popleft())
        seconds = perf_counter() - started
        yield outcome


def _in_processes[Work, Done](
    room: int, task: Callable[[Work], Done], waiting: deque[Work], jobs: int | None
) -> Iterator[Done]:
    """Restart the pool when a worker dies. After a few failures in a row, leave the remaining
    chunks to this process.
    """
    count, failures = min(jobs or processes.cores(), len(waiting), room), 0
    while count > 1 and waiting and failures < RESTARTS:
        before = len(waiting)
        with contextlib.suppress(BrokenExecutor), processes.pool(count) as executor:
            yield from _share(executor, task, waiting, count)
        failures = 1 if len(waiting) < before else failures + 1


def _share[Work, Done](
    executor: Executor, task: Callable[[Work], Done], waiting: deque[Work], count: int
) -> Iterator[Done]:
    """Keep every worker busy, with few outcomes in hand. A chunk waits until its outcome is in."""
    sent: deque[Future[Done]] = deque()
    while waiting:
        while len(sent) < min(3 * count, len(waiting)):
            sent.append(executor.submit(task, waiting[len(sent)]))
        outcome = sent.popleft().result()
        waiting.popleft()
        yield outcome
