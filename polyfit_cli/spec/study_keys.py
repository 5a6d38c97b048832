"""The keys of a run as a whole."""

from dataclasses import dataclass

from polyfit_cli import limits
from polyfit_cli.spec import values
from polyfit_cli.spec.keys import key, of_file
from polyfit_cli.spec.values import choice, integer, real


@dataclass(frozen=True)
class StudyKeys:
    name: str = key(values.TEXT, "Ends the results folder's name. By default, the file's stem.")
    seed: int = key(integer(0, 2**64 - 1), "The only source of randomness.", 0)
    repeats: int = key(
        integer(1, limits.FITS),
        "Independent draws of the data. On a file, fresh splits for `holdout`, and fresh rows for "
        "`sample_size`.",
        1,
    )
    expect: tuple[str, ...] = key(
        values.TEXTS,
        "Checks: conditions on the saved model's row of `metrics.csv`, such as `[test_rmse < 0.5, "
        'status == "optimal"]`. Exit 1 unless all hold.',
    )
    max_residual: float | None = of_file(
        real(0),
        "A check: exit 1 if any point, even a dropped one, is missed by more, in y's own units.",
    )
    all_residuals: bool = of_file(
        values.BOOLEAN,
        "Write every row of `residuals.csv`, and not just the largest 10,000.",
        False,
    )
    figure_format: str = key(choice("png", "pdf", "svg"), "`png`, `pdf` or `svg`.", "png")
