"""polyfit export"""

from pathlib import Path

import click

from polyfit_cli.cli.messages import complain
from polyfit_cli.errors import KeyFault, PolyfitError
from polyfit_cli.whole_files import write_whole
lazy from polyfit_cli.model import export as exporters
lazy from polyfit_cli.model import loading


@click.command()
@click.argument("path", metavar="MODEL", type=click.Path(readable=False))
@click.option(
    "--to",
    "language",
    required=True,
    type=click.Choice(["c", "python", "excel", "latex"], case_sensitive=False),
    help="What to write.",
)
@click.option("--group", metavar="LABEL", help="The group to export, of a model with groups.")
@click.option(
    "--name", metavar="NAME", help="The function's name (c and python); polyfit_eval by default."
)
@click.option(
    "--float32",
    is_flag=True,
    help="Use single precision (c and python). Exit 1 if it misses the model's tolerance.",
)
@click.option(
    "--decimal",
    type=click.Choice(["point", "comma"]),
    default="point",
    help="The spreadsheet's decimal mark (excel).",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write to this file, in UTF-8.",
)
def export(
    path: str,
    language: str,
    group: str | None,
    name: str | None,
    float32: bool,
    decimal: str,
    output: Path | None,
) -> None:
    """Print a saved model as source code that needs nothing else.

    \b
    Example:
      polyfit export results/latest --to c -o calibration.c
    """
    model = loading.load(path, group)
    try:
        exported = exporters.export(model, language, float32, decimal, name)
    except KeyFault as fault:
        raise PolyfitError(f"--{fault.key}: {fault.problem}") from None
    if output:
        _write(output, exported.source)
    else:
        click.echo(exported.source.encode(), nl=False)
    if exported.aside:
        click.echo(exported.aside, err=True)
    for warning in filter(None, [exported.warning, model.status_warning]):
        complain("Warning", warning)
    if exported.miss:
        complain("Failed", exported.miss)
        click.get_current_context().exit(1)


def _write(output: Path, source: str) -> None:
    if output.suffix.lower() in (".json", ".yaml", ".csv", ".xlsx") and output.exists():
        raise PolyfitError(f"{output} holds a model, a spec or data. Give another file with -o.")
    write_whole(output, [source.encode()])
