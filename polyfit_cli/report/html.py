"""Set blocks as HTML. Jinja2 escapes everything that is put into a template."""

import base64
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from polyfit_cli import __version__
from polyfit_cli.report.blocks import TEXT_COLUMNS, Block, Listing, Picture, Section
from polyfit_cli.wording import printable


def fragment(blocks: Iterable[Block]) -> str:
    """For a notebook, which supplies the page and its style."""
    return templates().get_template("fragment.html").render(blocks=blocks)


def article(sections: Sequence[Section]) -> str:
    return templates().get_template("article.html").render(sections=sections)


def page(title: str, sections: Sequence[Section]) -> str:
    """One run's report, which needs no other file."""
    return _page(title, [], [("", article(sections))])


def lab_page(tables: Sequence[Listing], articles: Sequence[tuple[str, str]]) -> str:
    return _page("Lab report", tables, articles)


def article_of(report: str) -> str | None:
    """The body of a run's report, or None if it is not as polyfit writes one."""
    found = re.search(r"<article>.*</article>", report, re.DOTALL)
    tags = set(re.findall(r"</?([^\s>/]*)", found[0])) if found else set()
    own = (
        "article section h2 p strong code pre small ul li div table thead tbody tr th td figure img"
    )
    return found[0] if found and tags <= set(own.split()) else None


def _page(title: str, tables: Sequence[Listing], articles: Sequence[tuple[str, str]]) -> str:
    bodies = [(heading, Markup(body)) for heading, body in articles]
    template = templates().get_template("page.html")
    return template.render(title=title, tables=tables, articles=bodies, version=__version__)


def _prose(text: str) -> Markup:
    """Backticks mark code, as they do in the terminal."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _address(picture: Picture) -> str:
    kind = "svg+xml" if picture.file.endswith(".svg") else "png"
    return f"data:image/{kind};base64,{base64.b64encode(picture.image).decode()}"


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # each is rendered once
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(printable=printable, prose=_prose, address=_address)
    environment.globals["TEXT_COLUMNS"] = TEXT_COLUMNS
    return environment
