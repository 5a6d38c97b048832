"""What results folders say of their runs."""

import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.errors import KeyFault
from polyfit_cli.report.blocks import Listing, Paragraph, number
from polyfit_cli.report.csv_text import csv_pieces
from polyfit_cli.spec.stored import record_beside
lazy from polyfit_cli.report.terminal import show


class Run(NamedTuple):
    """A row of `polyfit list`."""

    folder: str
    name: str
    started: str
    status: str  # `damaged` if its run.json cannot be read
    order: int | None
    lambda_: float | None
    passed: bool | None  # None if nothing was checked


def read_run(folder: Path) -> Run:
    record = record_beside(folder / "run.json")
    name = str(record.get("name") or folder.resolve().name.split("_", 2)[-1])
    try:
        selected: dict[str, Any] = record["selected"] or {}
        verdicts = [bool(check["passed"]) for check in record.get("checks", [])]
        verdicts += [record["mine"] == "optimal"] if "mine" in record else []
        order, lambda_ = (
            (int(selected["order"]), float(selected["lambda"])) if selected else (None, None)
        )
        passed = all(verdicts) if verdicts else None
        return Run(
            str(folder), name, str(record["started"]), str(record["status"]), order, lambda_, passed
        )
    except KeyError, TypeError, ValueError, OverflowError:
        return Run(str(folder), name, "", "damaged", None, None, None)


def in_folder(parent: Path) -> list[Run]:
    try:
        folders = [path for path in parent.iterdir() if not path.is_symlink() and path.is_dir()]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise KeyFault("out", f"cannot read {parent}: {error.strerror}.") from None
    runs = [path for path in folders if (path / "run.json").exists() or path.match("2???-??-??_*")]
    # Runs of one second are numbered -2, -3, ... after the time.
    runs.sort(key=lambda path: (path.name[:19], len(path.name[19:].split("_")[0]), path.name))
    return [read_run(path) for path in runs]


def print_runs(runs: list[Run], *, as_csv: bool) -> None:
    header = [name.rstrip("_") for name in Run._fields]
    if as_csv:
        cells = np.array([[_cell(value, exact=True) for value in run] for run in runs], object)
        columns = cells.reshape(-1, len(header)).T
        sys.stdout.buffer.writelines(csv_pieces(dict(zip(header, columns, strict=True))))
        return
    # A folder's name holds its start and the run's name, so those columns are the first to go.
    rows = [[run.folder, *map(_cell, run[3:]), run.name, run.started] for run in runs]
    order = [header[0], *header[3:], *header[1:3]]
    show([Listing(order, rows, essential=2) if runs else Paragraph("There are no runs.")])


def _cell(value: object, exact: bool = False) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if value is None:
        return ""
    return repr(value) if isinstance(value, float) and exact else number(value)
