"""The options that every command which runs a spec shares."""

import glob
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
lazy from click.shell_completion import CompletionItem

from polyfit_cli import limits
lazy from polyfit_cli.spec.solver import SETTINGS
lazy from polyfit_cli.spec.spec import KEYS

out_option = click.option(
    "--out",
    default="results",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The parent of the results folder.  [default: results]",
)
_OPTIONS = [
    out_option,
    click.option(
        "--expect",
        metavar="COND",
        multiple=True,
        help="Exit 1 unless this holds for the saved model's row of metrics.csv.",
    ),
    click.option("--no-plots", is_flag=True, help="Draw no figures."),
    click.option("--dry-run", is_flag=True, help="Print the resolved spec and the number of fits."),
    click.option(
        "--json", "as_json", is_flag=True, help="Print run.json and nothing else on stdout."
    ),
    click.option(
        "--jobs",
        metavar="N",
        type=click.IntRange(1, limits.JOBS),
        help="Local workers.  [default: all cores, on a long run]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Send the work to this Dask scheduler."),
]


def complete_key(ctx: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    """Shell completion for KEY=VALUE: the keys that match, or else file names."""
    names = [*KEYS, *(f"solver.{name}" for name in SETTINGS)]
    keys = [CompletionItem(f"{name}=") for name in names if name.startswith(typed)]
    takes_file = isinstance(parameter.type, click.Path) and glob.glob(f"{glob.escape(typed)}*")  # noqa: PTH207
    return keys if keys and not takes_file else [CompletionItem(typed, type="file")]


def leading_file(words: tuple[str, ...]) -> tuple[str | None, tuple[str, ...]]:
    """Split `[SPEC] [KEY=VALUE]...`. A file's name may itself look like KEY=VALUE."""
    if words and (not re.match(r"[\w.-]+=", words[0]) or os.path.isfile(words[0])):  # noqa: PTH113
        return words[0], words[1:]
    return None, words


def run_options[Command: Callable[..., Any]](command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
