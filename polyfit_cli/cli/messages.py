"""Warnings and errors, which go to stderr."""

import os
import shutil
import sys
import textwrap

import click

from polyfit_cli.report.blocks import printable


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


def warn_of_status(status: str) -> None:
    if status != "optimal":
        complain(
            "Warning", f"This model's status is `{status}`, not `optimal`. Its run.json says why."
        )


def fail_check(text: str) -> None:
    """A check that the user asked for has failed."""
    complain("Failed", text)
    click.get_current_context().exit(1)
