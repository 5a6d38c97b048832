"""A pass over many points, a block at a time, with two threads once it is long.

The blocks depend on the number of points alone, and their results come back in order, so threads
change no digit. NumPy lets go of the interpreter only during each operation, so more gain little.
"""

from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
lazy from concurrent.futures import ThreadPoolExecutor

from polyfit_cli.core.arrays import BLOCK, blocks

THREADS = 2
LONG = 2**18  # points


def each_block[Result](
    work: Callable[[slice], Result], count: int, size: int = BLOCK, width: int = 1
) -> Iterator[Result]:
    """A long pass takes larger blocks, so that its threads seldom wait for the interpreter.

    `width` is the number of values that the work holds for each point. At 1, every block but the
    last is a multiple of `size`.
    """
    if count < LONG:
        return map(work, blocks(count, size))
    return in_threads(work, blocks(count, max(size, min(8 * size, 2**18 // width))), at_a_time=2)


def fill_blocks(fill: Callable[[slice], None], count: int, width: int = 1) -> None:
    for _ in each_block(fill, count, BLOCK, width):
        pass


def in_threads[Part, Result](
    work: Callable[[Part], Result], parts: Sequence[Part], at_a_time: int = 8
) -> Iterator[Result]:
    if len(parts) <= at_a_time:
        yield from map(work, parts)
        return
    context = copy_context()  # it holds NumPy's errstate

    def task(some: slice) -> list[Result]:
        return context.copy().run(lambda: [work(part) for part in parts[some]])

    with ThreadPoolExecutor(THREADS) as pool:
        for done in pool.map(task, blocks(len(parts), at_a_time)):
            yield from done
