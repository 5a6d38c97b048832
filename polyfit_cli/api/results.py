"""The Results that `run` returns."""

import os
import sys
from functools import cached_property
from pathlib import Path

lazy import pandas as pd
lazy from matplotlib.figure import Figure

from polyfit_cli.api.arguments import drawn, path_of, writing
from polyfit_cli.api.model import Model
from polyfit_cli.api.saving import fill
from polyfit_cli.api.summary import Summary, summarised
from polyfit_cli.errors import KeyFault
from polyfit_cli.report.folder import Folder
from polyfit_cli.report.summary import summary
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.figure_data import figure_data
from polyfit_cli.study.results import Study
lazy from polyfit_cli.report import figures
lazy from polyfit_cli.report.figures import Drawer


class Results:
    """What a run found. Each CSV file of a results folder is a DataFrame, empty if it has none.

    Examples
    --------
    >>> results = pf.run(order="0..5", function="1 + x^3", sigma=0)
    >>> results.model.order, len(results.metrics)
    (3, 6)
    """

    def __init__(self, study: Study) -> None:
        self._study, self._spec, self._tables = study, study.spec, study.tables
        self._dataset = study.dataset

    def __repr__(self) -> str:
        return f"<Results {self.spec.name!r}: {', '.join(self._tables)}>"

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @property
    def spec(self) -> Spec:
        """The resolved spec, with each key as an attribute.

        >>> results.spec.order
        (0, 1, 2, 3)
        """
        return self._spec

    @cached_property
    def model(self) -> Model | None:
        """The first draw's selected fit, or None if no fit was usable.

        >>> results.model.order
        3
        """
        best = self._study.best
        return Model(best, self._study.advice) if best else None

    @property
    def warnings(self) -> list[str]:
        """What the command would print on stderr, with any failed check first.

        >>> results.warnings[0]
        'The best order, 3, is the last one tried. Widen the grid, as in `order=0..8`.'
        """
        return [*self._study.failures, *self._study.warnings]

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """One row for each combination of the axes.

        >>> results.metrics.status.tolist()
        ['optimal', 'optimal', 'optimal', 'optimal']
        """
        return self._frame("metrics")

    @cached_property
    def selection(self) -> pd.DataFrame:
        """The order and lambda that each repeat selected.

        >>> results.selection.order.tolist()
        [3]
        """
        return self._frame("selection")

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """The first draw's coefficients of x, with their standard errors.

        >>> results.coefficients.query("order == 1").power.tolist()
        [0, 1]
        """
        return self._frame("coefficients")

    @cached_property
    def data(self) -> pd.DataFrame:
        """The first draw's points, where they were drawn.

        >>> len(results.data)
        10
        """
        return self._frame("data")

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """The saved model's residuals on your points: past 10,000 rows, the largest.

        >>> len(pf.run(data=table).residuals)
        6
        """
        return self._frame("residuals")

    @cached_property
    def history(self) -> pd.DataFrame:
        """The loss and gap of each iterative solver, by iteration.

        >>> pf.run(order=1, solver="cg").history.iteration.tolist()
        [0, 1, 2]
        """
        return self._frame("history")

    @cached_property
    def timings(self) -> pd.DataFrame:
        """The seconds that each solver took.

        >>> pf.run(order=1, solver=["gd", "cg"]).timings.solver.tolist()
        ['gd', 'cg']
        """
        return self._frame("timings")

    def summary(self) -> Summary:
        """What the command would print, as a string that a notebook displays as HTML.

        >>> "Selected order 3" in results.summary()
        True
        """
        return summarised(summary(self._study), self.warnings)

    def plot(self, figure: str | None = None) -> Figure:
        """Draw a figure, as a Matplotlib Figure to display in a notebook or to `savefig`.

        Parameters
        ----------
        figure : str, optional
            The name of its file in a results folder, such as "fits". By default, the first.

        Examples
        --------
        >>> results.plot("error-by-order").savefig("errors.pdf")
        """
        return drawn(self._figures, figure)

    def save(self, folder: str | os.PathLike[str], *, plots: bool = True) -> Path:
        """Write the files of a results folder, and return its path.

        Parameters
        ----------
        folder : path
            It is made if need be. No file in it is ever overwritten.
        plots : bool
            Whether to draw the figures.

        Examples
        --------
        >>> (results.save("first-run", plots=False) / "metrics.csv").exists()
        True
        """
        path = path_of(folder, "folder")
        with writing("folder"):
            path.mkdir(parents=True, exist_ok=True)
            stems = {*self._tables, "run", "spec", "model", "report", "frame", "stdin", "input"}
            stems |= {"validation_data", "test_data"}
            stems |= set(self._figures if plots else ())
            if taken := sorted(file.name for file in path.iterdir() if file.stem in stems):
                problem = f"{path} already holds {taken[0]}. Choose a new folder, or remove it."
                raise KeyFault("folder", problem)
            with (written := Folder(path, sys.argv)).recording(self._spec, self._dataset):
                self._fill(written, plots)
        return path

    def _fill(self, folder: Folder, plots: bool) -> None:
        fill(folder, self._study, plots=plots)

    @cached_property
    def _figures(self) -> dict[str, Drawer]:
        return figures.of_study(self._study, figure_data(self._study))

    def _frame(self, name: str) -> pd.DataFrame:
        return pd.DataFrame(self._tables.get(name, {}))
