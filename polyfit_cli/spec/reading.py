"""Read the points that a spec names."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from polyfit_cli import latest
from polyfit_cli.core.sample import Sample
from polyfit_cli.data import dates
from polyfit_cli.data.dataset import Copy, Dataset
from polyfit_cli.data.files import column_names, from_file, read_ahead
from polyfit_cli.data.recipe import Wanted
from polyfit_cli.data.table.options import ReadOptions
from polyfit_cli.data.table.read import Columns
from polyfit_cli.errors import KeyFault, PolyfitError, quoted
from polyfit_cli.spec.spec import Spec
from polyfit_cli.spec.stored import record_beside
from polyfit_cli.wording import first_few
lazy from polyfit_cli.data.frames import from_frame
lazy from polyfit_cli.data.groups import Groups, grouped


def read(spec: Spec, frame: Any = None) -> Dataset:
    """The points of `data`, or of a DataFrame in its place, with any that are held out."""
    return _read(spec, frame, None)


def _read(spec: Spec, frame: Any, table: Columns | None) -> Dataset:
    wanted = _wanted(spec)
    if frame is None:
        dataset = _kept_on_record(from_file(_options(spec, "data"), wanted, table), spec, "data")
    else:
        dataset = from_frame(frame, _options(spec, "data"), wanted)
    assert dataset.source
    warnings, copies = list(dataset.source.warnings), list(dataset.source.copies)
    if spec.earlier_sha256 not in (None, dataset.source.sha256):
        warnings.insert(
            0, f"The data in {dataset.source.name} has changed since this spec was first run."
        )
    holdouts = {}
    for purpose in ("validation", "test"):
        if spec[key := f"{purpose}_data"]:
            held = _kept_on_record(_held_out(spec, key, dataset), spec, key)
            assert held.source
            warnings += [f"{held.source.name}: {warning}" for warning in held.source.warnings]
            copies += held.source.copies
            holdouts[purpose] = _in_units_of(dataset, held, key)
    source = replace(dataset.source, warnings=warnings, copies=copies)
    return replace(dataset, source=source, holdouts=holdouts)


def with_patterns_matched(spec: Spec, frame: Any = None) -> Spec:
    """With a `y` such as `ch*` as the columns that it matches. `a*b` is a product."""
    given = spec.several.get("y") or (spec.y or "",)
    if not any(y.startswith("*") or y.endswith("*") for y in given) or spec.data == "-":
        return spec
    if frame is None:
        names = column_names(_options(spec, "data"))
    else:
        names = [str(name) for name in getattr(frame, "columns", frame)]
    if all(y in names for y in given):
        return spec
    matched: list[str] = []
    for y in given:
        pattern = re.compile(".*".join(map(re.escape, y.split("*"))), re.IGNORECASE)
        found = [name for name in names if pattern.fullmatch(name) and name != spec.x]
        if y.startswith("*") or y.endswith("*"):
            if not found:
                raise KeyFault("y", f"{quoted(y)} matches none of {first_few(names, 20)}.")
            matched += found
        else:
            matched.append(y)
    return replace(spec, y=matched[0], several=spec.several | {"y": tuple(matched)})


def read_groups(spec: Spec, frame: Any = None) -> Groups:
    """A file or a column that cannot be read is a group that failed."""
    for key in ("sample_size", "holdout", "validation_data", "test_data"):
        if spec[key]:
            raise KeyFault(key, "cannot go with groups. Choose one group with `where`.")
    if len(spec.sigma) > 1:
        raise KeyFault("sigma", "groups take one noise level.")
    files, ys = (dict.fromkeys(spec.several.get(key) or [spec[key]]) for key in ("data", "y"))
    if "-" in files and len(files) * len(ys) > 1:
        raise KeyFault("data", "stdin can be read only once. Save it to a file.")
    short = len({Path(str(file)).name for file in files}) == len(files)
    parts: list[tuple[tuple[str, ...], Dataset | str]] = []
    for file in files:
        specs = [replace(spec, data=file, y=y, earlier_sha256=None) for y in ys]
        tables = _read_ahead(specs) if frame is None else {}
        for k, one in enumerate(specs):
            found: Dataset | str
            try:
                found = _read(one, frame, tables.pop(k, None))
            except PolyfitError as error:
                if len(files) == 1 and (len(ys) == 1 or "there is no column" in str(error)):
                    raise
                found = str(error)
            labels: dict[str, Any] = {"data": Path(str(file)).name if short else file, "y": one.y}
            own = tuple(labels[key] for key in ("data", "y") if key in spec.several)
            parts.append((own, found))
    if not any(isinstance(found, Dataset) for _, found in parts):
        raise PolyfitError(str(parts[0][1]))
    return grouped(
        [name for key, name in (("data", "file"), ("y", "y")) if key in spec.several], parts
    )


def _read_ahead(specs: Sequence[Spec]) -> dict[int, Columns]:
    """Of specs that differ only in `y`. Any fault is left for each to meet on its own."""
    if len(specs) > 1:
        with contextlib.suppress(PolyfitError):
            return read_ahead(_options(specs[0], "data"), [_wanted(spec) for spec in specs])
    return {}


def _wanted(spec: Spec) -> Wanted:
    return Wanted(*(spec[role] for role in Wanted._fields))


def _options(spec: Spec, key: str) -> ReadOptions:
    path = str(latest.resolved(spec[key]) if latest.NAME in str(spec[key]) else spec[key])
    return ReadOptions(path, *(spec[field.name] for field in fields(ReadOptions)[1:]))


def _held_out(spec: Spec, key: str, training: Dataset) -> Dataset:
    """Its columns may stand in another order, so the training file's names are tried first."""
    options = _options(spec, key)
    options = replace(options, date_format=options.date_format or training.labels.date_format)
    labels = training.labels
    named = spec.x if labels.x_transform else labels.x, spec.y if labels.y_transform else labels.y
    try:
        return from_file(options, Wanted(*named))
    except PolyfitError:
        return from_file(_options(spec, key), Wanted(spec.x, spec.y))


def _in_units_of(training: Dataset, held: Dataset, key: str) -> Sample:
    ours, theirs = training.labels.date_origin, held.labels.date_origin
    if (ours is None) != (theirs is None):
        raise KeyFault(key, "one file has dates as x, and the other has numbers.")
    shift = dates.days_between(ours, theirs) if ours and theirs else 0.0
    return Sample(held.sample.x + shift, held.sample.y)


def _kept_on_record(dataset: Dataset, spec: Spec, key: str) -> Dataset:
    """A file in a results folder is copied, so that one such folder never depends on another."""
    source, path = dataset.source, latest.resolved(spec[key])
    assert source
    if source.copies or not record_beside(path):
        return dataset
    stem = "input" if key == "data" else key
    name = path.name if path.stem in ("stdin", "frame") and key == "data" else stem + path.suffix
    return replace(
        dataset, source=replace(source, copies=[Copy(name, path.resolve().read_bytes, {key: name})])
    )
