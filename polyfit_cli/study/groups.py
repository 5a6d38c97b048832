"""Give each group the fit that it would get alone, and lay the results out as one table."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Table, blocks
from polyfit_cli.core.record import record
from polyfit_cli.data.groups import Groups
from polyfit_cli.errors import PolyfitError
from polyfit_cli.fitting.checks import Check
from polyfit_cli.model.groups import GroupModels
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.expectations import expectation
from polyfit_cli.study.group_fits import Fitted, Together, fit_each, in_stacks, stacked_fields
from polyfit_cli.study.parallel.workers import Workers

CHUNK_GROUPS = 25
MEASURES = ("residual_sd", "max_residual", "r2")


@record
class Batch:
    spec: Spec
    groups: Groups
    stacks: list[Together]
    alone: dict[int, Fitted]  # by place, for the groups that are in no stack
    table: Table  # fits.csv
    largest: Floats  # each group's largest residual, counting those of dropped outliers
    checks: list[Check]  # the value of each is the number of groups that fail it
    warnings: list[str]

    @cached_property
    def models(self) -> GroupModels:
        found = {k: one.fields or one.note for k, one in self.alone.items()}
        found.update(stacked_fields(self.spec, self.groups, self.stacks))
        models = [found[k] for k in range(len(self.groups))]
        return GroupModels.of(
            self.groups.names, list(map(tuple, self.groups.labels.tolist())), models
        )


def fit_groups(
    spec: Spec, groups: Groups, workers: Workers, progress: Callable[[float], None] = lambda _: None
) -> Batch:
    stacks = in_stacks(spec, groups)
    largest, within = np.full(len(groups), np.nan), np.ones(len(groups), bool)
    for stack in stacks:
        largest[stack.places] = stack.largest
    left = np.flatnonzero(np.isnan(largest)).tolist()
    alone = {k: Fitted(None, note=note) for k, note in groups.notes.items()}
    rest = [k for k in left if k not in alone]
    chunks = [[groups[k].dataset for k in rest[part]] for part in blocks(len(rest), CHUNK_GROUPS)]
    found = (one for some in workers.shared(partial(fit_each, spec), chunks) for one in some)
    for k, one in zip(rest, found, strict=True):
        alone[k], largest[k], within[k] = one, one.largest, one.within
        progress(len(alone) / len(left))
    if len(left) == len(groups) and not any(one.fields for one in alone.values()):
        raise PolyfitError(f"No group could be fitted. The first: {alone[0].note}")
    table = _table(groups, stacks, alone)
    checks = _judge(spec, table, largest, within)
    return Batch(spec, groups, stacks, alone, table, largest, checks, _warnings(groups))


def _table(groups: Groups, stacks: list[Together], alone: dict[int, Fitted]) -> Table:
    count, models = len(groups), {k: one.fields for k, one in alone.items() if one.fields}
    # The coefficients of several pieces do not fit in one row.
    single = {k: model for k, model in models.items() if (alone[k].pieces or 1) == 1}
    orders = [*(stack.order for stack in stacks), *(model["order"] for model in single.values())]
    size = max(orders, default=-1) + 1
    coefficients, errors = np.full((2, size, count), np.nan)
    table: Table = {
        "rows": groups.counts.copy(),
        "order": np.full(count, np.nan),
        "status": np.full(count, "optimal", object),
    }
    measures = {name: np.full(count, np.nan) for name in MEASURES}
    for stack in stacks:
        at, fits, own = stack.places, stack.fits, slice(stack.order + 1)
        table["order"][at] = stack.order
        coefficients[own, at], errors[own, at] = fits.coefficients.T, fits.std_errors.T
        for name, values in zip(MEASURES, (fits.residual_sd, stack.largest, fits.r2), strict=True):
            measures[name][at] = values
    table["status"][list(alone)] = "failed"
    for name, column in (table | measures).items():
        column[list(models)] = [model[name] for model in models.values()]
    for k, model in single.items():
        for key, columns in (("coefficients", coefficients), ("std_errors", errors)):
            columns[: model["order"] + 1, k] = np.ravel(np.array(model[key], float))
    if any(one.pieces for one in alone.values()):
        table["pieces"] = np.array([alone[k].pieces for k in range(count)], float)
    origins = np.full(count, "", object)
    origins[list(models)] = [model["date_origin"] or "" for model in models.values()]
    for stack in stacks:
        origins[stack.places] = [origin or "" for origin in stack.origins]
    if origins.any():
        table["date_origin"] = origins
    if len(models) == len(alone):  # none failed, so these have no gaps
        for name in table.keys() & {"order", "pieces"}:
            table[name] = table[name].astype(np.int64)
    for prefix, columns in (("c", coefficients), ("se", errors)):
        table |= {f"{prefix}{j}": column for j, column in enumerate(columns)}
    table |= measures | {"passed": table["status"] != "failed", "note": np.full(count, "", object)}
    table["note"][list(alone)] = [one.note for one in alone.values()]
    names = [f"{name} label" if name in table else name for name in groups.names]
    return dict(zip(names, groups.labels.T, strict=True)) | table


def _judge(spec: Spec, table: Table, largest: Floats, within: Bools) -> list[Check]:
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
