"""The two ways to fit a group: in a stack with others of its size, or alone."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, blocks
from polyfit_cli.core.passes import in_threads
from polyfit_cli.data import dates
from polyfit_cli.data.dataset import Dataset, Labels
from polyfit_cli.data.groups import Groups, own_range
from polyfit_cli.errors import PolyfitError
from polyfit_cli.fitting.plain import best_solution
from polyfit_cli.fitting.stacks import Stacked, can_stack, fit_stack
from polyfit_cli.fitting.stated_noise import errors_along_x
from polyfit_cli.fitting.threads import one_thread
from polyfit_cli.model.file import fields_of
from polyfit_cli.model.scale import Scale
from polyfit_cli.spec.spec import Spec
from polyfit_cli.wording import listed
lazy from polyfit_cli.study.pieces import fit_as_asked

STACKED_POINTS = 65_536  # in one stack


class Fitted(NamedTuple):
    fields: dict[str, Any] | None  # of model.json, or None if it could not be fitted
    largest: float = math.nan  # residual, counting those of dropped outliers
    note: str = ""
    pieces: int | None = None
    within: bool = True  # any tolerance


class Together(NamedTuple):
    """Groups with one number of rows that got one order."""

    places: Ints
    fits: Stacked
    largest: Floats
    y: Floats
    origins: list[str | None]  # from which each counts its days, if x holds dates

    @property
    def order(self) -> int:
        return int(self.fits.coefficients.shape[1]) - 1


def fit_each(spec: Spec, datasets: list[Dataset]) -> list[Fitted]:
    with one_thread(with_scipy=False):  # set once, and not for each fit
        return [_fit_alone(spec, dataset) for dataset in datasets]


def _fit_alone(spec: Spec, dataset: Dataset) -> Fitted:
    try:
        if spec.pieces_key:
            return _in_pieces(spec, dataset)
        best, notes = best_solution(spec.with_noise(dataset), spec.options)
    except PolyfitError as error:
        return Fitted(None, note=str(error))
    residuals = best.residuals
    if best.model.dropped and dataset.source:
        numbers = sorted(residuals.numbers(residuals.dropped).tolist())
        notes.insert(0, f"Dropped as outliers: {listed(dataset.source.place, numbers)}.")
    largest = abs(residuals.error(residuals.worst))
    return Fitted(fields_of(best.saved_model), largest, " ".join(notes))


def _in_pieces(spec: Spec, dataset: Dataset) -> Fitted:
    found = fit_as_asked(spec, dataset)
    model, missed = found.model, found.shortfall
    return Fitted(fields_of(model), model.max_residual, missed, model.pieces, not missed)


def in_stacks(spec: Spec, groups: Groups) -> list[Together]:
    """Any group that this cannot do well is left out."""
    alike, sigma = defaultdict(list), None
    for k, whole in enumerate([] if spec.pieces_key else groups.wholes):
        noisy = spec.with_noise(whole)
        if can_stack(noisy, spec.options):
            alike[whole.labels.y_transform, whole.labels.date_origin].append(k)
            sigma = noisy.sigma  # the spec settles it, and whether there are weights, for all
    if not alike:
        return []
    samples = [whole.sample for whole in groups.wholes]
    x, y = (np.concatenate([getattr(sample, name)[0] for sample in samples]) for name in "xy")
    weighted = [sample.y_err for sample in samples if sample.y_err is not None]
    y_err = np.concatenate(weighted) if weighted else None
    offsets = np.cumsum([0, *(sample.rows for sample in samples)])[groups.whole]
    parts = []
    for (transform, origin), wholes in alike.items():
        able = np.isin(groups.whole, wholes)
        for count in np.unique(groups.counts[able]).tolist():
            every = np.flatnonzero(able & (groups.counts == count))
            cuts = blocks(len(every), 1 + STACKED_POINTS // count)
            parts += [(every[cut], Scale("y", transform), origin) for cut in cuts]

    def fitted(part: tuple[Ints, Scale, str | None]) -> list[Together]:
        (places, scale, origin), found = part, []
        rows = groups.rows[groups.starts[places, None] + np.arange(groups.counts[places[0]])]
        rows += offsets[places, None]
        stated = None if y_err is None else y_err[rows]
        at, origins = dates.from_earliest(x[rows], origin) if origin else (x[rows], [])
        for fits in fit_stack(at, y[rows], stated, sigma, spec.options):
            errors, own = fits.residuals, y[rows[fits.sets]]
            if scale.transform:
                errors = scale.errors(own, own - errors)
            largest = np.abs(errors).max(axis=1)
            sound = np.isfinite(largest)  # else the curve leaves the values that y can have
            kept = fits.where(sound)
            since = [origins[k] if origins else None for k in kept.sets.tolist()]
            found.append(Together(places[kept.sets], kept, largest[sound], own[sound], since))
        return found

    with one_thread(with_scipy=False):
        return list(chain.from_iterable(in_threads(fitted, parts, at_a_time=1)))


def stacked_fields(
    spec: Spec, groups: Groups, stacks: list[Together]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each stacked group's place and its keys of model.json."""
    common: dict[tuple[int, int], dict[str, Any]] = {}
    for stack in (stack for stack in stacks if len(stack.places)):
        # One fit alone supplies all that models of one order on as many rows have in common.
        first = groups[int(stack.places[0])]
        if (kind := (len(first.rows), stack.order)) not in common:
            alone = _fit_alone(replace(spec, order=(stack.order,)), first.dataset)
            common[kind] = alone.fields or {}
        columns = dict(list(stack.fits._asdict().items())[2:], max_residual=stack.largest)
        values = zip(*(column.tolist() for column in columns.values()), strict=True)
        y_ranges = np.column_stack([stack.y.min(axis=1), stack.y.max(axis=1)]).tolist()
        each = zip(stack.places.tolist(), stack.origins, y_ranges, values, strict=True)
        for k, origin, y_range, own in each:
            fields = common[kind] | dict(zip(columns, own, strict=True))
            fields["date_origin"] = origin
            whole = groups.wholes[groups.whole[k]]
            if whole.sample.y_err is not None:
                along = errors_along_x(groups[k].points[0])
                fields["noise"] = fields["noise"] | {"y_err": along.T.tolist()}
            yield k, fields | _of_labels(whole.labels, fields["domain"], y_range)


def _of_labels(labels: Labels, x_range: list[float], y_range: list[float]) -> dict[str, Any]:
    fields: dict[str, Any] = {"x_name": labels.x, "y_name": labels.y, "x_range": x_range}
    fields.update(y_err_formula=labels.y_err_formula, date_format=labels.date_format)
    for name, transform, (low, high) in (
        ("x", labels.x_transform, x_range),
        ("y", labels.y_transform, y_range),
    ):
        fields[f"{name}_transform"] = transform and transform.text
        fields[f"{name}_own_range"] = transform and own_range(transform, low, high)
    return fields
