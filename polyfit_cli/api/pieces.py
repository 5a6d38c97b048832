"""The Model, the Results and the folder of a fit in pieces, or within a tolerance."""

from dataclasses import replace
from functools import cached_property
from typing import Any

lazy import pandas as pd
lazy from matplotlib.figure import Figure

from polyfit_cli.api.arguments import drawn
from polyfit_cli.api.model import Model
from polyfit_cli.api.models import Models
from polyfit_cli.api.results import Results
from polyfit_cli.api.saving import fill_pieces
from polyfit_cli.api.summary import Summary, summarised
from polyfit_cli.report.folder import Folder
from polyfit_cli.report.pieces import summary
from polyfit_cli.study.pieces import PiecesRun, run_pieces
lazy from polyfit_cli.report import figures
lazy from polyfit_cli.report.figures import Drawer


class PiecesModel(Model):
    """A Model that still has its points, and the candidates that it was chosen from."""

    def __init__(self, run: PiecesRun) -> None:
        super().__init__(run.fit.model)
        self._run = run

    @property
    def residuals(self) -> pd.DataFrame:
        source = self._run.dataset.source
        return pd.DataFrame(self._run.fit.residuals(), index=source.index if source else None)

    @property
    def warnings(self) -> list[str]:
        return [*self._run.failures, *self._run.fit.warnings]

    def summary(self) -> Summary:
        return summarised(summary(self._run), self.warnings)

    def plot(self, figure: str = "fit") -> Figure:
        return drawn(figures.of_pieces(self._run.fit), figure)


class PiecesModels(Models):
    def __getitem__(self, label: Any) -> Model:
        self._stored.fields(place := self._stored.find(label))  # raises if it has no model
        assert self._batch
        spec = replace(self._batch.spec, expect=())  # they are conditions on fits.csv
        return PiecesModel(run_pieces(spec, self._batch.groups[place].dataset))


class PiecesResults(Results):
    def __init__(self, run: PiecesRun) -> None:
        self._run, self._spec, self._dataset, self._tables = run, run.spec, run.dataset, run.tables

    @cached_property
    def model(self) -> Model:
        return PiecesModel(self._run)

    @property
    def warnings(self) -> list[str]:
        return self.model.warnings

    def summary(self) -> Summary:
        return self.model.summary()

    def _fill(self, folder: Folder, plots: bool) -> None:
        fill_pieces(folder, self._run, plots=plots)

    @cached_property
    def _figures(self) -> dict[str, Drawer]:
        return figures.of_pieces(self._run.fit)
