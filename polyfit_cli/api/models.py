"""The models of several groups."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

lazy import pandas as pd

from polyfit_cli.api.model import Model
from polyfit_cli.errors import KeyFault, PolyfitError
from polyfit_cli.fitting.plain import best_solution
from polyfit_cli.model import loading
from polyfit_cli.model.file import NAME
from polyfit_cli.model.groups import GroupModels
from polyfit_cli.study.groups import Batch
from polyfit_cli.whole_files import write_whole
from polyfit_cli.wording import counted


class Models(Mapping[Any, Model]):
    """One Model for each group, by its label, or by a tuple of labels.

    Examples
    --------
    >>> table = pd.DataFrame({"unit": list("aaabbb"), "x": [0, 1, 2] * 2, "y": [0, 1, 2, 0, 2, 4]})
    >>> models = pf.fit("x", "y", 1, data=table, by="unit")
    >>> round(float(models["b"](1.5)), 6), list(models.table.unit)
    (3.0, ['a', 'b'])
    """

    def __init__(self, source: GroupModels | Batch) -> None:
        self._source, self._batch = source, source if isinstance(source, Batch) else None

    @property
    def _stored(self) -> GroupModels:
        return self._source.models if isinstance(self._source, Batch) else self._source

    @cached_property
    def table(self) -> pd.DataFrame:
        """fits.csv: one row a group."""
        if self._batch is None:
            raise PolyfitError("Loaded models have no table. Read fits.csv from their folder.")
        return pd.DataFrame(self._batch.table)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write them all to one model.json, which `load` and the commands open."""
        file = Path(path)
        write_whole(file / NAME if file.is_dir() else file, self._stored.json_pieces())

    def __getitem__(self, label: Any) -> Model:
        self._stored.fields(place := self._stored.find(label))  # raises if it has no model
        if self._batch is None:
            return Model(loading.one_of(self._stored, label))
        spec, dataset = self._batch.spec, self._batch.groups[place].dataset
        # It is fitted again, for its residuals and plots.
        return Model(*best_solution(spec.with_noise(dataset), spec.options))

    def __contains__(self, label: object) -> bool:
        try:
            return bool(self._stored.fields(self._stored.find(label)))
        except KeyFault:
            return False

    def get(self, label: Any, default: Any = None) -> Any:
        """That group's model, or the default if it has none."""
        return self[label] if label in self else default

    def __iter__(self) -> Iterator[Any]:
        """The labels of the groups that could be fitted."""
        fitted = (group["labels"] for group in self._stored.groups if "note" not in group)
        return (labels[0] if len(labels) == 1 else tuple(labels) for labels in fitted)

    def __len__(self) -> int:
        return sum("note" not in group for group in self._stored.groups)

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'model')} by {', '.join(self._stored.by)}>"
