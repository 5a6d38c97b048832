"""polyfit schema"""

lazy import json

import click

lazy from polyfit_cli.spec.schema import schema as spec_schema


@click.command()
def schema() -> None:
    """Print the spec's JSON Schema, for an editor.

    \b
    Example:
      polyfit schema > polyfit.schema.json
    """
    click.echo(json.dumps(spec_schema(), indent=2))
