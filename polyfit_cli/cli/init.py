"""polyfit init"""

from pathlib import Path

import click

from polyfit_cli.errors import PolyfitError
from polyfit_cli.spec import bundled
from polyfit_cli.wording import counted


@click.command()
@click.argument("folder", metavar="[DIR]", default="configs", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Copy the bundled experiments to DIR (default: configs).

    A file that is already there is left as it is.
    """
    written, kept = 0, 0
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for source in sorted(bundled.FOLDER.iterdir()):
            try:
                with (folder / source.name).open("xb") as file:
                    file.write(source.read_bytes())
                written += 1
            except FileExistsError:
                kept += 1
    except OSError as error:
        raise PolyfitError(f"cannot write in {folder}: {error.strerror}.") from None
    click.echo(
        f"Wrote {counted(written, 'file')} to {folder}"
        + (f", and kept {kept} already there." if kept else ".")
    )
    click.echo(f"Next: polyfit run {folder / 'overfit.yaml'}")
