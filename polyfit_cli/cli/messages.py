"""Warnings and errors, which go to stderr, and an output that closes early."""

import contextlib
import os
import shutil
import sys
import textwrap
from collections.abc import Iterator

import click

from polyfit_cli.wording import printable


def complain(kind: str, text: str) -> None:
    text = f"{kind}: {printable(text)}"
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


def warn_of_status(status: str) -> None:
    if status != "optimal":
        complain(
            "Warning", f"This model's status is `{status}`, not `optimal`. Its run.json says why."
        )


def fail_check(text: str) -> None:
    """A check that the user asked for has failed."""
    complain("Failed", text)
    click.get_current_context().exit(1)
