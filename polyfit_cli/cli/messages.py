"""Warnings and errors, which go to stderr, and an output that closes early."""

import contextlib
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterator

import click

from polyfit_cli.wording import printable


def as_flags(text: str) -> str:
    """The library's messages name Python keywords. Here, those that are flags are written so."""
    text = re.sub(r"^`(out|mine|scheduler)`:", r"--\1:", text)
    text = re.sub(r"`(extrapolate|float32)=True`", r"--\1", text)
    text = text.replace("`all_residuals=True`", "--all-residuals")
    text = re.sub(r"`([xy])=(COLUMN|\d+)`", r"--\1 \2", text)
    return text.replace("`plots=False`", "--no-plots")


def complain(kind: str, text: str) -> None:
    text = f"{kind}: {printable(as_flags(text))}"
    if sys.stderr.isatty():
        text = textwrap.fill(
            text,
            shutil.get_terminal_size().columns,
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        if not os.environ.get("NO_COLOR"):
            text = click.style(
                kind, fg="yellow" if kind == "Warning" else "red"
            ) + text.removeprefix(kind)
    click.echo(text, err=True)


@contextlib.contextmanager
def reader_may_leave() -> Iterator[None]:
    """A reader such as `head` may stop early. That is no error, and changes no exit status."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        discard_output()


def discard_output() -> None:
    """Whatever is left in the buffer would fail again, noisily, as Python exits."""
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
