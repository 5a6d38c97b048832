"""A pass over many points, a block at a time, with two threads once it is long.

The blocks depend on the number of points alone, and their results come back in order, so threads
change no digit. NumPy lets go of the interpreter only during each operation, so more gain little.
"""

from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from typing import TypeVar

from polyfit_cli.core.arrays import BLOCK, blocks

THREADS = 2
LONG = 2**18  # points

Part = TypeVar("Part")
Result = TypeVar("Result")


def each_block(work: Callable[[slice], Result], count: int, size: int = BLOCK) -> Iterator[Result]:
    """A long pass takes blocks of twice the size, so that its threads seldom wait."""
    if count < LONG:
        return map(work, blocks(count, size))
    return in_threads(work, blocks(count, 2 * size))


def fill_blocks(fill: Callable[[slice], None], count: int, size: int = BLOCK) -> None:
    for _ in each_block(fill, count, size):
        pass


def in_threads(
    work: Callable[[Part], Result], parts: Sequence[Part], at_a_time: int = 8
) -> Iterator[Result]:
    if len(parts) <= at_a_time:
        yield from map(work, parts)
        return
    from concurrent.futures import ThreadPoolExecutor

    context = copy_context()  # it holds NumPy's errstate

    def task(some: slice) -> list[Result]:
        return context.copy().run(lambda: [work(part) for part in parts[some]])

    with ThreadPoolExecutor(THREADS) as pool:
        for done in pool.map(task, blocks(len(parts), at_a_time)):
            yield from done
