"""One fit to very many points: arrays through Python, and a file through the command line."""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.polynomial import Polynomial

import polyfit_cli as pf
from benchmarks.measure import (
    POLYFIT,
    Comparison,
    best_in_turns,
    call,
    measurements,
    process,
    write_csv,
)
from polyfit_cli.core.arrays import Floats

READERS = "pandas", "Polars"
READ_AND_FIT = """
import importlib, sys
import numpy as np
frame = importlib.import_module(sys.argv[2].lower()).read_csv(sys.argv[1])
x, y = frame["x"].to_numpy(), frame["y"].to_numpy()
_, report = np.polynomial.Polynomial.fit(x, y, 9, full=True)
print(float(np.sqrt(report[0][0] / len(x))))
"""


def compare() -> Iterator[Comparison]:
    x, y = measurements(10_000_000)
    yield arrays("`fit`, 10 million points, order 9", x, y, goal=8)
    bell = np.random.default_rng(1).normal(1, 0.2, len(x))
    yield arrays(
        "The same, with x normally distributed", bell, y - np.sin(3 * x) + np.sin(3 * bell)
    )
    yield from from_file(x[:5_000_000], y[:5_000_000])


def arrays(work: str, x: Floats, y: Floats, goal: float | None = None) -> Comparison:
    ours = call(lambda: pf.fit(x, y, order=9))
    peers = {
        "np.polyfit": call(lambda: np.poly1d(np.polyfit(x, y, 9)), tries=2),
        "Polynomial.fit": call(lambda: Polynomial.fit(x, y, 9), tries=2),
    }
    name = min(peers, key=lambda name: peers[name].seconds)
    np.testing.assert_allclose(ours.answer(x[:999]), peers[name].answer(x[:999]), atol=1e-7)
    return Comparison(work, f"`{name}`", ours, peers[name], goal)


def from_file(x: Floats, y: Floats) -> Iterator[Comparison]:
    """The peer makes one fit, as a user who already knew the order would."""
    with tempfile.TemporaryDirectory() as folder:
        file = write_csv(Path(folder, "large.csv"), x=x, y=y)
        peer = partial(process, sys.executable, "-c", READ_AND_FIT, file, tries=2)
        own = partial(process, *POLYFIT, "fit", file, "--no-plots", tries=2)
        given, chosen = Path(folder, "given"), Path(folder, "chosen")
        at_order, automatic, *peers = best_in_turns(
            partial(own, "--order", 9, "--out", given),
            partial(own, "--out", chosen),
            *(partial(peer, reader) for reader in READERS),
            rounds=4,
        )
        theirs, reader = min(zip(peers, READERS, strict=True))
        for work, ours, out, row, goal in (
            ("`polyfit fit`, 5 million rows, order 9", at_order, given, 0, 1.5),
            ("The same, automatic", automatic, chosen, 9, 1.0),
        ):
            metrics = np.genfromtxt(out / "latest/metrics.csv", delimiter=",", names=True)
            rmse = np.atleast_1d(metrics)["train_rmse"][row]
            np.testing.assert_allclose(rmse, json.loads(theirs.answer), rtol=1e-8)
            yield Comparison(work, f"{reader}, one `Polynomial.fit`", ours, theirs, goal)
