"""Whole commands on small input, where imports and drawing are most of the time."""

import sys
import tempfile
from collections.abc import Iterator

from benchmarks.measure import POLYFIT, Comparison, process

# The figures of overfit.yaml have 10, 1, 1 and 4 panels.
BARE_FIGURES = """
import sys
import numpy as np
from matplotlib.figure import Figure
x = np.linspace(0, 1, 400)
for number, shape in enumerate([(2, 5), (1, 1), (1, 1), (2, 2)]):
    figure = Figure(figsize=(10, 5.6))
    for axes in figure.subplots(*shape, squeeze=False).flat:
        axes.plot(x, np.sin(6 * x), x, np.cos(6 * x), x[::40], x[::40], "o")
    figure.savefig(f"{sys.argv[1]}/{number}.png", dpi=120)
"""


def compare() -> Iterator[Comparison]:
    python = sys.executable, "-c"
    ours, theirs = process(*POLYFIT, "--help", tries=9), process(*python, "import numpy", tries=9)
    yield Comparison("`polyfit --help`", "`import numpy`", ours, theirs, 1)
    with tempfile.TemporaryDirectory() as folder:
        run = *POLYFIT, "run", "configs/overfit.yaml", "--out", folder
        ours, theirs = process(*run, "--no-plots"), process(*python, "import sklearn.linear_model")
        work = "`polyfit run configs/overfit.yaml --no-plots`"
        yield Comparison(work, "`import sklearn.linear_model`", ours, theirs, 1 / 0.8)
        ours, theirs = process(*run), process(*python, BARE_FIGURES, folder)
        yield Comparison("The same with figures", "as many bare panels", ours, theirs, 1 / 1.3)
