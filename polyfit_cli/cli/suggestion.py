"""The command that fits the same points in pieces."""

import json
import shlex
from pathlib import Path

from polyfit_cli.spec import writer
from polyfit_cli.spec.pieces import REFUSED
from polyfit_cli.spec.source_keys import SourceKeys
from polyfit_cli.spec.spec import Spec

FLAGS = ("x", "y", "y_err", "weights", "where")


def command_in_pieces(spec: Spec) -> str:
    """With the keys that were given to say which points to fit."""
    path = Path(spec.data or "-")
    words = [
        "polyfit",
        "fit",
        str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path),
    ]
    for key, value in writer.written(spec).items():
        if (
            key in spec.origins
            and key in SourceKeys.__annotations__
            and key not in ("data", *REFUSED)
        ):
            text = value if isinstance(value, str) else json.dumps(value)
            words += [f"--{key.replace('_', '-')}", text] if key in FLAGS else [f"{key}={text}"]
    return shlex.join([*words, "--pieces", "auto"])
