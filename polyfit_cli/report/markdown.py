"""report.md: the terminal's summary at greater length, with the settings and the figures."""

import re
from pathlib import Path

from polyfit_cli.report.blocks import TEXT_COLUMNS, Block, Code, Listing, Paragraph, wrap
from polyfit_cli.report.summary import objective, summary
from polyfit_cli.spec.writer import to_yaml
from polyfit_cli.study.results import Study
from polyfit_cli.wording import printable

ROWS = 60


def report(study: Study, figures: list[str]) -> str:
    spec, dataset = study.spec, study.dataset
    typed = [spec.name, spec.function]
    if dataset and (source := dataset.source):
        typed += [source.name, dataset.labels.x, dataset.labels.y, source.y_err_name]
        typed.append(source.sheet or "")
    sections: dict[str, list[Block]] = {
        "Result": summary(study, ROWS),
        "Objective": objective(study),
    }
    parts = [f"# {_text(spec.name, typed)}"]
    for title, blocks in sections.items():
        parts += [f"## {title}", *(_block(block, typed) for block in blocks)]
    if warnings := [*filter(None, [study.mine_fault]), *study.warnings]:
        parts += ["## Warnings", "\n".join(f"- {printable(warning)}" for warning in warnings)]
    if figures:
        parts += ["## Figures", *(_figure(Path(file)) for file in figures)]
    parts += ["## Settings", _fenced(to_yaml(spec).rstrip(), "yaml")]
    return "\n\n".join(parts) + "\n"


def _block(block: Block, typed: list[str]) -> str:
    if isinstance(block, Code):
        return _fenced("\n".join(wrap(block.pieces, 90)))
    if isinstance(block, Paragraph):
        return f"**{_text(block.text, typed)}**" if block.strong else _text(block.text, typed)
    return _table(block)


def _table(listing: Listing) -> str:
    rows = [listing.header, ["---" if name in TEXT_COLUMNS else "--:" for name in listing.header]]
    for index, row in enumerate(listing.rows):
        rows.append([rf"\* {row[0]}", *row[1:]] if index == listing.marked else row)
    caption = f"\n\n{_text(listing.caption, [])}." if listing.caption else ""
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) + caption


def _figure(file: Path) -> str:
    link = f"[{file.stem.replace('-', ' ')}]({file.name})"
    return link if file.suffix == ".pdf" else f"!{link}"


def _text(text: str, typed: list[str]) -> str:
    """What the user typed goes in code spans, where Markdown reads nothing into it."""
    risky = sorted(
        (word for word in typed if re.search(r"[^\w ,.-]|\b_|_\b|^[-\d]+\.? |www\.", word)), key=len
    )
    pieces = re.split(f"({'|'.join(map(re.escape, reversed(risky)))})", text) if risky else [text]
    return "".join(
        _span(printable(piece)) if k % 2 else printable(piece).replace("*", r"\*")
        for k, piece in enumerate(pieces)
    )


def _span(text: str) -> str:
    fence, pad = _fence(text, 1), " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _fenced(text: str, language: str = "") -> str:
    return f"{_fence(text, 3)}{language}\n{text}\n{_fence(text, 3)}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
