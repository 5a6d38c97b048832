"""polyfit export"""

import click

from polyfit_cli.cli.messages import complain, warn_of_status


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
    from polyfit_cli.report import export as exporters
    from polyfit_cli.results import model_file

    model = model_file.load(path)
    source, error, aside = exporters.export(model, language, float32)
    click.echo(source.encode(), nl=False)
    if aside:
        click.echo(aside, err=True)
    if float32 and error > model.residual_sd / 10:
        complain(
            "Warning",
            f"In single precision the code is off by up to {error:.2g}, and the residual SD is "
            f"{model.residual_sd:.2g}. Leave out --float32 if that matters.",
        )
    warn_of_status(model.status)
