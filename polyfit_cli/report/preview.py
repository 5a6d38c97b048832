"""How a file was understood, for a dry run."""

from polyfit_cli.data import dates
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.report.units import columns, weights_name

ROWS = 5


def preview(dataset: Dataset) -> list[str]:
    source, labels, sample = dataset.source, dataset.labels, dataset.sample
    assert source
    lines = [f"Table {k}: {table}" for k, table in enumerate(source.tables, 1)]
    lines += [f"Passed over {part}" for part in source.passed_over]
    x_name, y_name = (column.fitted_name for column in columns(labels))
    lines.append(f"x is {x_name}{labels.since}, and y is {y_name}. The first rows:")
    for k in range(min(ROWS, sample.rows)):
        x, y = sample.x[0, k], sample.y[0, k]
        row = f"  {source.place} {source.number(k)}: x = {x:.15g}"
        row += f" ({dates.as_text(x, labels.date_origin)})" if labels.date_origin else ""
        row += f", y = {y:.15g}"
        if sample.y_err is not None and weights_name(dataset):
            row += f", weight = {sample.y_err[k] ** -2.0:.12g}"
        elif sample.y_err is not None:
            row += f", y_err = {sample.y_err[k]:.15g}"
        lines.append(row if sample.x_err is None else f"{row}, x_err = {sample.x_err[k]:.15g}")
    return lines
