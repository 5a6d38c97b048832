"""Give each group the fit that it would get alone, and lay the results out as one table."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Table, blocks
from polyfit_cli.core.stacked import fit_stack
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.data.groups import Group, Groups
from polyfit_cli.errors import PolyfitError
from polyfit_cli.fitting.checks import Check
from polyfit_cli.fitting.fit import fit
from polyfit_cli.model.file import fields_of
from polyfit_cli.model.groups import GroupModels
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.expectations import expectation
from polyfit_cli.study.parallel.workers import Workers
from polyfit_cli.wording import listed

CHUNK_GROUPS = 25
STACKED_POINTS = 200_000
STACKED_ORDER = 12
MEASURES = ("residual_sd", "max_residual", "r2")


class Fitted(NamedTuple):
    fields: dict[str, Any] | None  # of model.json, or None if it could not be fitted
    largest: float = math.nan  # residual, counting those of dropped outliers
    note: str = ""
    pieces: int | None = None
    within: bool = True  # any tolerance


@dataclass(frozen=True)
class Batch:
    spec: Spec
    groups: Groups
    models: GroupModels
    table: Table  # fits.csv
    largest: Any  # each group's largest residual, counting those of dropped outliers
    checks: list[Check]  # the value of each is the number of groups that fail it
    warnings: list[str]


def fit_groups(
    spec: Spec, groups: Groups, workers: Workers, progress: Callable[[float], None] = lambda _: None
) -> Batch:
    members = groups.members
    fits = {k: Fitted(None, note=group.note) for k, group in enumerate(members) if not group.whole}
    fits |= _in_stacks(spec, members)
    rest = [k for k in range(len(members)) if k not in fits]
    chunks = [[members[k].dataset for k in rest[part]] for part in blocks(len(rest), CHUNK_GROUPS)]
    found = (one for some in workers.shared(partial(_fit_each, spec), chunks) for one in some)
    for k, one in zip(rest, found, strict=True):
        fits[k] = one
        progress(len(fits) / len(members))
    ordered = [fits[k] for k in range(len(members))]
    if not any(one.fields for one in ordered):
        raise PolyfitError(f"No group could be fitted. The first: {ordered[0].note}")
    table, largest = _table(groups, ordered), np.array([one.largest for one in ordered])
    checks = _judge(spec, table, largest, np.array([one.within for one in ordered]))
    models = GroupModels.of(
        groups.names, [g.labels for g in members], [f.fields or f.note for f in ordered]
    )
    return Batch(spec, groups, models, table, largest, checks, _warnings(groups))


def _fit_each(spec: Spec, datasets: list[Dataset]) -> list[Fitted]:
    return [_fit_alone(spec, dataset) for dataset in datasets]


def _fit_alone(spec: Spec, dataset: Dataset) -> Fitted:
    try:
        if spec.pieces_key:
            return _in_pieces(spec, dataset)
        found = fit(spec.with_noise(dataset), spec.options)
    except PolyfitError as error:
        return Fitted(None, note=str(error))
    if (best := found.best) is None:
        return Fitted(None, note=" ".join(found.advice))
    residuals, notes = best.residuals, []
    if best.model.dropped and dataset.source:
        numbers = sorted(residuals.numbers(residuals.dropped).tolist())
        notes.append(f"Dropped as outliers: {listed(dataset.source.place, numbers)}.")
    largest = abs(residuals.value(residuals.largest))
    return Fitted(fields_of(best.saved_model), largest, " ".join([*notes, *found.advice]))


def _in_pieces(spec: Spec, dataset: Dataset) -> Fitted:
    from polyfit_cli.study.pieces import fit_as_asked

    found = fit_as_asked(spec, dataset)
    model, missed = found.model, found.shortfall
    return Fitted(fields_of(model), model.max_residual, missed, model.pieces, not missed)


def _is_plain(spec: Spec) -> bool:
    """Whether each group gets the textbook least squares of one order, and nothing else."""
    options = spec.options
    return (
        len(options.order) == 1
        and not spec.pieces_key
        and options.order[0] <= STACKED_ORDER
        and (options.objective, options.lambda_) == (("least-squares",), (0,))
        and all(solver.direct for solver in options.solver)
        and options.noise in ("auto", "constant")
        and options.outliers != "drop"
        and options.select == "auto"
        and not (options.through_origin or options.monotone or spec.sigma)
    )


def _is_bare(dataset: Dataset) -> bool:
    """With no errors, dates or transforms, which each model would hold in its own way."""
    sample = dataset.sample
    return sample.is_plain and sample.x_err is None and not any(dataset.labels[2:])


def _in_stacks(spec: Spec, members: list[Group]) -> Iterator[tuple[int, Fitted]]:
    """Groups of one size are fitted together. Any that this cannot do well are left out."""
    stacks = defaultdict(list)
    for k, (_, whole, rows, _) in enumerate(members if _is_plain(spec) else []):
        if whole and len(rows) > spec.options.top and _is_bare(whole):
            stacks[len(rows)].append(k)
    for count, places in stacks.items():
        # One fit alone supplies all that the stack's models have in common.
        common = _fit_alone(spec, members[places[0]].dataset).fields
        for part in blocks(len(places) if common else 0, 1 + STACKED_POINTS // count):
            yield from _stack(common or {}, {k: members[k] for k in places[part]})


def _stack(common: dict[str, Any], groups: dict[int, Group]) -> Iterator[tuple[int, Fitted]]:
    members = [(group.whole, group.rows) for group in groups.values() if group.whole]
    x = np.array([whole.sample.x[0][rows] for whole, rows in members])
    y = np.array([whole.sample.y[0][rows] for whole, rows in members])
    found = fit_stack(x, y, len(common["chebyshev"]))
    for k, (whole, _), *values in zip(groups, members, *(a.tolist() for a in found), strict=True):
        own = dict(zip(found._fields, values, strict=True))
        if own.pop("trusted"):
            own |= {"sigma": own["residual_sd"], "x_range": own["domain"], "status": "optimal"}
            own |= {"x_name": whole.labels.x, "y_name": whole.labels.y}
            yield k, Fitted(common | own, own["max_residual"])


def _table(groups: Groups, fits: list[Fitted]) -> Table:
    models = [one.fields or {"status": "failed"} for one in fits]
    # The coefficients of several pieces do not fit in one row.
    whole = [{} if (one.pieces or 1) > 1 else m for one, m in zip(fits, models, strict=True)]
    whole = (
        [
            {key: np.ravel(m.get(key, [])).tolist() for key in ("coefficients", "std_errors")}
            for m in whole
        ]
        if any(one.pieces for one in fits)
        else whole
    )
    size = max(len(model.get("coefficients", ())) for model in whole)
    table: Table = {
        "rows": np.array(
            [m.get("rows", len(g.rows)) for m, g in zip(models, groups.members, strict=True)]
        ),
        "order": np.array([model.get("order") for model in models], float),
        "status": np.array([model["status"] for model in models], object),
    }
    if any(one.pieces for one in fits):
        table["pieces"] = np.array([one.pieces for one in fits], float)
    for prefix, key in (("c", "coefficients"), ("se", "std_errors")):
        padded = [(values := m.get(key, [])) + [None] * (size - len(values)) for m in whole]
        table |= {f"{prefix}{j}": column for j, column in enumerate(np.array(padded, float).T)}
    table |= {name: np.array([model.get(name) for model in models], float) for name in MEASURES}
    table["passed"] = table["status"] != "failed"
    table["note"] = np.array([one.note for one in fits], object)
    labels = np.array([group.labels for group in groups.members], object).T
    names = [f"{name} label" if name in table else name for name in groups.names]
    return dict(zip(names, labels, strict=True)) | table


def _judge(spec: Spec, table: Table, largest: Any, within: Any) -> list[Check]:
    """Mark in the table each group that fails a check."""
    outcomes = {f"max_error <= {spec.tolerance}": within} if spec.tolerance else {}
    if spec.max_residual is not None:
        outcomes[f"max_residual <= {spec.max_residual:.15g}"] = largest <= spec.max_residual
    for condition in spec.expect:
        rows = zip(*(column.tolist() for column in table.values()), strict=True)
        named = (
            {k.lower(): v if v == v else None for k, v in zip(table, r, strict=True)} for r in rows
        )
        outcomes[condition] = np.array([expectation(condition, row).passed for row in named])
    checks = []
    for condition, passed in outcomes.items():
        failing = ~passed | (table["status"] == "failed")
        table["passed"] &= ~failing
        for k in np.flatnonzero(~passed & (table["status"] != "failed")).tolist():
            table["note"][k] = f"{table['note'][k]} Fails {condition}.".lstrip()
        checks.append(Check(condition, int(failing.sum()), not failing.any()))
    return checks


def _warnings(groups: Groups) -> list[str]:
    sources = [whole.source for whole in groups.wholes if whole.source]
    named = "file" in groups.names
    notes = (f"{s.name}: {text}" if named else text for s in sources for text in s.warnings)
    return list(dict.fromkeys(notes))
