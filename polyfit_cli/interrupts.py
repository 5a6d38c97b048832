"""Make Ctrl-C stop the work wherever it lands."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def never_lost() -> Iterator[None]:
    """Python only prints an exception that is raised in a finalizer or in a callback from C.

    An interrupt that lands in one is raised again, at the next call or return outside it.
    """
    usual = sys.unraisablehook

    def notice(lost: sys.UnraisableHookArgs) -> None:
        if issubclass(lost.exc_type, KeyboardInterrupt):
            sys.setprofile(raise_again)  # which Python removes when it raises
        else:
            usual(lost)

    def raise_again(frame: FrameType, *_: object) -> None:
        if frame.f_code is not notice.__code__:
            raise KeyboardInterrupt

    sys.unraisablehook = notice
    try:
        yield
    finally:
        sys.unraisablehook = usual
