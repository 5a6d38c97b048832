"""polyfit schema"""

import click


@click.command()
def schema() -> None:
    """Print the spec's JSON Schema, for an editor.

    \b
    Example:
      polyfit schema > polyfit.schema.json
    """
    import json

    from polyfit_cli.spec.schema import schema

    click.echo(json.dumps(schema(), indent=2))
