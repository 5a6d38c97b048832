"""The points of a spec's `data` file."""

from functools import partial

from polyfit_cli.core.sample import Sample
from polyfit_cli.data import dates
from polyfit_cli.data.measurements import Measurements, first_unusable
from polyfit_cli.data.table import columns
from polyfit_cli.data.table.read import ReadOptions, read_table
from polyfit_cli.spec.model import Spec


def read_measurements(spec: Spec) -> Measurements:
    options = ReadOptions(
        path=str(spec.data),
        choose=partial(columns.for_fit, x=spec.x, y=spec.y, y_err=spec.y_err),
        dates=True if spec.date_format else None,
        **{key: spec[key] for key in ("missing", "sheet", "delimiter", "decimal", "encoding")},
    )
    table = read_table(options)
    x, y, *y_err = table.values
    origin = date_format = None
    if x.dtype == object:
        try:
            times, date_format = dates.parse(x, spec.date_format)
        except dates.BadDate as fault:
            raise options.fault(
                f"in {table.columns[0]}, {fault}", table.lines[fault.index]
            ) from None
        x = dates.days_since(times, origin := dates.first(times, x[0]))
    for column, role, values in zip(
        table.columns, ("x", "y", "y_err"), (x, y, *y_err), strict=False
    ):
        if bad := first_unusable(role, values):
            raise options.fault(f"in {column}, {bad[1]}", table.lines[bad[0]])
    return Measurements(
        sample=Sample(x[None], y[None], *y_err),
        lines=table.lines,
        names=tuple(column.name for column in table.columns),
        date_origin=origin,
        date_format=date_format,
        sheet=table.sheet,
        sha256=table.sha256,
        piped=table.piped,
        warnings=table.warnings,
    )
