"""The other features, each beside the usual way to do the same in Python."""

import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.polynomial import Chebyshev, Polynomial
from scipy.optimize import newton
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import polyfit_cli as pf
from benchmarks.measure import POLYFIT, Comparison, call, measurements, process, write_csv
from polyfit_cli.core.arrays import Floats
from polyfit_cli.data import streams

PREDICT = """
import sys
import numpy as np
import pandas as pd
data, x = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2]).x
weights, covariance = np.polyfit(data.x, data.y, 3, cov=True)
design = np.vander(x, 4)
y, error = design @ weights, np.sqrt(((design @ covariance) * design).sum(axis=1))
wide = np.hypot(error, np.std(data.y - np.polyval(weights, data.x), ddof=4))
bands = [y + sign * 1.96 * half for half in (error, wide) for sign in (-1, 1)]
pd.DataFrame(np.column_stack([x, y, error, *bands])).to_csv(sys.stdout, index=False)
"""
WORKBOOK = """
import sys
import numpy as np
import pandas as pd
frame = pd.read_excel(sys.argv[1], engine="calamine")
print(np.polynomial.Polynomial.fit(frame.x, frame.y, 5)(1.0))
"""
FIGURES = """
import sys
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
frame = pd.read_csv(sys.argv[1])
fit = np.polynomial.Polynomial.fit(frame.x, frame.y, 5)
for number, y in enumerate([frame.y, frame.y - fit(frame.x)]):
    figure = Figure(figsize=(10, 5.6))
    figure.subplots().plot(frame.x, y, ".")
    figure.savefig(f"{sys.argv[2]}/{number}.png", dpi=120)
print(fit(1.0))
"""


def compare() -> Iterator[Comparison]:
    yield high_order()
    yield kfold()
    yield large_repeats()
    yield inverse()
    with tempfile.TemporaryDirectory() as folder:
        yield from commands(Path(folder))


def high_order() -> Comparison:
    x, y = measurements(200_000)
    ours, theirs = call(lambda: pf.fit(x, y, order=150)), call(lambda: Chebyshev.fit(x, y, 150))
    np.testing.assert_allclose(ours.answer(x[:999]), theirs.answer(x[:999]), atol=1e-9)
    return Comparison("`fit`, 200,000 points, order 150", "`Chebyshev.fit`", ours, theirs)


def kfold() -> Comparison:
    lambdas = np.logspace(-3, 1, 10)
    ours = call(lambda: pf.run(sample_size=20_000, lambda_=lambdas, select="kfold", folds=10))
    sample = ours.answer.spec.population.training(20_000, 0.05, range(1))
    x, y, folds = sample.x[0], sample.y[0], PredefinedSplit(streams.folds(0, 20_000, 10))

    def error(order: int, lam: float) -> float:
        model = Ridge(lam, fit_intercept=False)
        return np.sqrt(
            np.mean((cross_val_predict(model, np.vander(x, order + 1), y, cv=folds) - y) ** 2)
        )

    theirs = call(lambda: [error(m, lam) for m in range(10) for lam in lambdas], tries=1)
    np.testing.assert_allclose(ours.answer.metrics.kfold_rmse, theirs.answer, rtol=1e-6)
    work = "`kfold`, 20,000 points, 10 orders x 10 lambdas"
    return Comparison(work, "scikit-learn `cross_val_predict`", ours, theirs)


def large_repeats() -> Comparison:
    ours = call(lambda: pf.run(sample_size=100_000, spacing="random", repeats=20))

    def loop() -> Floats:
        sample = ours.answer.spec.population.training(100_000, 0.05, range(20))
        rss = [
            [Polynomial.fit(x, y, order, full=True)[1][0][0] for order in range(10)]
            for x, y in zip(sample.x, sample.y, strict=True)
        ]
        return np.median(np.sqrt(np.array(rss) / 100_000), axis=0)

    theirs = call(loop, tries=1)
    np.testing.assert_allclose(ours.answer.metrics.train_rmse, theirs.answer, rtol=1e-9)
    work = "100,000 points, 20 repeats, 10 orders"
    return Comparison(work, "`Polynomial.fit` for each", ours, theirs)


def inverse() -> Comparison:
    x = np.linspace(0, 2, 50)
    model, readings = pf.fit(x, np.exp(x), order=5), np.linspace(1.1, 7, 1_000_000)
    curve = Polynomial.fit(x, np.exp(x), 5)
    ours = call(lambda: model.inverse(readings))
    theirs = call(lambda: newton(lambda x: curve(x) - readings, 1 + 0 * readings, curve.deriv()))
    np.testing.assert_allclose(ours.answer.x, theirs.answer, rtol=1e-8)
    work = "`inverse`, a million values, with intervals"
    return Comparison(work, "SciPy `newton`, without them", ours, theirs)


def commands(folder: Path) -> Iterator[Comparison]:
    x, y = measurements(1_000_000)
    fit, python = (*POLYFIT, "fit", "--out", folder), (sys.executable, "-c")
    small = write_csv(folder / "small.csv", x=np.sort(x)[::999], y=y[:1002])
    large, book = write_csv(folder / "large.csv", x=x, y=y), folder / "book.xlsx"
    pd.DataFrame({"x": x[:200_000], "y": y[:200_000]}).to_excel(book, index=False)

    process(*fit, small, "--order", 3, "--no-plots", tries=1)
    ours = process(
        *POLYFIT, "predict", folder / "latest", "--from", large, "--extrapolate", tries=3
    )
    theirs = process(*python, PREDICT, small, large, tries=1)
    tables = (
        pd.read_csv(io.StringIO(cost.answer), nrows=99).iloc[:, :3] for cost in (ours, theirs)
    )
    np.testing.assert_allclose(*tables, atol=1e-9)
    yield Comparison("`predict --from`, a million values", "pandas and NumPy", ours, theirs)

    for work, peer, words, script in (
        ("a workbook of 200,000 rows", "pandas with calamine", (book, "--no-plots"), WORKBOOK),
        ("a million rows, with figures", "pandas, NumPy, Matplotlib", (large,), FIGURES),
    ):
        ours = process(*fit, *words, "--order", 5, tries=3)
        theirs = process(*python, script, words[0], folder, tries=3)
        np.testing.assert_allclose(pf.load(folder / "latest")(1.0), float(theirs.answer))
        yield Comparison(f"`polyfit fit`, {work}", peer, ours, theirs)
