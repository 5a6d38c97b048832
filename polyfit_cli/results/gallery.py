"""What the figures show beyond the tables, computed so that drawing them fits nothing."""

from dataclasses import dataclass

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.fits import History

Cell = tuple[int, ...]  # a position on each of the spec's axes


@dataclass(frozen=True)
class Panel:
    """One cell's fit to the first draw."""

    cell: Cell
    status: str
    x: Floats
    y: Floats
    curves: Floats  # at Gallery.x: the first draw's, then those of a few more repeats
    band: Floats | None  # the standard deviation of a new reading, where lambda is a prior


@dataclass(frozen=True)
class Landscape:
    """A loss of two weights: least + 1/2 (w - best)' hessian (w - best)."""

    order: int
    best: Floats
    hessian: Floats
    least: float
    paths: dict[int, History]  # by solver


@dataclass(frozen=True)
class Gallery:
    x: Floats
    truth: Floats | None
    panels: list[Panel]
    weights: Floats  # (lambdas, weights), through the selected cell
    paths: dict[int, History]  # by solver, at the selected cell's other axes
    landscape: Landscape | None
    fans: list[Panel]  # stiff, balanced and flexible, where there are repeats
    curvature: float  # L at the smallest lambda, where max_iter varies
