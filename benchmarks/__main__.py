"""Print the comparisons as a Markdown table. Name some groups to run only those."""

import importlib
import math
import sys

from benchmarks.measure import Cost

GROUPS = (
    "sweep",
    "large",
    "small",
    "groups",
    "objectives",
    "solvers",
    "startup",
    "features",
    "workers",
)


def shown(cost: Cost) -> str:
    seconds = cost.seconds
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "us")
    time = f"{seconds * scale:.3g} {unit}"
    return time if math.isnan(cost.memory) else f"{time}, {cost.memory / 1e6:,.0f} MB"


print("| work | peer | polyfit takes | the peer takes | times as fast | goal |")
print("|---" * 6 + "|")
for group in sys.argv[1:] or GROUPS:
    for work, peer, ours, theirs, goal in importlib.import_module(f"benchmarks.{group}").compare():
        ratio = theirs.seconds / ours.seconds
        aim = "" if goal is None else f"{goal:.3g}" + (" (missed)" if ratio < goal else "")
        print(
            f"| {work} | {peer} | {shown(ours)} | {shown(theirs)} | {ratio:.3g} | {aim} |",
            flush=True,
        )
