"""The file that -o names."""

from pathlib import Path

from polyfit_cli.errors import PolyfitError
from polyfit_cli.whole_files import is_stream


def require_html(output: Path) -> None:
    if output.suffix.lower() not in ("", ".html", ".htm") and not is_stream(output):
        advice = f"Name it {output.with_suffix('.html')}"
        pdf = ", and print it to PDF from a browser" if output.suffix.lower() == ".pdf" else ""
        raise PolyfitError(f"cannot write {output}: the page is HTML. {advice}{pdf}.")
