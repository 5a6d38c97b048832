"""Set a report as Markdown."""

import re

from polyfit_cli.report.blocks import (
    TEXT_COLUMNS,
    Block,
    Bullets,
    Code,
    Listing,
    Paragraph,
    Picture,
    Section,
    Verbatim,
    wrap,
)
from polyfit_cli.report.units import weights_name
from polyfit_cli.study.results import Study
from polyfit_cli.wording import printable

PLAIN = re.compile(r"[-+.\de]*")  # a number, as most cells are


def report(study: Study, sections: list[Section]) -> str:
    spec, dataset = study.spec, study.dataset
    typed = [spec.name, spec.function]
    if dataset and (source := dataset.source):
        typed += [source.name, dataset.labels.x, dataset.labels.y, source.y_err_name]
        typed += [source.sheet or "", weights_name(dataset), spec.x_err or ""]
    return page(spec.name, sections, typed)


def page(title: str, sections: list[Section], typed: list[str]) -> str:
    """`typed` is the user's own text, which must not be taken for markup."""
    parts = [f"# {_text(title, typed)}"]
    for heading, blocks in sections:
        parts += [f"## {heading}", *(_block(block, typed) for block in blocks)]
    return "\n\n".join(parts) + "\n"


def _block(block: Block, typed: list[str]) -> str:
    match block:
        case Code(pieces):
            return _fenced("\n".join(wrap(pieces, 90)))
        case Verbatim(source, language):
            return _fenced(source, language)
        case Paragraph(text, strong):
            return f"**{_text(text, typed)}**" if strong else _text(text, typed)
        case Bullets(items):
            return "\n".join(f"- {_text(item, typed)}" for item in items)
        case Picture(file):
            return (
                f"[{block.title}]({file})" if file.endswith(".pdf") else f"![{block.title}]({file})"
            )
    return _table(block, typed)


def _table(listing: Listing, typed: list[str]) -> str:
    def cells(row: list[str]) -> list[str]:
        return [
            cell if PLAIN.fullmatch(cell) else _text(cell, typed).replace("|", r"\|")
            for cell in row
        ]

    rules = ["---" if name in TEXT_COLUMNS else "--:" for name in listing.header]
    rows = [cells(listing.header), rules]
    for index, row in enumerate(map(cells, listing.rows)):
        rows.append([rf"\* {row[0]}", *row[1:]] if index == listing.marked else row)
    caption = f"\n\n{_text(listing.caption, typed)}." if listing.caption else ""
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) + caption


def _text(text: str, typed: list[str]) -> str:
    """What the user typed goes in code spans, where Markdown reads nothing into it."""
    risky = sorted(
        (word for word in typed if re.search(r"[^\w ,.-]|\b_|_\b|^[-\d]+\.? |www\.", word)), key=len
    )
    pieces = re.split(f"({'|'.join(map(re.escape, reversed(risky)))})", text) if risky else [text]
    return "".join(
        _span(printable(piece)) if k % 2 else _escaped(printable(piece))
        for k, piece in enumerate(pieces)
    )


def _escaped(text: str) -> str:
    """Outside code spans, a star, a tag and a link are only characters."""
    return re.sub(r"(`[^`]+`)|\*|<(?=\S)|\](?=\()", lambda hit: hit[1] or f"\\{hit[0]}", text)


def _span(text: str) -> str:
    fence, pad = _fence(text, 1), " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _fenced(text: str, language: str = "") -> str:
    return f"{_fence(text, 3)}{language}\n{text}\n{_fence(text, 3)}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
