"""polyfit explore"""

import os
import sys
from pathlib import Path
lazy import webbrowser

import click

from polyfit_cli.cli.messages import complain
from polyfit_cli.cli.options import complete_key, leading_file
from polyfit_cli.cli.output import require_html
from polyfit_cli.errors import PolyfitError
from polyfit_cli.whole_files import is_stream, write_whole
lazy from polyfit_cli.report.explore import page
lazy from polyfit_cli.report.progress import progress_bar
lazy from polyfit_cli.spec import entries, loader
lazy from polyfit_cli.spec.spec import Spec
lazy from polyfit_cli.study.explore import exploration
lazy from polyfit_cli.study.explore_plan import is_closed_form, plan
lazy from polyfit_cli.study.pipeline import prepare

SPEC_SUFFIXES = (".yaml", ".yml", ".json")
DEFAULT = {"name": "Overfitting", "order": 3, "sample_size": 10, "sigma": 0.3}
DEFAULT_REPEATS = 50


@click.command()
@click.argument(
    "words",
    metavar="[SPEC] [KEY=VALUE]...",
    nargs=-1,
    type=click.Path(allow_dash=True, readable=False),
    shell_complete=complete_key,
)
@click.option(
    "-o",
    "--output",
    default="explore.html",
    metavar="FILE",
    type=click.Path(path_type=Path, readable=False),
    help="The page to write.  [default: explore.html]",
)
def explore(words: tuple[str, ...], output: Path) -> None:
    """Write a web page with sliders for order, lambda, sample size and noise.

    The page needs no server and no network. SPEC is a YAML spec or a data file.
    Without it, the points are drawn from a noisy sine wave.

    \b
    Examples:
      polyfit explore
      polyfit explore calibration.csv x=load y=signal -o calibration.html
    """
    path, overrides = leading_file(words)
    spec = _spec(path, overrides)
    target = _target(output, [path, *(spec[key] for key in entries.PATHS)])
    planned = plan(prepare(spec))
    with progress_bar("Fitting") as progress:
        found = exploration(planned, progress)
    try:
        write_whole(target, [page(found).encode()])
    except OSError as error:
        raise _unwritable(output, error.strerror) from None
    for warning in found.source.warnings if found.source else ():
        complain("Warning", warning)
    if is_stream(output):
        return
    click.echo(f"Wrote {click.format_filename(output)}")
    if _at_a_terminal():
        webbrowser.open(target.as_uri())


def _spec(path: str | None, overrides: tuple[str, ...]) -> Spec:
    given = entries.from_overrides(overrides)
    if path is not None and path.lower().endswith(SPEC_SUFFIXES):
        return loader.load([*entries.from_file(path), *given])
    if path is not None:
        return loader.load([entries.Entry("data", path), *given])
    if any(entry.key == "data" for entry in given):
        return loader.load(given)
    given = [*entries.from_mapping(DEFAULT), *given]
    spec = loader.load(given)
    if is_closed_form(spec):
        return loader.load([entries.Entry("repeats", DEFAULT_REPEATS), *given])
    return spec


def _target(output: Path, inputs: list[str | None]) -> Path:
    """The file to write, checked before anything is fitted."""
    require_html(output)
    try:
        if is_stream(output):
            return output
        target = Path(os.path.realpath(output))
        if not target.parent.is_dir():
            raise _unwritable(output, "its folder does not exist")
        if target.exists():
            if not target.is_file():
                raise _unwritable(output, "it is not a file")
            if any(Path(name).exists() and target.samefile(name) for name in inputs if name):
                raise _unwritable(output, "the page would overwrite its own spec or data")
        if not all(os.access(path, os.W_OK) for path in (target, target.parent) if path.exists()):
            raise _unwritable(output, "permission denied")
    except OSError as error:
        raise _unwritable(output, error.strerror) from None
    return target


def _unwritable(output: Path, reason: str | None) -> PolyfitError:
    return PolyfitError(f"cannot write {output}: {reason}. Name another file with -o.")


def _at_a_terminal() -> bool:
    return sys.stdout.isatty()
