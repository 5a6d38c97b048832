"""Read the points that a spec names."""

from dataclasses import fields, replace
from typing import Any

from polyfit_cli import latest
from polyfit_cli.core.sample import Sample
from polyfit_cli.data import dates
from polyfit_cli.data.dataset import Copy, Dataset
from polyfit_cli.data.files import from_file
from polyfit_cli.data.recipe import Wanted
from polyfit_cli.data.table.options import ReadOptions
from polyfit_cli.errors import KeyFault, PolyfitError
from polyfit_cli.spec.spec import Spec
from polyfit_cli.spec.stored import record_beside


def read(spec: Spec, frame: Any = None) -> Dataset:
    """The points of `data`, or of a DataFrame in its place, with any that are held out."""
    wanted = Wanted(*(spec[role] for role in Wanted._fields))
    if frame is None:
        dataset = _kept_on_record(from_file(_options(spec, "data"), wanted), spec, "data")
    else:
        from polyfit_cli.data.frames import from_frame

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
