"""How much memory a job takes. The factors are measured peaks, rounded up."""

from polyfit_cli import memory
from polyfit_cli.study.chunk import FAN
from polyfit_cli.study.grid import column_names
from polyfit_cli.study.job import Job

WORKER = 150_000_000  # bytes, for Python and its libraries


def require_room(job: Job) -> None:
    advice = "Use fewer repeats, points or values on an axis, or split the run."
    memory.require(kept_bytes(job) + chunk_bytes(job), "The run", advice)


def room_for_workers(job: Job) -> int:
    return (memory.available() - kept_bytes(job)) // (WORKER + 2 * chunk_bytes(job))


def chunk_bytes(job: Job) -> int:
    rows = max(job.spec.sample_size)
    return 8 * job.floats_per_repeat(rows) * job.chunk_repeats(rows)


def kept_bytes(job: Job) -> int:
    """What stays until the end: every fit's scores, the first draw, and the tables."""
    spec, columns = job.spec, len(column_names(job))
    cells = spec.fits // spec.repeats
    floats = spec.fits * (columns + 2)
    floats += cells * (3 * columns + 2 * spec.options.top * (min(spec.repeats, FAN) + 1))
    floats += spec.fits // (len(spec.order) * len(spec.lambda_)) * 24  # selection.csv
    if any(solver.iterative for solver in spec.solver):
        floats += cells * 3000  # history.csv
    # The residuals, or else data.csv.
    floats += sum(spec.sample_size) * (6 if job.measurements else 4 * len(spec.sigma))
    return 8 * floats
