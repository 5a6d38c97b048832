"""The Spec. Each key's kind, default and meaning is stated here and nowhere else."""

import math
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

from polyfit_cli import limits
from polyfit_cli.core.solvers.solver import Solver, descents
from polyfit_cli.errors import PolyfitError
from polyfit_cli.spec import values
from polyfit_cli.spec.axes import axis
from polyfit_cli.spec.solver import SOLVER_AXIS
from polyfit_cli.spec.values import Kind, choice, integer, real

SCORES = {
    "validation": "validation_rmse",
    "loo": "loo_rmse",
    "kfold": "kfold_rmse",
    "mdl": "mdl",
    "aicc": "aicc",
    "bic": "bic",
    "evidence": "log_evidence",
}
AXES = ("sample_size", "sigma", "basis", "order", "lambda", "solver")
FILE_ORDER = 15  # the highest order that is tried on a file by default
_SAME = object()


class Key(NamedTuple):
    kind: Kind
    meaning: str
    default: Any  # as a spec would write it
    file_default: Any
    only: str | None  # "drawn" or "file", for a key that belongs to one source of data


def key(
    kind: Kind, meaning: str, default: Any = None, *, file: Any = _SAME, only: str | None = None
) -> Any:
    return field(
        metadata={"key": Key(kind, meaning, default, default if file is _SAME else file, only)}
    )


def drawn(kind: Kind, meaning: str, default: Any) -> Any:
    return key(kind, meaning, default, only="drawn")


def of_file(kind: Kind, meaning: str, default: Any = None) -> Any:
    return key(kind, meaning, default, only="file")


_POINTS = integer(1, limits.POINTS)


@dataclass(frozen=True)
class Spec:
    name: str = key(values.TEXT, "Ends the results folder's name. By default, the file's stem.")
    seed: int = key(integer(0, 2**64 - 1), "The only source of randomness.", 0)
    order: tuple[int, ...] = key(
        axis(integer(0, limits.ORDER)),
        f"Axis. The polynomial's degree. On a file, by default, 0 to the least of {FILE_ORDER}, "
        "rows/2 and distinct x - 1. With `intercept: none` the default starts at 1.",
        "0..9",
        file=None,
    )
    lambda_: tuple[float, ...] = key(axis(real(0, 1e300)), "Axis. The ridge penalty.", 0)
    sigma: tuple[float, ...] = key(
        axis(real(0)),
        "Axis. The standard deviation of the noise on y. Where it is not known, it is estimated.",
        0.05,
        file=None,
    )
    basis: tuple[str, ...] = key(
        axis(choice("monomial", "scaled", "legendre", "chebyshev")),
        "Axis. What the weights multiply, and so what lambda penalises: `monomial` (powers of x "
        "as given), or `scaled` (powers), `legendre` or `chebyshev` on x mapped to [-1, 1].",
        "monomial",
        file="scaled",
    )
    intercept: str = key(
        choice("penalized", "free", "none"),
        "`penalized`, `free` (not penalised) or `none` (the curve passes through the origin).",
        "penalized",
        file="free",
    )
    solver: tuple[Solver, ...] = key(
        SOLVER_AXIS,
        "Axis. A name, or `{name: gd, step: 0.05}`. A setting given as a list expands.",
        "direct",
    )
    select: str = key(
        choice("auto", *SCORES),
        f"How order and lambda are chosen: {', '.join(f'`{rule}`' for rule in SCORES)}. `auto` is "
        "`validation` for drawn data; on a file it is `mdl`, or `loo` if a lambda is above 0.",
        "auto",
    )
    folds: int = key(integer(2, limits.FOLDS), "For `kfold`. Shuffled by the seed.", 5)
    figure_format: str = key(choice("png", "pdf", "svg"), "`png`, `pdf` or `svg`.", "png")

    repeats: int = drawn(integer(1, limits.FITS), "Independent draws of the data.", 1)
    function: str = drawn(
        values.FORMULA, "The true curve. `^` and `**` both mean power.", "sin(2*pi*x)"
    )
    domain: tuple[float, float] = drawn(values.INTERVAL, "The range of x.", [0, 1])
    sample_size: tuple[int, ...] = key(
        axis(_POINTS), "Axis. Training points.", 10, file=None, only="drawn"
    )
    spacing: str = drawn(
        choice("even", "half-open", "random", "chebyshev"),
        "`even` (both ends), `half-open` (no right end), `random` or `chebyshev`.",
        "even",
    )
    mu: float = drawn(real(), "The mean of the noise on y.", 0)
    x_sigma: float = drawn(real(0), "The noise added to the training x after y is computed.", 0)
    validation_size: int = drawn(
        _POINTS, "Validation points, at the midpoints of equal slices.", 100
    )
    test_size: int = drawn(_POINTS, "Test points, placed in the same way.", 1000)

    data: str | None = of_file(values.TEXT, "A path, relative to the spec file. `-` is stdin.")
    x: str | None = of_file(values.TEXT, "The column of x: a name, or a number from 1.")
    y: str | None = of_file(values.TEXT, "The column of y.")
    y_err: str | None = of_file(values.TEXT, "The column of standard deviations of y.")
    scale_errors: bool = of_file(
        values.BOOLEAN,
        "Treat `y_err` as relative, and rescale intervals by chi2 per degree of freedom.",
        False,
    )
    missing: tuple[str, ...] = of_file(
        values.TEXTS, "More marks for a missing value, such as -999."
    )
    sheet: str | None = of_file(values.TEXT, "A workbook's sheet: a name, or a number from 1.")
    delimiter: str | None = of_file(values.DELIMITER, "One character, `tab` or `space`.")
    decimal: str | None = of_file(values.DECIMAL, "The decimal mark: `.` or `,`.")
    encoding: str | None = of_file(values.ENCODING, "Such as `utf-8`, `cp1252` or `shift_jis`.")
    date_format: str | None = of_file(values.TEXT, "For dates as x, such as `%d/%m/%Y`.")

    # Where each key that the user gave came from.
    origins: dict[str, str] = field(default_factory=dict, compare=False)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, attribute(name))

    def fault(self, name: str, problem: str) -> PolyfitError:
        return fault(self.origins.get(name, ""), name, problem)

    @property
    def from_file(self) -> bool:
        return self.data is not None

    @property
    def score(self) -> str:
        """The column of metrics.csv that `select` uses."""
        return SCORES[self.select]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The length of each of AXES. An unknown sigma counts as one value."""
        return tuple(len(self[name]) or 1 for name in AXES)

    @property
    def fits(self) -> int:
        return math.prod(self.shape) * self.repeats

    @property
    def budgets(self) -> list[int]:
        """The solvers of the first descent that has several values of max_iter, shortest first."""
        shared = [members for members in descents(self.solver).values() if len(members) > 1]
        return shared[0] if shared else []

    def noise(self, index: int) -> float | None:
        """The known sigma at this place on its axis. Dividing by y_err makes it 1."""
        if self.y_err is not None:
            return None if self.scale_errors else 1.0
        return self.sigma[index] if self.sigma else None


KEYS: dict[str, Key] = {f.name.rstrip("_"): f.metadata["key"] for f in fields(Spec) if f.metadata}


def attribute(name: str) -> str:
    return "lambda_" if name == "lambda" else name


def fault(origin: str, name: str, problem: str) -> PolyfitError:
    return PolyfitError(f"{origin}{': ' if origin else ''}`{name}`: {problem}")
