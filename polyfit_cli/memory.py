"""Refuse work that cannot fit in memory before it starts."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

lazy import psutil

from polyfit_cli.errors import PolyfitError

SMALL = 100_000_000  # bytes; asking the system would take longer than a small fit
CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def require(needed: float, work: str, advice: str) -> None:
    if needed > SMALL and needed > (free := available()):
        raise PolyfitError(
            f"{work} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            f"free. {advice}"
        )


def available() -> int:
    """What the machine has free, or less where a container or `ulimit -v` sets a cap."""
    used, room = psutil.Process().memory_info(), [psutil.virtual_memory().available]
    if sys.platform == "linux":
        cap = psutil.Process().rlimit(psutil.RLIMIT_AS)[0]
        if cap > 0:
            room.append(cap - used.vms)
        room += [cap - used.rss for cap in _cgroup_caps()]
    return max(0, min(room))


def _cgroup_caps() -> Iterator[int]:
    """Those of this process's control group, and of each that holds it."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else []:
        _, controllers, path = line.split(":", 2)
        file = "memory.limit_in_bytes" if controllers else "memory.max"  # version 1, or 2
        for group in (own := Path(path.lstrip("/")), *own.parents):
            with contextlib.suppress(OSError, ValueError):  # absent, or the word `max`
                yield int((CGROUPS / controllers / group / file).read_bytes())
