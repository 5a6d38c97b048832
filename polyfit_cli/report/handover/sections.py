"""The report of a fit to a user's points, which leads with what a user of the curve needs."""

from datetime import date

from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.report.blocks import (
    Block,
    Paragraph,
    Picture,
    Section,
)
from polyfit_cli.report.decisions import decisions
from polyfit_cli.report.handover.checks import checks
from polyfit_cli.report.handover.points import point_errors
from polyfit_cli.report.handover.repeats import repeatability, repeats_of
from polyfit_cli.report.handover.uncertainty import uncertainty
from polyfit_cli.report.model_summary import coefficients, data_used, equation_of, quality
from polyfit_cli.report.summary import REPORT_ROWS, contest, split
from polyfit_cli.report.units import columns
from polyfit_cli.study.results import Study

OF_THE_MODEL = ("fit", "residuals")  # the other figures are of the candidates


def sections_of(
    study: Study, dataset: Dataset, best: Solution, pictures: list[Picture]
) -> list[Section]:
    repeats, used = repeats_of(best), data_used(dataset, study.spec.x_err)
    model = best.model
    equation = [*equation_and_range(model), coefficients(model, REPORT_ROWS), quality(model, best)]
    leading = [picture for picture in pictures if picture.title in OF_THE_MODEL]
    others = [picture for picture in pictures if picture.title not in OF_THE_MODEL]
    choice = [*decisions(best), *contest(study, REPORT_ROWS), *others]
    return [
        Section("Data", [*origin(dataset), used, *split(study, dataset)]),
        Section("Equation", equation),
        Section("Checks", checks(study, best, repeats)),
        Section("Uncertainty", uncertainty(best)),
        Section("Repeatability and lack of fit", repeatability(best, repeats)),
        Section("Figures", [*leading]),
        Section("Error at each point", point_errors(best.residuals)),
        Section("How the fit was chosen", choice),
    ]


def origin(dataset: Dataset) -> list[Block]:
    source = dataset.source
    assert source
    digest = f", with SHA-256 `{source.sha256}`" if source.sha256 else ""
    return [Paragraph(f"Date: {date.today()}."), Paragraph(f"Source: {source.name}{digest}.")]


def equation_and_range(model: FittedCurve) -> list[Block]:
    x, y = columns(model.labels)
    valid = (
        f"Valid for {x.name} from {x.span_text(*model.x_range)}{model.labels.since}. "
        "Outside that range the curve can be far off."
    )
    return [
        *equation_of(model),
        Paragraph(f"Here x is {x.name} and y is {y.name}."),
        Paragraph(valid, strong=True),
    ]
