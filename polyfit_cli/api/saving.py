"""Fill a results folder, for the command line and for Results.save alike."""

from collections.abc import Callable, Mapping
from typing import Any

from polyfit_cli.errors import PolyfitError
from polyfit_cli.report import html, markdown
from polyfit_cli.report.blocks import Picture
from polyfit_cli.report.document import document
from polyfit_cli.report.folder import Folder
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.results import Study
lazy from polyfit_cli.report import figures, groups, pieces
lazy from polyfit_cli.report.figures.style import image
lazy from polyfit_cli.study.figure_data import figure_data
lazy from polyfit_cli.study.groups import Batch
lazy from polyfit_cli.study.pieces import PiecesRun

# Gives the figures that a run has. It is called only if they are wanted, as Matplotlib is slow.
Plan = Callable[[], Mapping[str, Callable[[], Any]]]
Drawn = tuple[list[Picture], list[str]]


def fill(folder: Folder, study: Study, *, plots: bool) -> None:
    """Numbers first, so that a figure that fails loses none of them."""
    folder.save_numbers(study)
    drawn = _draw(lambda: figures.of_study(study, figure_data(study)), study.spec, folder, plots)
    sections = document(study, drawn[0])
    _report(
        folder, markdown.report(study, sections), html.page(study.spec.name, sections), drawn[1]
    )


def fill_groups(folder: Folder, batch: Batch, *, plots: bool) -> None:
    folder.save_groups(batch, groups.warnings(batch))
    drawn = _draw(lambda: figures.of_groups(batch), batch.spec, folder, plots)
    name, sections = batch.spec.name, groups.document(batch, drawn[0])
    text = markdown.page(name, sections, groups.typed(batch))
    _report(folder, text, html.page(name, sections), drawn[1])


def fill_pieces(folder: Folder, run: PiecesRun, *, plots: bool) -> None:
    folder.save_pieces(run)
    drawn = _draw(lambda: figures.of_pieces(run.fit), run.spec, folder, plots)
    name, sections = run.spec.name, pieces.document(run, drawn[0])
    typed = [name, *run.dataset.labels[:2], run.dataset.source.name if run.dataset.source else name]
    text = markdown.page(name, sections, [word for word in typed if not word.isalnum()])
    _report(folder, text, html.page(name, sections), drawn[1])


def _report(folder: Folder, text: str, page: str, failures: list[str]) -> None:
    folder.write("report.md", [text.encode(errors="backslashreplace")])
    folder.write("report.html", [page.encode(errors="backslashreplace")])
    if failures:
        raise PolyfitError(
            f"could not draw {'; '.join(failures)}. Everything else is in {folder.path}; "
            "`plots=False` leaves the figures out."
        )


def _draw(plan: Plan, spec: Spec, folder: Folder, plots: bool) -> Drawn:
    """The figures that were written, and why any others were not. One failure spares the rest."""
    if not plots:
        return [], []
    pictures, failures, kind = [], [], spec.figure_format
    for name, draw in plan().items():
        file = f"{name}.{kind}"
        try:
            contents = image(figure := draw(), kind)
            shown = image(figure, "png") if kind == "pdf" else contents
        except Exception as error:
            failures.append(f"{file} ({type(error).__name__}: {error})")
        else:
            folder.write(file, [contents])
            pictures.append(Picture(file, shown))
    return pictures, failures
