"""What a results folder's run.json adds to its spec.yaml: where the data was, and what it held."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple


class StoredData(NamedTuple):
    path: Path
    sha256: str | None


def record_beside(file: Path) -> dict[str, Any]:
    """The run.json of the results folder that holds this file, or nothing if it is in none."""
    with contextlib.suppress(OSError, ValueError, RecursionError):
        record = json.loads(file.with_name("run.json").read_bytes())
        if isinstance(record, dict) and isinstance(record.get("folder"), str):
            return record
    return {}


def stored_data(spec: Path, data: str) -> StoredData:
    """If the folder has moved, data that moved with it is found at the same relative place."""
    record, path = record_beside(spec) if spec.name == "spec.yaml" else {}, Path(data)
    if record and path.is_absolute():
        with contextlib.suppress(OSError, ValueError):  # on Windows, another drive
            relative = os.path.relpath(os.path.realpath(path), os.path.realpath(record["folder"]))
            moved = Path(os.path.normpath(spec.resolve().parent / relative))
            path = moved if moved.is_file() and moved != path.resolve() else path
    return StoredData(path, record.get("data_sha256"))
