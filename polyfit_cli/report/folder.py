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
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.errors import KeyFault
from polyfit_cli.fitting.checks import Check
from polyfit_cli.model import file as model_file
from polyfit_cli.report.csv_text import csv_pieces
from polyfit_cli.spec.spec import Spec
from polyfit_cli.spec.writer import to_yaml
from polyfit_cli.study.results import Study
from polyfit_cli.study.tables import row_at
from polyfit_cli.whole_files import write_whole
lazy from polyfit_cli.study.groups import Batch
lazy from polyfit_cli.study.pieces import PiecesRun

FORMAT = 1
LIBRARIES = ("numpy", "scipy", "pandas", "matplotlib")


class Folder:
    def __init__(self, path: Path, command: list[str]) -> None:
        self.path, self._clock = path, time.perf_counter()
        self.record: dict[str, Any] = {
            "format": FORMAT,
            "folder": str(self.path.absolute()),
            "status": "running",
            "warnings": [],
            "command": command,
            "started": _now(),
            **dict.fromkeys(("finished", "seconds", "versions", "data_sha256", "rows", "selected")),
        }

    @contextlib.contextmanager
    def recording(self, spec: Spec | None, dataset: Dataset | None) -> Iterator[None]:
        """Store the input, and keep the status in run.json true however the block ends."""
        source = dataset.source if dataset else None
        try:
            self.record["data_sha256"] = source.sha256 if source else None
            self._write_record()
            if spec:
                self.record["name"] = spec.name
                for copy in source.copies if source else ():
                    self.write(copy.name, [copy.contents()])
                    spec = replace(spec, **copy.keys)
                self.write("spec.yaml", [to_yaml(spec).encode()])
            yield
            self._finish("complete")
        except BaseException as error:
            with contextlib.suppress(OSError):  # a full disk may refuse even this
                self._finish("interrupted" if isinstance(error, KeyboardInterrupt) else "failed")
            raise

    def save_numbers(self, study: Study) -> None:
        for name, table in study.tables.items():
            self.write(f"{name}.csv", csv_pieces(table))
        self.record["warnings"] += study.warnings
        self.record["rows"] = study.spec.sample_size[study.focus.sample_size]
        if study.spec.solver[-1].function:
            self.record["mine"] = study.mine_fault or "optimal"
        self._note_checks(study.checks)
        self.record["dropped"], self.record["metrics"] = [], None
        if best := study.best:
            model = best.saved_model
            self.record["metrics"] = row_at(study.tables["metrics"], study.spec, study.selected)
            if model.dropped:
                self.record["dropped"] = sorted(
                    best.residuals.numbers(best.residuals.dropped).tolist()
                )
            self.write(model_file.NAME, [model_file.to_json(model).encode()])
            self.record["selected"] = {
                "order": model.order,
                "lambda": model.lambda_,
                "noise": model.noise.pattern.kind,
            }

    def save_groups(self, batch: Batch, warnings: list[str]) -> None:
        self.write("fits.csv", csv_pieces(batch.table))
        self.write(model_file.NAME, batch.models.json_pieces())
        self.record["warnings"] += warnings
        self.record["rows"] = int(batch.groups.counts.sum())
        self.record["groups"] = len(batch.groups)
        self._note_checks(batch.checks)

    def save_pieces(self, run: PiecesRun) -> None:
        for name, table in run.tables.items():
            self.write(f"{name}.csv", csv_pieces(table))
        model = run.fit.model
        self.write(model_file.NAME, [model_file.to_json(model).encode()])
        self.record["warnings"] += run.fit.warnings
        self._note_checks(run.checks)
        selected = {
            "order": model.order,
            "pieces": model.pieces,
            "lambda": 0.0,
            "noise": "constant",
        }
        self.record.update(rows=model.rows, selected=selected, dropped=[], metrics=run.metrics)

    def _note_checks(self, checks: list[Check]) -> None:
        self.record["checks"] = [
            {"condition": check.condition, "value": check.value, "passed": check.passed}
            for check in checks
        ]

    def write(self, name: str, pieces: Iterable[bytes]) -> None:
        write_whole(self.path / name, pieces)

    @property
    def json(self) -> str:
        return json.dumps(self.record, indent=2) + "\n"

    def _finish(self, status: str) -> None:
        self.record.update(
            status=status,
            finished=_now(),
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


def claim(parent: Path, name: str) -> Path:
    """A new timestamped folder. The mkdir is exclusive, so runs of one second cannot share it."""
    name = name.encode(system := sys.getfilesystemencoding(), "replace").decode(system)
    safe = re.sub(r"[^\w.+-]+|\.{2,}", "-", name)[:50].strip("-.") or "run"
    stamp = f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        for attempt in itertools.count(1):
            path = parent / (f"{stamp}_{safe}" if attempt == 1 else f"{stamp}-{attempt}_{safe}")
            with contextlib.suppress(FileExistsError):
                path.mkdir()
                break
    except (OSError, UnicodeError) as error:
        is_file = isinstance(error, FileExistsError)
        reason = "it is a file" if is_file else getattr(error, "strerror", error)
        problem = f"cannot write in {parent}: {reason}. Choose another folder."
        raise KeyFault("out", problem) from None
    return path


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")
