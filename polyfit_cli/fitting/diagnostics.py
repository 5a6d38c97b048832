"""What a fit's residuals say about it. Each warning names the key that would mend it."""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Ints
from polyfit_cli.core.distributions import chi2_above
from polyfit_cli.core.reduce.triangle import Reduced
from polyfit_cli.fitting.automatic.account import Account, Points
from polyfit_cli.fitting.automatic.order import UNDETERMINED
from polyfit_cli.fitting.downweighted import Downweighted
from polyfit_cli.fitting.options import Options
from polyfit_cli.fitting.origin import offset
from polyfit_cli.fitting.residuals import Residuals
from polyfit_cli.fitting.stated_noise import CHI2_RISK
from polyfit_cli.fitting.structure import Structure, structure
from polyfit_cli.wording import counted, first_few, listed

PATTERN = "residual pattern"


class Diagnostics(NamedTuple):
    chi2: float | None  # where the noise or the weights are stated
    misfit: str  # says so where no curve of the kind asked for follows the points
    findings: list[tuple[str, str]]  # each warning, after the name of its check

    @property
    def warnings(self) -> list[str]:
        return [warning for _, warning in self.findings]


def diagnose(residuals: Residuals, reduced: Reduced, options: Options) -> Diagnostics:
    model, chi2 = residuals.model, None
    if model.noise.weighted or model.noise.known:
        chi2 = float(
            residuals.fitted.rss / np.square(model.noise.sigma if model.noise.known else 1.0)
        )
    found = structure(residuals, options)
    if (
        options.through_origin
        and not found.cannot_follow
        and (missed := offset(residuals, options))
    ):
        found = Structure(missed, cannot_follow=True)  # it is the cause of any pattern
    warnings = [
        ("outliers", _dropped(residuals)),
        ("outliers", _outliers(residuals, options)),
        (PATTERN, found.warning),
        ("between the points", _blow_up(residuals, reduced, options)),
        ("stated errors", _stated_errors(residuals, chi2)),
    ]
    if model.rows - model.dof < 1e-9 and not model.noise.known:
        text = (
            "The curve passes through every point, so nothing is left to estimate its "
            "uncertainty from."
        )
        warnings.append(("spare points", text))
    return Diagnostics(
        chi2, found.warning if found.cannot_follow else "", [pair for pair in warnings if pair[1]]
    )


def named(residuals: Residuals, at: Ints) -> str:
    """The worst few of these points, each with its distance in standard deviations."""
    distances = residuals.standing(at)[1]
    worst = np.lexsort((residuals.numbers(at), -np.abs(distances)))[:9]
    return first_few([f"{residuals.place(at[k])} ({distances[k]:+.3g})" for k in worst])


def _dropped(residuals: Residuals) -> str:
    if not len(at := residuals.dropped):
        return ""
    return (
        f"Dropped {counted(len(at), 'gross outlier')}, by distance from the curve in standard "
        f"deviations: {named(residuals, at)}. Check those rows; `outliers=keep` keeps them."
    )


def _outliers(residuals: Residuals, options: Options) -> str:
    if not len(at := residuals.outliers):
        return ""
    if isinstance(residuals.fitted, Downweighted):
        return _unweighted(residuals, at)
    sought = options.outliers == "drop" or (options.automatic and options.outliers == "auto")
    can_drop = residuals.points.x_err is None
    advice = (
        "They are kept, as they are not gross or may be a true peak or steep end; check those rows."
        if sought or not can_drop
        else "They are kept; check those rows. `outliers=drop` sets gross ones aside."
    )
    return (
        f"{counted(len(at), 'outlier')} by studentized residual "
        f"(beyond {residuals.fitted.threshold:.3g}): {named(residuals, at)}. {advice}"
    )


def _unweighted(residuals: Residuals, at: Ints) -> str:
    start = f"The robust fit gives no weight to {counted(len(at), 'point')}"
    if residuals.fitted.rss == 0:
        numbers = listed(residuals.source.place, np.sort(residuals.numbers(at))[:9].tolist())
        return (
            f"{start} ({numbers}). The rest lie exactly on the curve, so they show no noise. If "
            "that is only because y is rounded, use `objective=least-squares`."
        )
    return (
        f"{start}, by distance from the curve in standard deviations: {named(residuals, at)}. "
        "Check those rows."
    )


def _blow_up(residuals: Residuals, reduced: Reduced, options: Options) -> str:
    model, size = residuals.model, len(residuals.model.polynomial.chebyshev)
    if options.automatic or model.lambda_ or not 2 < size <= reduced.rank:
        return ""
    points = Points(residuals.used, options.through_origin, np.arange(1, size + 1))
    own = Account(points, model.noise.pattern, residuals.used, reduced.leading(size))
    if own.leverage[-1] < UNDETERMINED or np.isfinite(own.admitted[-1]):
        return ""
    reach = model.curve(points.grid[0])
    return (
        f"At order {model.order} the curve can blow up between the points: there it is up to "
        f"{np.sqrt(own.leverage[-1]):.2g} times as uncertain as a reading, and it goes from "
        f"{reach.min():.4g} to {reach.max():.4g}. Lower `order`, or leave it to polyfit."
    )


def _stated_errors(residuals: Residuals, chi2: float | None) -> str:
    model = residuals.model
    freedom = model.rows - model.dof
    if chi2 is None or residuals.are_levelled or not model.noise.known or freedom < 1e-9:
        return ""
    if model.noise.scatter:
        verdict = f"small, or the order too low. {model.noise.widening_note}"
    elif chi2_above(chi2, freedom) > 1 - CHI2_RISK / 2:
        verdict = "large."
    else:
        return ""
    remedy = (
        "Set `scale_errors=true` if they are only relative."
        if model.noise.weighted
        else "Leave `sigma` out to have it estimated."
    )
    return (
        f"chi2 is {chi2:.4g} for {freedom:.4g} degrees of freedom, which does not fit the stated "
        f"errors: they look too {verdict} {remedy}"
    )
