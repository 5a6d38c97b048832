"""Each point's error, in the columns' own units."""

import numpy as np

from polyfit_cli.core.arrays import Floats, Table
from polyfit_cli.fitting.residuals import Residuals
from polyfit_cli.report.blocks import Block, Listing, Paragraph
from polyfit_cli.report.handover.rounding import fixed, places
from polyfit_cli.report.units import Column, columns, own_bands

MOST = 300


@np.errstate(all="ignore")
def point_errors(found: Residuals) -> list[Block]:
    (x, y), table, place = columns(found.model.labels), found.table(MOST), found.source.place
    at, reading, fitted = x.own(table["x"]), y.own(table["y"]), y.own(table["fitted"])
    error = reading - fitted
    percent = np.where(reading == 0, np.nan, 100 * error / np.abs(reading))
    band = own_bands(found.model, at, 0.68)
    scatter = (band["pi_high"] - band["pi_low"]) / 2
    scatter[~np.isfinite(scatter)] = _usual(error)
    decimals = places(scatter, reading)
    share = np.full(len(at), _usual(100 * scatter / reading))
    cells = {
        "place": list(map(str, table[place].tolist())),
        "x": _given(at, x),
        "y": _given(reading, y),
        "fitted": _column(fitted, decimals),
        "error": _column(error, decimals),
        "error %": _column(percent, places(share, np.array([100.0]))),
    }
    text = (
        f"The error is the reading of {y.name} minus the fitted value. Its percentage is of the "
        "size of the reading, and is left empty at a reading of 0."
    )
    if "x_found" in table:
        back = x.own(table["x_found"])
        usual = _usual(table["x_found"] - table["x"])
        steps = places(np.abs(x.own(table["x"] + usual) - at), at)
        cells["x read back"], cells["x error"] = _column(back, steps), _column(back - at, steps)
        text += (
            f" The x read back is the {x.name} at which the curve gives that reading, if there is "
            "one, and the x error is that minus the given x."
        )
    else:
        text += " No x is read back, as the curve does not only rise or only fall."
    if table["outlier"].any():
        notes = np.where(table["used"], np.where(table["outlier"], "outlier", ""), "dropped")
        cells["note"] = notes.tolist()
    names = {"place": place, "x": x.name, "y": y.name}
    listing = Listing(
        [names.get(key, key) for key in cells], [list(r) for r in zip(*cells.values(), strict=True)]
    )
    return [Paragraph(text), Paragraph(_extent(found, table, error, cells["error"])), listing]


def _extent(found: Residuals, table: Table, error: Floats, shown: list[str]) -> str:
    """Which points are listed, and the largest error among them."""
    place, worst = found.source.place, int(np.nan_to_num(np.abs(error), nan=-1).argmax())
    text = ""
    if len(error) < found.points.rows:
        y = columns(found.model.labels)[1]
        measure = "residuals" if found.used.y_err is None else "weighted residuals"
        first = "dropped outliers, then " if len(found.dropped) else ""
        text = (
            f"Only the worst {len(error):,} of {found.points.rows:,} points are listed: {first}"
            f"those with the largest {measure}{y.in_fitted}. "
        )
    if not shown[worst] or not float(shown[worst]):
        return f"{text}No error shows at this precision."
    dropped = "" if table["used"][worst] else ", which was dropped from the fit"
    return (
        f"{text}The largest error in the table is {shown[worst]}, on {place} "
        f"{table[place][worst]}{dropped}."
    )


def _given(values: Floats, column: Column) -> list[str]:
    """With one number of decimals, if a few are enough for all."""
    digits = column.digits if column.transform else 15
    texts = [f"{value:z.{digits}g}" for value in values.tolist()]
    decimals = max(len(text.partition(".")[2]) for text in texts)
    if decimals > 6 or any("e" in text for text in texts):
        return texts
    return [fixed(float(text), decimals) for text in texts]


def _column(values: Floats, decimals: list[int]) -> list[str]:
    return list(map(fixed, values.tolist(), decimals, strict=True))


def _usual(values: Floats) -> float:
    """The median size."""
    sizes = np.sort(np.abs(values[np.isfinite(values)]))
    return float(sizes[len(sizes) // 2]) if len(sizes) else np.nan
