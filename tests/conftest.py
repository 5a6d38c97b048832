import json
import os
import shutil
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from polyfit_cli.cli.main import main
from polyfit_cli.latest import resolved

ROOT = Path(__file__).parent.parent
CONFIGS = ROOT / "configs"
AWKWARD = ROOT / "tests/awkward"
COMMAND = [sys.executable, "-m", "polyfit_cli"]

# Seeded and quick by default. POLYFIT_EXAMPLES=20000 makes a long random search.
_examples = int(os.environ.get("POLYFIT_EXAMPLES", "0"))
settings.register_profile(
    "polyfit",
    max_examples=_examples or 150,
    derandomize=not _examples,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("polyfit")


def refuse_links(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(1, "A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)


@pytest.fixture(autouse=True)
def links(monkeypatch):
    if os.environ.get("POLYFIT_NO_LINKS"):
        refuse_links(monkeypatch)


@pytest.fixture
def reference():
    folder = os.environ.get("POLYFIT_REFERENCE_DATA")
    if not folder:
        pytest.skip("POLYFIT_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def call(*words, status=0, stdin=None):
        result = CliRunner().invoke(
            main, list(map(str, words)), input=stdin, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return call


@pytest.fixture
def write(tmp_path):
    def call(content, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return call


@pytest.fixture
def points(write):
    """A clean CSV file of the given columns."""

    def call(x, y, **more):
        columns = {"x": x, "y": y, **more}
        rows = (
            ",".join(repr(float(v)) for v in row) for row in zip(*columns.values(), strict=True)
        )
        return write("\n".join([",".join(columns), *rows]) + "\n")

    return call


@pytest.fixture(scope="module")
def browser():
    names = os.environ.get("POLYFIT_BROWSER", "chromium"), "chromium-browser", "google-chrome"
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no Chromium to test the web pages in; install it, or set POLYFIT_BROWSER")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def visit(browser):
    """Open an HTML file. The test fails on a console error, a dialog or a network request."""
    context, faults = browser.new_context(offline=True), []

    def call(path):
        page, address = context.new_page(), Path(path).resolve().as_uri()
        own = address, "data:", "blob:"
        page.on("console", lambda note: note.type == "error" and faults.append(note.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(address)
        return page

    yield call
    context.close()
    assert faults == []


def latest(name=""):
    return resolved("results/latest") / name


def newest(name=""):
    """In the folder of the last run to start, complete or not."""
    folders = sorted(
        Path("results").glob("2*"), key=lambda folder: folder.name[:21].replace("_", "+")
    )
    return (folders[-1] if folders else Path("results/none")) / name


def record():
    return json.loads(latest("run.json").read_bytes())


def flat(text):
    """Output without its line breaks."""
    return " ".join(text.split())


def until(condition):
    """Wait for a true value, and return it."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value
