"""Warnings and errors, which go to stderr, and an output that closes early."""

import contextlib
import os
import re
import sys
import textwrap
from collections.abc import Iterator
from typing import IO
lazy import shutil

import click

from polyfit_cli.wording import printable


def as_flags(text: str) -> str:
    """The library's messages name Python keywords. Here, those that are flags are written so."""
    text = re.sub(r"^`(out|mine|scheduler|group)`:", r"--\1:", text)
    text = re.sub(r"`(extrapolate|float32)=True`", r"--\1", text)
    text = text.replace("`pieces=auto`", "--pieces auto")
    text = text.replace("`all_residuals=True`", "--all-residuals")
    text = re.sub(r"`([xy]|by)=(COLUMN|(?:name:|column:)?\d+)`", r"--\1 \2", text)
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
    try:
        click.echo(text, err=True)
    except OSError:  # the exit status must still be the command's own
        discard_output(sys.stderr)


@contextlib.contextmanager
def reader_may_leave() -> Iterator[None]:
    """A reader such as `head` may stop early. That is no error, and changes no exit status."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        discard_output(sys.stdout)


def discard_output(stream: IO[str]) -> None:
    """Whatever is left in the buffer would fail again, noisily, as Python exits."""
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
