"""The keys that say how to fit. They become the library's Options."""

from dataclasses import dataclass

from polyfit_cli import limits
from polyfit_cli.core.solvers.solver import Solver
from polyfit_cli.fitting.criteria import CRITERIA
from polyfit_cli.fitting.objectives import OBJECTIVES
from polyfit_cli.fitting.options import HIGHEST_ORDER
from polyfit_cli.model.noise import KINDS
from polyfit_cli.spec.axes import axis
from polyfit_cli.spec.keys import key, of_file
from polyfit_cli.spec.pieces import KNOTS, PIECES, TOLERANCE
from polyfit_cli.spec.solver import SOLVER_AXIS
from polyfit_cli.spec.values import BOOLEAN, choice, integer, real, registered


@dataclass(frozen=True)
class FitKeys:
    order: tuple[int, ...] = key(
        axis(integer(0, limits.ORDER)),
        f"Axis. The polynomial's degree. On a file, by default, 0 to the least of {HIGHEST_ORDER}, "
        "rows/2 and distinct x - 1. With `intercept: none` the default starts at 1.",
        "0..9",
        file=None,
    )
    lambda_: tuple[float, ...] = key(axis(real(0, 1e300)), "Axis. The ridge penalty.", 0)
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
    objective: tuple[str, ...] = key(
        axis(registered(OBJECTIVES)), "Axis. [What is minimised](#objectives).", "least-squares"
    )
    solver: tuple[Solver, ...] = key(
        SOLVER_AXIS,
        "Axis. A name, or `{name: gd, step: 0.05}`. A setting given as a list expands.",
        "direct",
    )
    select: str = key(
        registered(CRITERIA, "auto"),
        f"How order and lambda are chosen: {', '.join(f'`{rule}`' for rule in CRITERIA)}. "
        "`auto` is `validation` where there are such points; else it makes the fit automatic, or "
        "is `loo` if a lambda is above 0.",
        "auto",
    )
    noise: str = of_file(
        choice("auto", *KINDS),
        "; ".join(f"`{kind}` ({meaning})" for kind, meaning in KINDS.items())
        + ". `auto` chooses in an [automatic fit](fitting.md#automatic-and-textbook-fits) that "
        "states no errors, and is otherwise `constant`.",
        "auto",
    )
    outliers: str = of_file(
        choice("auto", "keep", "drop"),
        "`keep` or `drop` the gross ones. `auto` drops them in an automatic fit only.",
        "auto",
    )
    monotone: bool = of_file(
        BOOLEAN, "The best curve that only rises, or only falls, over the whole range.", False
    )
    tolerance: float | str | None = of_file(
        TOLERANCE,
        "The [cheapest minimax curve](pieces.md) with no error above this, in y's own units, or "
        "`0.1%` of each y. A check: exit 1 if it cannot be met.",
    )
    pieces: int | str | None = of_file(
        PIECES,
        "A number of [pieces](pieces.md), or `auto`. polyfit places the joins, and the order "
        "defaults to 3.",
    )
    knots: tuple[float | str, ...] = of_file(KNOTS, "Or the x of the joins, in x's own units.")
    one_se: bool = key(
        BOOLEAN,
        "With `kfold`, `loo` or `validation`: select the simplest model, the one of least `dof`, "
        "within one standard error of the best.",
        False,
    )
    folds: int = key(integer(2, limits.FOLDS), "For `kfold`. Shuffled by the seed.", 5)
