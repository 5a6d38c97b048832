"""The keys that say what to fit: points to draw, or a file to read."""

from dataclasses import dataclass

from polyfit_cli import limits
from polyfit_cli.spec import values
from polyfit_cli.spec.axes import axis
from polyfit_cli.spec.keys import drawn, key, of_file
from polyfit_cli.spec.values import choice, integer, real

_POINTS = integer(1, limits.POINTS)


@dataclass(frozen=True)
class SourceKeys:
    sigma: tuple[float, ...] = key(
        axis(real(0)),
        "Axis. The standard deviation of the noise on y. Where it is not known, it is estimated.",
        0.05,
        file=None,
    )

    function: str = drawn(
        values.FORMULA, "The true curve. `^` and `**` both mean power.", "sin(2*pi*x)"
    )
    domain: tuple[float, float] = drawn(values.INTERVAL, "The range of x.", [0, 1])
    sample_size: tuple[int, ...] = key(
        axis(_POINTS),
        "Axis. Training points. On a file, the first n training rows, by default all; with "
        "`repeats`, a random n.",
        10,
        file=None,
    )
    spacing: str = drawn(
        choice("even", "half-open", "random", "chebyshev"),
        "`even` (both ends), `half-open` (no right end), `random` or `chebyshev`.",
        "even",
    )
    mu: float = drawn(real(), "The mean of the noise on y.", 0)
    x_sigma: float = drawn(real(0), "The noise added to the training x after y is computed.", 0)
    outlier_rate: float = drawn(
        real(0, 1), "The share of training points whose noise is 20 times larger.", 0
    )
    validation_size: int = drawn(
        _POINTS, "Validation points, at the midpoints of equal slices.", 100
    )
    test_size: int = drawn(_POINTS, "Test points, placed in the same way.", 1000)

    data: str | None = of_file(
        values.SEVERAL, "A path, relative to the spec file. `-` is stdin. A list makes groups."
    )
    validation_data: str | None = of_file(
        values.TEXT,
        "A file of points to select by, read as `data` is. `select: auto` then uses it.",
    )
    test_data: str | None = of_file(values.TEXT, "A file of points that only score the fits.")
    holdout: float | None = of_file(
        real(0, 0.99, above=True), "Or the share of `data`'s rows to hold out for validation."
    )
    x: str | None = of_file(
        values.TEXT,
        "The column of x: a name, or a number from 1. Or an expression, such as `ln(R)`.",
    )
    y: str | None = of_file(
        values.SEVERAL, "The same for y. A list, or a pattern such as `ch*`, makes groups."
    )
    y_err: str | None = of_file(
        values.TEXT, "The standard deviations of y: a column, `0.02*y` or a constant such as `0.5`."
    )
    x_err: str | None = of_file(values.TEXT, "The standard deviations of x, in the same way.")
    weights: str | None = of_file(
        values.TEXT, "Relative weights on the squared residuals, such as `1/x^2`."
    )
    where: str | None = of_file(
        values.TEXT, 'The rows to fit, such as `0 <= x <= 500 and serial != "A7"`.'
    )
    exclude: tuple[int, ...] = of_file(axis(integer(0, 2**31)), "Line numbers to leave out.")
    by: tuple[str, ...] = of_file(values.TEXTS, "Columns. One fit for each of their values.")
    scale_errors: bool = of_file(
        values.BOOLEAN,
        "Treat `y_err` as relative, and rescale intervals by chi2 per degree of freedom.",
        False,
    )
    missing: tuple[str, ...] = of_file(
        values.TEXTS, "More marks for a missing value, such as -999."
    )
    sheet: str | None = of_file(values.TEXT, "A workbook's sheet: a name, or a number from 1.")
    table: int | None = of_file(integer(1, 10**6), "Which of a file's tables, from 1.")
    delimiter: str | None = of_file(values.DELIMITER, "One character, `tab` or `space`.")
    decimal: str | None = of_file(values.DECIMAL, "The decimal mark: `point` or `comma`.")
    encoding: str | None = of_file(values.ENCODING, "Such as `utf-8`, `cp1252` or `shift_jis`.")
    date_format: str | None = of_file(values.TEXT, "For dates as x, such as `%d/%m/%Y`.")
