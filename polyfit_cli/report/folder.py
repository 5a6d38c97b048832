"""The results folder: claimed first, filled file by file, and marked complete last."""

import contextlib
import itertools
import json
import platform
import re
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import polyfit_cli
from polyfit_cli.data.measurements import Measurements
from polyfit_cli.errors import PolyfitError
from polyfit_cli.report.csv_text import csv_pieces
from polyfit_cli.results import model_file
from polyfit_cli.results.results import Results
from polyfit_cli.spec.model import Spec
from polyfit_cli.spec.writer import to_yaml

FORMAT = 1
PIPED_NAME = "stdin.csv"
LIBRARIES = ("numpy", "scipy", "pandas", "matplotlib")


class Folder:
    def __init__(self, parent: Path, name: str, command: list[str]) -> None:
        self._clock, started = time.perf_counter(), datetime.now().astimezone()
        self.path = _claim(parent, started, name)
        self.record: dict[str, Any] = {
            "format": FORMAT,
            "folder": str(self.path.absolute()),
            "status": "running",
            "warnings": [],
            "command": command,
            "started": started.isoformat(timespec="seconds"),
            **dict.fromkeys(("finished", "seconds", "versions", "data_sha256", "rows", "selected")),
        }

    @contextlib.contextmanager
    def recording(self, spec: Spec, source: Measurements | None) -> Iterator[None]:
        """Store the input, and keep the status in run.json true however the block ends."""
        try:
            self.record["data_sha256"] = source.sha256 if source else None
            self._write_record()
            _link_latest(self.path)
            if source and source.piped is not None:
                self.write(PIPED_NAME, [source.piped])
                spec = replace(spec, data=PIPED_NAME)
            self.write("spec.yaml", [to_yaml(spec).encode()])
            yield
            self._finish("complete")
        except BaseException as error:
            with contextlib.suppress(OSError):  # a full disk may refuse even this
                self._finish("interrupted" if isinstance(error, KeyboardInterrupt) else "failed")
            raise

    def save_numbers(self, results: Results) -> None:
        for name, table in results.tables.items():
            self.write(f"{name}.csv", csv_pieces(table))
        self.record["warnings"] += results.warnings
        self.record["rows"] = results.spec.sample_size[results.focus[0]]
        if results.spec.solver[-1].function:
            self.record["mine"] = results.mine_fault or "optimal"
        if model := results.model:
            self.write("model.json", [model_file.to_json(model).encode()])
            self.record["selected"] = {"order": model.order, "lambda": model.lambda_}

    def write(self, name: str, pieces: Iterable[bytes]) -> None:
        """A file appears whole or not at all."""
        temporary = self.path / f".{name}.partial"
        try:
            with temporary.open("wb") as file:
                file.writelines(pieces)
            temporary.replace(self.path / name)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path / name)) from None
        finally:
            temporary.unlink(missing_ok=True)

    @property
    def json(self) -> str:
        return json.dumps(self.record, indent=2) + "\n"

    def _finish(self, status: str) -> None:
        self.record.update(
            status=status,
            finished=datetime.now().astimezone().isoformat(timespec="seconds"),
            seconds=round(time.perf_counter() - self._clock, 3),
        )
        self._write_record()

    def _write_record(self) -> None:
        used = {
            name: sys.modules[name].__version__
            for name in LIBRARIES
            if hasattr(sys.modules.get(name), "__version__")
        }
        self.record["versions"] = {
            "polyfit": polyfit_cli.__version__,
            "python": platform.python_version(),
            **used,
        }
        self.write("run.json", [self.json.encode()])


def _claim(parent: Path, started: datetime, name: str) -> Path:
    """An exclusive mkdir, so that runs started in the same second cannot share a folder."""
    name = name.encode(system := sys.getfilesystemencoding(), "replace").decode(system)
    safe = re.sub(r"[^\w.+-]+|\.{2,}", "-", name)[:50].strip("-.") or "run"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        for attempt in itertools.count(1):
            path = parent / f"{started:%Y-%m-%d_%H-%M-%S}{f'-{attempt}' * (attempt > 1)}_{safe}"
            with contextlib.suppress(FileExistsError):
                path.mkdir()
                break
    except (OSError, UnicodeError) as error:
        reason = (
            "it is a file"
            if isinstance(error, FileExistsError)
            else getattr(error, "strerror", error)
        )
        raise PolyfitError(
            f"--out: cannot write in {parent}: {reason}. Choose another folder."
        ) from None
    return path


def _link_latest(path: Path) -> None:
    latest, temporary = path.parent / "latest", path.parent / f".latest-{path.name}"
    if latest.is_symlink() or not latest.exists():
        with contextlib.suppress(OSError):  # Windows allows links only to some users
            temporary.symlink_to(path.name, target_is_directory=True)
            try:
                temporary.replace(latest)
            finally:
                temporary.unlink(missing_ok=True)
