"""Each decision in plain words, with its reason and the key that overrides it."""

import numpy as np

from polyfit_cli.fitting.automatic.account import Account
from polyfit_cli.fitting.automatic.decisions import Decisions
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.report.blocks import Block, Paragraph
from polyfit_cli.report.units import columns, weights_name
from polyfit_cli.wording import counted, listed


def decisions(solution: Solution | None) -> list[Block]:
    if solution is None or (made := solution.decisions) is None:
        return []
    options, blocks = solution.options, []
    if options.automatic:
        blocks.append(Paragraph(_order(made.account), strong=True))
    if made.too_few_rows:
        rows = counted(made.given.sample.rows, "row")
        text = f"With {rows}, too few to judge the noise or outliers, this is the plain fit."
        blocks.append(Paragraph(text))
    else:
        blocks += [
            Paragraph(text) for text in (_noise(solution, made), _outliers(solution, made)) if text
        ]
    if misfit := solution.diagnostics.misfit:
        blocks.append(Paragraph(misfit, strong=True))
    return list(blocks)


def _order(account: Account) -> str:
    shift = 0 if account.points.through_origin else 1
    order, shortest = account.size - shift, account.shortest - shift
    if not np.isfinite(account.admitted).any():
        reason = "no order does better than chance, and it is the lowest"
    elif order > shortest:
        p = account.p_value(account.shortest, account.size)
        reason = f"mdl favours order {shortest}, but an F test prefers order {order} (p = {p:.1g})"
    elif order < shortest:
        reason = f"order {shortest}, which mdl favours, does no better than chance"
    elif account.lengths.min() < account.admitted.min():
        reason = (
            "the orders with a shorter description length (mdl) could blow up between the points"
        )
    else:
        reason = "it has the shortest description length (mdl)"
    return f"Selected order {order}: {reason}. `order=N` overrides this."


def _noise(solution: Solution, made: Decisions) -> str:
    noise, options = solution.model.noise, solution.options
    pattern, (x, y) = noise.pattern, columns(solution.model.labels)
    if pattern.kind == "constant":
        if made.chose_noise:
            return "Noise is constant: no other model fits better. `noise=KIND` overrides this."
        if not options.automatic:
            return ""
        if weights_name(made.given):
            return "Noise varies as `weights` says; its size is estimated."
        if noise.weighted or noise.known:
            return f"Noise is as `{'y_err' if noise.weighted else 'sigma'}` states it."
        return "Noise is constant, as `noise` asks."
    found = {
        "proportional": f"the scatter is {100 * noise.sigma:.3g}% of the curve, above a floor of "
        f"{noise.sigma * pattern.floor:.2g}{y.in_fitted}",
        "shared": f"rows at one x have {100 * pattern.share:.3g}% of their variance in common",
        "serial": f"{100 * pattern.share:.3g}% of its variance is a drift, alike over about "
        f"{pattern.length:.2g}{x.in_fitted or ' in x'}",
    }
    kinds, reason = " and ".join(pattern.kinds), "; ".join(found[kind] for kind in pattern.kinds)
    if made.chose_noise:
        return f"Noise is {kinds}: {reason}. `noise=constant` overrides this."
    return f"Noise is {kinds}, as `noise` asks: {reason}."


def _outliers(solution: Solution, made: Decisions) -> str:
    if made.given.sample.x_err is not None:
        return "Every point is kept: with `x_err`, outliers are only named."
    if not made.sought_outliers:
        return "Every point is kept, as `outliers` asks." if solution.options.automatic else ""
    if not len(made.dropped):
        return "No point is dropped: none is a gross outlier. `outliers=keep` skips this."
    residuals = solution.residuals
    lines = listed(residuals.source.place, np.sort(residuals.numbers(made.dropped))[:9].tolist())
    least = np.abs(made.distances).min()
    distance = f"{least:.3g}" if least < 1e9 else "very many"
    more = " or more" if len(made.dropped) > 1 and least < 1e9 else ""
    return (
        f"Dropped {counted(len(made.dropped), 'outlier')}, {lines}: {distance}{more} standard "
        "deviations from the curve. `outliers=keep` overrides this."
    )
