"""A long run on two workers, beside the same run in one process."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median_low

from benchmarks.measure import POLYFIT, Comparison, Cost, process

LONG = "configs/lambda.yaml", "order=20..30", "sample_size=60", "spacing=random", "repeats=8000"


def compare() -> Iterator[Comparison]:
    costs: dict[int, list[Cost]] = {2: [], 1: []}
    tables = set()
    with tempfile.TemporaryDirectory() as folder:
        for jobs in [*costs] * 3:  # in turns, so that both meet the same load
            run = "run", *LONG, "--no-plots", "--out", folder, "--jobs", jobs
            costs[jobs].append(process(*POLYFIT, *run, tries=1))
            tables.add(Path(folder, "latest/metrics.csv").read_bytes())
    assert len(tables) == 1
    two, one = map(median_low, costs.values())
    yield Comparison("4.4 million fits with `--jobs 2`", "`--jobs 1`", two, one, 1.6)
