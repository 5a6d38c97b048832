"""The points of a data file."""

from functools import partial
from pathlib import Path

from polyfit_cli.data import dates
from polyfit_cli.data.dataset import Copy, Dataset, Labels, Source, Unusable, measured
from polyfit_cli.data.table.columns import Wanted, at, for_fit
from polyfit_cli.data.table.options import ReadOptions
from polyfit_cli.data.table.read import Columns, Request, read_table
from polyfit_cli.wording import counted


def from_file(options: ReadOptions, wanted: Wanted) -> Dataset:
    dated = True if options.date_format else None
    names = (
        [name for name in wanted if name and not name.isdecimal()] if any(wanted) else ["x", "y"]
    )
    table = read_table(options, Request(partial(for_fit, wanted=wanted), names, dated))
    columns = dict(zip(Wanted._fields, table.columns, strict=False))
    values = dict(zip(columns, table.values, strict=True))
    labels = Labels(columns["x"].name, columns["y"].name)
    source = Source(
        name="stdin" if table.piped is not None else Path(options.path).name,
        numbers=table.lines,
        y_err_name=table.columns[-1].name,
        warnings=table.warnings,
        passed_over=table.passed_over,
        tables=_described(table),
        sheet=table.sheet,
        sha256=table.sha256,
        copies=[]
        if table.piped is None
        else [Copy("stdin.csv", partial(bytes, table.piped), {"data": "stdin.csv"})],
    )
    try:
        if values["x"].dtype == object and not options.date_format:
            values["x"] = dates.durations(values["x"])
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


def _described(found: Columns) -> list[str]:
    layout = found.layout
    kinds = {k: "dates" if layout.holds_dates(k) else "numbers" for k in layout.numeric}
    columns = ", ".join(f"{at(layout, k)} {kinds.get(k, 'text')}" for k in range(layout.filled))
    used = f"{counted(len(found.lines), 'row')} from line {found.lines[0]}: {columns}"
    return [
        used if k == found.table else f"not used; {t}" for k, t in enumerate(found.tables, 1)
    ] or [used]
