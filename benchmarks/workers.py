"""A long run on two workers, beside the same run in one process."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import POLYFIT, Comparison, process

LONG = "configs/lambda.yaml", "order=20..30", "sample_size=60", "spacing=random", "repeats=8000"


def compare() -> Iterator[Comparison]:
    costs, tables = [], set()
    with tempfile.TemporaryDirectory() as folder:
        for jobs in (2, 1):
            run = "run", *LONG, "--no-plots", "--out", folder, "--jobs", jobs
            costs.append(process(*POLYFIT, *run, tries=2))
            tables.add(Path(folder, "latest/metrics.csv").read_bytes())
    assert len(tables) == 1
    yield Comparison("4.4 million fits with `--jobs 2`", "`--jobs 1`", *costs, 1.6)
