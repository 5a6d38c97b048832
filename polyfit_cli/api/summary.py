"""A summary that prints as text and displays as HTML."""

from collections.abc import Sequence

from polyfit_cli.report.blocks import Block, Paragraph
lazy from polyfit_cli.report.html import fragment
lazy from polyfit_cli.report.terminal import as_text


class Summary(str):
    """The text of a summary. A prompt shows it without quotes, and a notebook as HTML."""

    blocks: list[Block]

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return fragment(self.blocks)


def summarised(blocks: Sequence[Block], warnings: Sequence[str]) -> Summary:
    blocks = [*blocks, *(Paragraph(f"Warning: {warning}") for warning in warnings)]
    summary = Summary(as_text(blocks))
    summary.blocks = blocks
    return summary
