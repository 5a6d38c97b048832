"""The points of a data file."""

from functools import partial
from pathlib import Path

from polyfit_cli.data import dates
from polyfit_cli.data.dataset import Copy, Dataset, Labels, Source, Unusable, measured
from polyfit_cli.data.table.columns import Wanted, for_fit
from polyfit_cli.data.table.read import ReadOptions, read_table


def from_file(options: ReadOptions, wanted: Wanted) -> Dataset:
    dated = True if options.date_format else None
    table = read_table(options, partial(for_fit, wanted=wanted), dated)
    columns = dict(zip(Wanted._fields, table.columns, strict=False))
    values = dict(zip(columns, table.values, strict=True))
    labels = Labels(columns["x"].name, columns["y"].name)
    source = Source(
        name="stdin" if table.piped is not None else Path(options.path).name,
        numbers=table.lines,
        y_err_name=table.columns[-1].name,
        warnings=table.warnings,
        sheet=table.sheet,
        sha256=table.sha256,
        copies=[]
        if table.piped is None
        else [Copy("stdin.csv", partial(bytes, table.piped), {"data": "stdin.csv"})],
    )
    try:
        if values["x"].dtype == object:
            times, date_format = dates.parse(values["x"], options.date_format)
            origin = dates.origin_of(times, dates.has_zone(values["x"][0]))
            labels = labels._replace(date_origin=origin, date_format=date_format)
            values["x"] = dates.days_since(times, origin)
        return measured(values, labels, source)
    except dates.BadDate as fault:
        raise options.fault(f"in {columns['x']}, {fault}", table.lines[fault.index]) from None
    except Unusable as fault:
        raise options.fault(f"in {columns[fault.role]}, {fault}", table.lines[fault.row]) from None
