"""10,000 groups of 30 rows in a DataFrame, to a table of their coefficients."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import polars_ds as pds

import polyfit_cli as pf
from benchmarks.measure import Comparison, best_in_turns, call
from polyfit_cli.core.arrays import Floats

GROUPS, ROWS = 10_000, 30


def compare() -> Iterator[Comparison]:
    random = np.random.default_rng(0)
    x = random.uniform(0, 2, (GROUPS, ROWS))
    y = cubics(x, random)
    yield at_one_order(x, y)
    yield automatic("The same, automatic", x, y, rounds=4, goal=3)
    x = np.tile(np.repeat(np.linspace(0, 2, ROWS // 3), 3), (GROUPS, 1))
    yield automatic("The same, with three readings at each x", x, cubics(x, random), rounds=2)


def cubics(x: Floats, random: np.random.Generator) -> Floats:
    weights = random.normal([1, -3, 1, 2], 0.2, (GROUPS, 4))
    return np.matvec(x[..., None] ** np.arange(4), weights) + random.normal(0, 0.05, x.shape)


def columns(x: Floats, y: Floats) -> dict[str, Any]:
    units = np.repeat([f"unit {k}" for k in range(GROUPS)], ROWS)
    return {"unit": units, "x": x.ravel(), "y": y.ravel()}


def at_one_order(x: Floats, y: Floats) -> Comparison:
    frame, polars_frame = pd.DataFrame(columns(x, y)), pl.DataFrame(columns(x, y))

    def by_polars() -> pl.DataFrame:
        powers = [(pl.col("x") ** k).alias(f"x{k}") for k in (1, 2, 3)]
        fitted = pds.lin_reg(*powers, target="y", add_bias=True)
        return polars_frame.group_by("unit", maintain_order=True).agg(fitted)

    ours = call(lambda: pf.fit("x", "y", 3, data=frame, by="unit").table, tries=7)
    theirs = call(by_polars, tries=7, memory=False)
    found = np.array(theirs.answer["coeffs"].to_list())
    np.testing.assert_allclose(ours.answer[["c1", "c2", "c3", "c0"]], found, atol=1e-7)
    work = "10,000 groups of 30 rows, order 3, to `.table`"
    return Comparison(work, "polars-ds `lin_reg` by group", ours, theirs, 2)


def automatic(
    work: str, x: Floats, y: Floats, rounds: int, goal: float | None = None
) -> Comparison:
    frame = pd.DataFrame(columns(x, y))
    ours, theirs = best_in_turns(
        partial(call, lambda: pf.fit("x", "y", data=frame, by="unit").table, tries=2),
        partial(call, lambda: list(map(by_bic, x, y, strict=True)), tries=1, memory=False),
        rounds=rounds,
    )
    # BIC often goes too high on 30 rows, so the two are compared where they agree on a cubic.
    same = [
        k for k, order in enumerate(ours.answer.order) if order == 3 == len(theirs.answer[k]) - 1
    ]
    assert len(same) > 0.7 * GROUPS and np.mean(ours.answer.order == 3) > 0.97
    found = ours.answer[["c3", "c2", "c1", "c0"]].to_numpy()[same]
    misses = np.abs(found - [theirs.answer[k] for k in same])
    assert np.mean(misses.max(axis=1) < 1e-8) > 0.98  # a few get another noise model
    return Comparison(work, "`np.polyfit` at orders 0 to 7", ours, theirs, goal)


def by_bic(x: Floats, y: Floats) -> Floats:
    fits = [np.polyfit(x, y, order, full=True)[:2] for order in range(8)]
    rss = np.concatenate([rss for _, rss in fits])
    return fits[np.argmin(ROWS * np.log(rss) + np.arange(8) * np.log(ROWS))][0]
