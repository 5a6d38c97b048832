"""Write a resolved Spec as YAML that loads back to the same Spec."""

from typing import Any

import yaml

from polyfit_cli.spec.spec import KEYS, Spec


def written(spec: Spec) -> dict[str, Any]:
    """Every key that applies, as plain data."""
    source = "file" if spec.measured else "drawn"
    plain = {}
    for name, key in KEYS.items():
        value = spec[name]
        if key.only not in (None, source) or value is None or value == ():
            continue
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
    return yaml.safe_dump(
        written(spec), sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
    )
