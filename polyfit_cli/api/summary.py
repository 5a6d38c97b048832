"""A summary that prints as text and displays as HTML."""

from collections.abc import Sequence

from polyfit_cli.report.blocks import Block, Paragraph


class Summary(str):
    """The text of a summary. A prompt shows it without quotes, and a notebook as HTML."""

    blocks: list[Block]

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from polyfit_cli.report.html import fragment

        return fragment(self.blocks)


def summarised(blocks: Sequence[Block], warnings: Sequence[str]) -> Summary:
    from polyfit_cli.report.terminal import as_text

    blocks = [*blocks, *(Paragraph(f"Warning: {warning}") for warning in warnings)]
    summary = Summary(as_text(blocks))
    summary.blocks = blocks
    return summary
