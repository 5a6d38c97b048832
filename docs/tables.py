"""Fill in the parts of the manual that come from the code. `make docs` runs this."""

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path

import click

from polyfit_cli import limits
from polyfit_cli.cli.main import main
from polyfit_cli.core.solvers import SOLVERS
from polyfit_cli.core.solvers.method import Settings
from polyfit_cli.core.status import MEANINGS
from polyfit_cli.data.expression import FUNCTIONS
from polyfit_cli.fitting.metrics import metrics
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.spec.spec import KEYS
from polyfit_cli.study.grid import COVERAGE, OVER_REPEATS

PAGES = sorted(Path(__file__).parent.glob("*.md"))


def table(header: str, rows: Iterable[Iterable[str]]) -> str:
    lines = [header.split(), ["---"] * len(header.split()), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def code(value: object) -> str:
    return "" if value is None else f"`{str(value).lower()}`"


def keys(only: str | None) -> str:
    rows = []
    for name, key in KEYS.items():
        differs = only is None and key.file_default not in (key.default, None)
        on_file = f"; on a file {code(key.file_default)}" if differs else ""
        if key.only == only:
            rows.append((code(name), code(key.default) + on_file, key.meaning))
    return table("key default meaning", rows)


def columns() -> dict[str, str]:
    return (
        {name: metric.meaning for name, metric in metrics().items()}
        | OVER_REPEATS
        | {"coverage": COVERAGE}
    )


def commands() -> str:
    root = click.Context(main, info_name="polyfit", terminal_width=96, **main.context_settings)
    helps = {
        name: click.Context(command, root, name).get_help()
        for name, command in main.commands.items()
    }
    return "\n\n".join(f"### {name}\n\n```text\n{text}\n```" for name, text in helps.items())


PARTS: dict[str, Callable[[], str]] = {
    "keys": lambda: keys(None),
    "drawn keys": lambda: keys("drawn"),
    "file keys": lambda: keys("file"),
    "functions": lambda: ", ".join(map(code, FUNCTIONS)) + ".",
    "commands": commands,
    "solvers": lambda: table(
        "solver method settings",
        [(code(name), m.summary, ", ".join(map(code, m.settings))) for name, m in SOLVERS.items()],
    ),
    "objectives": lambda: table(
        "objective minimises", [(code(name), one.summary) for name, one in OBJECTIVES.items()]
    ),
    "settings": lambda: (
        "The defaults: "
        + ", ".join(code(f"{k}: {v}") for k, v in asdict(Settings()).items() if v is not None)
        + "."
    ),
    "statuses": lambda: table("status meaning", [(code(s.name), m) for s, m in MEANINGS.items()]),
    "columns": lambda: table("column meaning", [(code(name), m) for name, m in columns().items()]),
    "limits": lambda: table(
        "input limit",
        [(what, f"{most:,}") for what, most in limits.DESCRIPTIONS.items()],
    ),
}


def filled(page: str) -> str:
    return re.sub(
        r"(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}{PARTS[found[2]]()}\n{found[3]}",
        page,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")
