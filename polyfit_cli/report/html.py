"""Set a summary as HTML. Jinja2 escapes everything that is put into a template."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import jinja2

from polyfit_cli.report.blocks import TEXT_COLUMNS, Block
from polyfit_cli.wording import printable


def fragment(blocks: Iterable[Block]) -> str:
    """For a notebook, which supplies the page and its style."""
    return templates().get_template("fragment.html").render(blocks=blocks)


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["printable"] = printable
    environment.globals["TEXT_COLUMNS"] = TEXT_COLUMNS
    return environment
