"""polyfit export"""

import click

from polyfit_cli.cli.messages import complain


@click.command()
@click.argument("path", metavar="MODEL", type=click.Path(readable=False))
@click.option(
    "--to",
    "language",
    required=True,
    type=click.Choice(["c", "python", "excel", "latex"], case_sensitive=False),
    help="What to write.",
)
@click.option("--float32", is_flag=True, help="Use single precision (c and python).")
def export(path: str, language: str, float32: bool) -> None:
    """Print a saved model as source code that needs nothing else.

    \b
    Example:
      polyfit export results/latest --to c > calibration.c
    """
    from polyfit_cli.model import export as exporters
    from polyfit_cli.model import loading

    model = loading.load(path)
    exported = exporters.export(model, language, float32)
    click.echo(exported.source.encode(), nl=False)
    if exported.aside:
        click.echo(exported.aside, err=True)
    for warning in filter(None, [exported.warning, model.status_warning]):
        complain("Warning", warning)
