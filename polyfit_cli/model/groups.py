"""The models of several groups in one model.json, which states once what they all share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson

from polyfit_cli.errors import KeyFault, quoted, suggest
from polyfit_cli.wording import first_few


@dataclass(frozen=True)
class GroupModels:
    by: tuple[str, ...]
    shared: dict[str, Any]
    groups: list[dict[str, Any]]  # each has its `labels`, and its own keys or else a `note`

    @classmethod
    def of(
        cls,
        by: tuple[str, ...],
        labels: Sequence[tuple[str, ...]],
        models: Sequence[dict[str, Any] | str],
    ) -> GroupModels:
        """From each group's keys of model.json, or the reason that it has none."""
        first, *others = (model for model in models if isinstance(model, dict))
        shared = {k: v for k, v in first.items() if all(model.get(k) == v for model in others)}
        groups = [
            {"labels": own, "note": model}
            if isinstance(model, str)
            else {"labels": own, **{k: v for k, v in model.items() if k not in shared}}
            for own, model in zip(labels, models, strict=True)
        ]
        return cls(by, shared, groups)

    def json_pieces(self) -> Iterator[bytes]:
        """One group a line."""
        yield _dumped({**self.shared, "by": self.by})[:-1] + b',"groups":['
        for k, group in enumerate(self.groups):
            yield (b",\n" if k else b"\n") + _dumped(group)
        yield b"\n]}\n"

    @cached_property
    def places(self) -> dict[tuple[str, ...], int]:
        return {tuple(group["labels"]): k for k, group in enumerate(self.groups)}

    def find(self, label: Any) -> int:
        """By a label, a tuple of them, or those joined by commas."""
        given = tuple(map(str, label)) if isinstance(label, tuple) else (str(label),)
        if given in self.places:
            return self.places[given]
        names = {",".join(labels): k for labels, k in self.places.items()}
        if (text := ",".join(given)) in names:
            return names[text]
        known = suggest(text, list(names)) if len(names) < 20 else f"It has {self.listing}."
        raise KeyFault("group", f"there is no group {quoted(text)}. {known}")

    def fields(self, place: int) -> dict[str, Any]:
        """That group's model.json."""
        group = self.groups[place]
        if "note" in group:
            name = quoted(",".join(group["labels"]))
            raise KeyFault("group", f"{name} could not be fitted: {group['note']}")
        return {**self.shared, **group, "by": []}

    @property
    def listing(self) -> str:
        return first_few([quoted(",".join(group["labels"])) for group in self.groups[:9]])


def _dumped(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
