"""The experiments that ship with polyfit."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel carries configs/ inside the package; a checkout has its one copy beside the package.
FOLDER = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
