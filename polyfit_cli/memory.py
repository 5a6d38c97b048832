"""Refuse work that cannot fit in memory before it starts."""

import contextlib
import sys
from pathlib import Path

from polyfit_cli.errors import PolyfitError

SMALL = 100_000_000  # bytes; asking the system would take longer than a small fit
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def require(needed: float, work: str, advice: str) -> None:
    if needed > SMALL and needed > (free := available()):
        raise PolyfitError(
            f"{work} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            f"free. {advice}"
        )


def available() -> int:
    """What the machine has free, or less where a container or `ulimit -v` sets a cap."""
    import psutil

    used, room = psutil.Process().memory_info(), [psutil.virtual_memory().available]
    if sys.platform == "linux":
        cap = psutil.Process().rlimit(psutil.RLIMIT_AS)[0]
        if cap > 0:
            room.append(cap - used.vms)
        for file in CONTAINER_LIMITS:
            with contextlib.suppress(OSError, ValueError):  # absent, or the word `max`
                room.append(int(Path(file).read_bytes()) - used.rss)
    return max(0, min(room))
