"""Fill a results folder, for the command line and for Results.save alike."""

from polyfit_cli.errors import PolyfitError
from polyfit_cli.report import html, markdown
from polyfit_cli.report.blocks import Picture
from polyfit_cli.report.document import document
from polyfit_cli.report.folder import Folder
from polyfit_cli.study.figure_data import figure_data
from polyfit_cli.study.results import Study


def fill(folder: Folder, study: Study, *, plots: bool) -> None:
    """Numbers first, so that a figure that fails loses none of them."""
    folder.save_numbers(study)
    pictures, failures = _draw(study, folder) if plots else ([], [])
    sections = document(study, pictures)
    texts = {"md": markdown.report(study, sections), "html": html.page(study.spec.name, sections)}
    for kind, text in texts.items():
        folder.write(f"report.{kind}", [text.encode(errors="backslashreplace")])
    if failures:
        raise PolyfitError(
            f"could not draw {'; '.join(failures)}. Everything else is in {folder.path}; "
            "`plots=False` leaves the figures out."
        )


def _draw(study: Study, folder: Folder) -> tuple[list[Picture], list[str]]:
    """The figures that were written, and why any others were not. One failure spares the rest."""
    from polyfit_cli.report import figures
    from polyfit_cli.report.figures.style import image

    pictures, failures, kind = [], [], study.spec.figure_format
    for name, draw in figures.of_study(study, figure_data(study)).items():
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
