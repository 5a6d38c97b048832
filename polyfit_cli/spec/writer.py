"""Write a resolved Spec as YAML that loads back to the same Spec."""

import json
import re
from typing import Any

import yaml

from polyfit_cli.spec.spec import KEYS, Spec


def written(spec: Spec) -> dict[str, Any]:
    """Every key that applies, as plain data."""
    source = "file" if spec.measured else "drawn"
    plain = {}
    for name, key in KEYS.items():
        value: Any = spec.several.get(name) or spec[name]
        if key.only not in (None, source) or value is None or value == ():
            continue
        if name == "sample_size" and not hasattr(value, "written"):
            continue  # all of a file's rows, however many it has by then
        if name == "solver":
            listed = [
                {"name": s.name, **dict(s.given)} if s.given else s.name
                for s in value
                if not s.function
            ]
            value = listed if len(listed) > 1 else listed[0]
        if name == "order" and not hasattr(value, "written") and len(value) > 1:
            value = f"{value[0]}..{value[-1]}"  # the orders that were left to polyfit
        plain[name] = getattr(value, "written", list(value) if isinstance(value, tuple) else value)
    return plain


def to_yaml(spec: Spec) -> str:
    layout: dict[str, Any] = {"sort_keys": False, "default_flow_style": None, "width": 100}
    plain = written(spec)
    # These would be read as YAML's own spaces and quotes, unless they are escaped.
    typeset = re.search("[\xa0\u3000\u201c\u201d]", json.dumps(plain, ensure_ascii=False))
    return str(yaml.safe_dump(plain, allow_unicode=not typeset, **layout))
