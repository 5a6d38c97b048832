"""The file that -o names."""

from pathlib import Path

from polyfit_cli.errors import PolyfitError


def is_stream(output: Path) -> bool:
    return output.is_char_device() or output.is_fifo()


def require_html(output: Path) -> None:
    if output.suffix.lower() not in ("", ".html", ".htm") and not is_stream(output):
        advice = f"Name it {output.with_suffix('.html')}"
        pdf = ", and print it to PDF from a browser" if output.suffix.lower() == ".pdf" else ""
        raise PolyfitError(f"cannot write {output}: the page is HTML. {advice}{pdf}.")


def write(output: Path, contents: bytes) -> None:
    from polyfit_cli.report.folder import write_whole

    write_whole(output, [contents])
