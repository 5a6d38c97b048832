"""What `predict` finds for a user's values, with one model or with each row's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, Table
from polyfit_cli.data import queries
from polyfit_cli.data.dates import as_text
from polyfit_cli.data.groups import split
from polyfit_cli.errors import KeyFault, PolyfitError
from polyfit_cli.model import loading, own_units
from polyfit_cli.model.band import lacks_reading_noise
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.groups import GroupModels
from polyfit_cli.model.reading import Reading


class Answers(NamedTuple):
    model: FittedCurve  # the first, where there are several
    table: Table
    warnings: list[str]
    problems: list[str]  # why some rows are empty


@dataclass(frozen=True)
class Question:
    inverse: bool
    derivative: bool
    level: float
    extrapolate: bool
    reading: Reading

    def of_words(self, model: FittedCurve, words: Sequence[str]) -> Answers:
        answers = self._answers(model, *queries.typed(words, self._query(model)))
        if answers.problems:
            raise PolyfitError(answers.problems[0])
        return answers

    def of_file(self, model: FittedCurve, file: str) -> Answers:
        """A value that has no answer loses no other."""
        query = self._query(model)
        return self._answers(model, *queries.from_file(file, query).values(query))

    def of_groups(self, models: GroupModels, file: str) -> Answers:
        first = next((group for group in models.groups if "note" not in group), models.groups[0])
        model = loading.one_of(models, tuple(first["labels"]))
        asked = queries.from_file(file, self._query(model), models.by, models.listing)
        count, warnings, problems = len(asked.table.lines), [], []
        table: dict[str, Any] = {}
        found = split(asked.labels, count)
        for names, start, size in zip(found.labels, found.starts, found.counts, strict=True):
            labels, rows = tuple(names), found.rows[start : start + size]
            try:
                own = loading.one_of(models, labels)
            except KeyFault as fault:
                problems.append(fault.problem[0].upper() + fault.problem[1:])
                continue
            answers = self._answers(own, *asked.values(self._query(own), rows))
            for name, column in answers.table.items():
                empty = "" if name == "date" else np.nan
                if name not in table:
                    table[name] = np.full(count, empty, object if name == "date" else float)
                table[name][rows] = column
            warnings += answers.warnings
            problems += [f"In {','.join(labels)}: {problem}" for problem in answers.problems]
        if not table:
            raise PolyfitError(problems[0])
        names = [f"{name} label" if name in table else name for name in models.by]
        table |= dict(zip(names, asked.labels, strict=True))
        return Answers(model, table, list(dict.fromkeys(warnings)), problems[:3])

    def _query(self, model: FittedCurve) -> queries.Query:
        labels = model.labels
        if self.inverse:
            return queries.Query(labels.y, labels.x)
        return queries.Query(labels.x, labels.y, labels.date_origin, labels.date_format)

    def _answers(self, model: FittedCurve, values: Floats, warnings: list[str]) -> Answers:
        asked = model, values, self.level, self.extrapolate, self.reading
        if self.inverse:
            table, problems = own_units.invert(*asked)
        else:
            table, problems = own_units.predict(*asked, self.derivative)
        low, high = model.own_range
        if self.inverse and lacks_reading_noise(model, self.reading):
            warnings.append(
                "The interval covers the curve alone: this model was saved without its `y_err`. "
                "Fit the data again to allow for a new reading's noise."
            )
        if self.extrapolate and ((table["x"] < low) | (table["x"] > high)).any():
            warnings.append(
                f"Outside the fitted range, {model.range_text}, the intervals hold only if the "
                "polynomial does."
            )
        if model.labels.date_origin:
            table = {**table, "date": as_text(table["x"], model.labels.date_origin)}
        warnings += filter(None, [model.noise.widening_note, model.status_warning])
        return Answers(model, table, warnings, problems)
