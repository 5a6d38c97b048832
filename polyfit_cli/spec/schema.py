"""The spec as JSON Schema, with which an editor completes and checks it."""

from typing import Any

from polyfit_cli.spec.spec import KEYS


def schema() -> dict[str, Any]:
    def only(source: str) -> list[str]:
        return [name for name, key in KEYS.items() if key.only == source]

    properties = {
        name: {"description": key.meaning, **key.kind.schema}
        | ({} if key.default is None else {"default": key.default})
        for name, key in KEYS.items()
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "polyfit spec",
        "type": "object",
        "properties": properties,
        "additionalProperties": False,
        "if": {"required": ["data"]},
        "then": {"properties": dict.fromkeys(only("drawn"), False)},
        "else": {"properties": dict.fromkeys(only("file"), False)},
    }
